package gnu

import (
	"context"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/attune/attune/core"
	"github.com/attune/attune/evaluators/internal/cproject"
	"github.com/attune/attune/evaluators/internal/cproject/cflags"
)

// A setting is what gcc says of one of its options.
type setting struct {
	// value is on, off, a word, a number, or "" if gcc does not say.
	value string
	// allowed is the list or the range of its values, as in "[one|all]" or "<0,100>", or "".
	allowed string
}

var settingLine = regexp.MustCompile(`(?m)^  (-f[\w+-]+|--param=[\w-]+)(=?)(\S*)[ \t]*(\S*)[ \t]*$`)

// parseSettings reads the output of gcc -Q --help.
func parseSettings(text string) map[string]setting {
	settings := map[string]setting{}
	for _, found := range settingLine.FindAllStringSubmatch(text, -1) {
		name, takesValue, allowed, value := found[1], found[2] != "", found[3], found[4]
		if _, isSwitch := settings[name]; isSwitch && takesValue {
			continue // It is a second form, such as -falign-loops=.
		}
		switch value {
		case "[enabled]":
			value = on
		case "[disabled]":
			value = off
		case "[ignored]":
			continue
		}
		settings[name] = setting{value, allowed}
	}
	return settings
}

var valueRange = regexp.MustCompile(`^<(-?\d+),(\d+)>$`)

func (s setting) allows(value string) bool {
	if list, isList := strings.CutPrefix(s.allowed, "["); isList {
		return slices.Contains(strings.Split(strings.TrimSuffix(list, "]"), "|"), value)
	}
	bounds := valueRange.FindStringSubmatch(s.allowed)
	if bounds == nil {
		return true
	}
	// What is no number counts as 0.
	n, _ := strconv.Atoi(value)
	low, _ := strconv.Atoi(bounds[1])
	high, _ := strconv.Atoi(bounds[2])
	return low <= n && n <= high
}

// Space asks the gcc of some commands for its options, and returns the space of those that none of the commands sets.
func Space(ctx context.Context, dir string, commands []cflags.Command, isForSize bool) (core.SpaceDef, error) {
	var given []string
	for _, command := range commands {
		given = append(given, optionsOf(command.Flags)...)
	}
	first := commands[0]
	_, own, _ := cflags.Clean(first.Flags) // The baseline has compiled with them.
	levels := levelsFor(own, isForSize)
	if slices.Contains(given, "-Ofast") {
		levels = []string{Default} // Another would change what floating-point code means.
	}

	// A level that this gcc lacks is left out.
	var byLevel []map[string]setting
	level := core.Param{Name: levelName}
	for _, value := range levels {
		flags, _ := Flags(map[string]core.Value{levelName: {Name: value}})
		ask := slices.Concat(inEnglish, first.Compiler, optionsOf(first.Flags), flags, []string{"-Q", "--help=optimizers", "--help=common", "--help=params"})
		text, err := cproject.Output(ctx, dir, ask...)
		if err != nil && byLevel == nil {
			return core.SpaceDef{}, err
		}
		if err == nil {
			byLevel = append(byLevel, parseSettings(text))
			level.Values = append(level.Values, core.Value{Name: value})
		}
	}

	def := core.SpaceDef{Params: []core.Param{level}}
	hasLTO := slices.ContainsFunc(given, func(flag string) bool { return strings.HasPrefix(flag, "-flto") })
	last := commands[len(commands)-1]
	isLeftOut := map[string]bool{
		ltoPartition: !hasLTO,
		plt:          !last.Links() || last.Mentions("-shared"),
		fusing:       !slices.Contains(given, "-ffp-contract=off") && canFuse(ctx, dir, first),
	}
	for _, o := range options() {
		if values := o.valuesAmong(byLevel); values != nil && !o.isIn(given) && !isLeftOut[o.name] {
			def.Params = append(def.Params, core.Param{Name: o.name, Level: o.level(), Values: values})
		}
	}
	if !isForSize {
		slices.SortStableFunc(def.Params[1:], func(a, b core.Param) int { return rankForSpeed(a) - rankForSpeed(b) })
	}
	def.Starts = startsOf(def.Params, isForSize)
	return def, nil
}

// fusing is the switch without which gcc fuses no product with a sum, and so rounds differently.
const fusing = "-fexpensive-optimizations"

func canFuse(ctx context.Context, dir string, command cflags.Command) bool {
	macros, err := cproject.Output(ctx, dir, slices.Concat(command.Compiler, optionsOf(command.Flags), []string{"-dM", "-E", "-x", "c", os.DevNull})...)
	return err != nil || strings.Contains(macros, "__FP_FAST_FMA")
}

func rankForSpeed(p core.Param) int {
	if i := slices.Index(speedFirst, p.Name); i >= 0 {
		return i
	}
	return len(speedFirst)
}

// levelsFor returns the values of -O to search, the likeliest first.
func levelsFor(own string, isForSize bool) []string {
	levels := []string{"2", "3", "s"}
	if isForSize {
		levels = []string{"s", "z"}
	}
	if i := slices.Index(levels, strings.TrimPrefix(own, levelName)); i >= 0 {
		return slices.Insert(slices.Delete(levels, i, i+1), 0, Default)
	}
	return append(levels, Default)
}

// level puts an option in the tree below the switch that it needs.
func (o option) level() string {
	if o.needs == "" {
		return ""
	}
	return "under " + o.needs
}

// valuesAmong takes gcc's settings at each level, and returns the default and the values that differ from one of those.
func (o option) valuesAmong(byLevel []map[string]setting) (values []core.Value) {
	candidates := o.values
	if len(candidates) == 0 {
		candidates = []string{off, on}
	}
	for _, value := range candidates {
		differs := func(settings map[string]setting) bool {
			s, isKnown := settings[o.name]
			return isKnown && s.value != value && s.allows(value)
		}
		if slices.ContainsFunc(byLevel, differs) {
			values = append(values, core.Value{Name: value})
		}
	}
	if values == nil {
		return nil
	}
	return slices.Insert(values, 0, core.Value{Name: Default})
}

// isIn reports whether some flags set the option.
func (o option) isIn(flags []string) bool {
	return slices.ContainsFunc(flags, func(flag string) bool {
		return flag == o.name || flag == negated(o.name) || strings.HasPrefix(flag, o.name+"=")
	})
}

// startsOf returns the point that changes only the level, if that, and the one that suits most programs. The last
// changes nothing, for code that builds at no other level.
func startsOf(params []core.Param, isForSize bool) []core.Point {
	plain := core.Point{Params: map[string]core.Value{}}
	usual := core.Point{Params: map[string]core.Value{}}
	for _, p := range params {
		plain.Params[p.Name] = p.Values[0]
		usual.Params[p.Name] = p.Values[0]
		if value := (core.Value{Name: sizeStart[p.Name]}); p.Index(value) >= 0 {
			usual.Params[p.Name] = value
		}
	}
	starts := []core.Point{plain}
	if isForSize && usual.Hash() != plain.Hash() {
		starts = append(starts, usual)
	}
	if plain.Params[levelName].Name != Default {
		own := plain.Clone()
		own.Params[levelName] = core.Value{Name: Default}
		starts = append(starts, own)
	}
	return starts
}
