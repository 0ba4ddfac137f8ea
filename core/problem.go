package core

import (
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/pelletier/go-toml/v2"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/attune/attune/core/usage"
)

const (
	maxProblemSize = 1 << 20
	minMemory      = 200_000_000
)

// A Problem is what a problem file says.
type Problem struct {
	// Use names the evaluator.
	Use       string
	Setup     Setup
	Objective Objective
	// Options holds the options of strategies, by the strategy's name.
	Options map[string]Settings

	path  string
	lines map[string]int
}

// A Setup is what an evaluator is started with.
type Setup struct {
	// Dir is the folder that the settings' paths are relative to.
	Dir string
	// Settings is the [evaluator] table.
	Settings Settings
	// Space is what [space] and the [[param]] tables say. It is not yet checked.
	Space SpaceDef
	// Targets are the [[target]] tables. If there are any, the evaluator describes
	// exactly those.
	Targets []TargetSetup
	// Needs names the metrics that the objective uses.
	Needs []string
	// Timeout limits one build or one measurement, and Memory the bytes that
	// one evaluator holds. The host enforces both.
	Timeout time.Duration
	Memory  int64
	// Scratch is a folder that the run's workers share, and that is removed
	// after it.
	Scratch string
}

// hostKeys are the keys of [evaluator] that mean the same for every evaluator.
type hostKeys struct {
	Use     string `json:"use"`
	Timeout string `json:"timeout"`
	Memory  string `json:"memory"`
}

// Decode fills an evaluator's own settings, as [Settings.Decode] does.
func (s Setup) Decode(into any) error { return s.Settings.Decode("evaluator", into, &hostKeys{}) }

// ReadProblem reads a problem file. Every error is a [*usage.Error].
func ReadProblem(path string) (*Problem, error) {
	text, err := readText(path)
	if err != nil {
		return nil, &usage.Error{Message: "cannot read the problem file: " + err.Error()}
	}
	return ParseProblem(path, text)
}

func readText(path string) (text []byte, err error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	return io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), maxProblemSize+1))
}

// ParseProblem reads a problem from its text. With an empty path, its own paths
// are relative to the current folder. Every error is a [*usage.Error].
func ParseProblem(path string, text []byte) (*Problem, error) {
	if len(text) > maxProblemSize {
		return nil, &usage.Error{Path: path, Message: "is larger than the limit of 1 MiB for a problem file"}
	}
	var document map[string]any
	if err := toml.Unmarshal(text, &document); err != nil {
		wrong := &usage.Error{Path: path, Message: "not valid TOML: " + strings.TrimPrefix(err.Error(), "toml: ")}
		if e, ok := errors.AsType[*toml.DecodeError](err); ok {
			wrong.Line, _ = e.Position()
			if excerpt := e.String(); len(excerpt) < 800 {
				wrong.Message += "\n" + excerpt
			}
		}
		return nil, wrong
	}
	p := &Problem{path: path, lines: keyLines(text)}
	if err := p.decode(document); err != nil {
		return nil, p.Locate(err)
	}
	return p, nil
}

func (p *Problem) decode(document map[string]any) (err error) {
	top := Settings{}
	for _, key := range slices.Sorted(maps.Keys(document)) {
		if top[key], err = json.Marshal(document[key]); err != nil {
			return usage.KeyErrorf(key, "holds a value that no setting takes, such as nan or inf")
		}
	}
	var tables struct {
		Evaluator Settings            `json:"evaluator"`
		Objective Settings            `json:"objective"`
		Strategy  map[string]Settings `json:"strategy"`
		Space     Settings            `json:"space"`
		Param     []Settings          `json:"param"`
		Target    []Settings          `json:"target"`
	}
	if err := top.Decode("", &tables); err != nil {
		return err
	}
	p.Options = tables.Strategy
	if err := p.decodeEvaluator(tables.Evaluator); err != nil {
		return err
	}
	if err := cmp.Or(p.decodeTargets(tables.Target), p.decodeSpace(tables.Space, tables.Param)); err != nil {
		return err
	}
	var objective struct {
		Minimize string `json:"minimize"`
		Maximize string `json:"maximize"`
		Require  string `json:"require"`
	}
	if err := tables.Objective.Decode("objective", &objective); err != nil {
		return err
	}
	if (objective.Minimize == "") == (objective.Maximize == "") {
		return usage.KeyErrorf("objective", `needs exactly one of minimize and maximize, as in: minimize = "size"`)
	}
	p.Objective = Objective{objective.Minimize + objective.Maximize, objective.Maximize != "", objective.Require}
	p.Setup.Needs = p.Objective.metrics()
	return nil
}

func (p *Problem) decodeEvaluator(table Settings) (err error) {
	keys := hostKeys{Timeout: "60s", Memory: "1GB"}
	if err := p.decodeLimits("evaluator", table, &keys); err != nil {
		return err
	} else if keys.Use == "" {
		return missingUse(table)
	}
	p.Use, p.Setup.Settings = keys.Use, table
	p.Setup.Dir, err = filepath.Abs(filepath.Dir(p.path))
	return err
}

// decodeLimits raises the setup's limits to those of a table.
func (p *Problem) decodeLimits(place string, table Settings, keys *hostKeys) error {
	own, _ := table.Split("use", "timeout", "memory")
	if err := own.Decode(place, keys); err != nil {
		return err
	}
	timeout, err := time.ParseDuration(strings.ReplaceAll(keys.Timeout, " ", ""))
	if err != nil || timeout <= 0 {
		return usage.KeyErrorf(place+".timeout", `must be a time such as "10s" or "2m", not %q`, keys.Timeout)
	}
	memory, err := humanize.ParseBytes(keys.Memory)
	if err != nil || int64(memory) < minMemory {
		return usage.KeyErrorf(place+".memory", `must be a size of at least "200MB", such as "2GB", not %q`, keys.Memory)
	}
	p.Setup.Timeout, p.Setup.Memory = max(p.Setup.Timeout, timeout), max(p.Setup.Memory, int64(memory))
	return nil
}

// missingUse blames a key that looks like "use", if there is one.
func missingUse(table Settings) error {
	for _, key := range slices.Sorted(maps.Keys(table)) {
		if usage.Distance(key, "use") <= 2 && !strings.EqualFold(key, "use") {
			return usage.KeyErrorf("evaluator."+key, "%s", "unknown key"+usage.Suggest(key, []string{"use"}))
		}
	}
	return usage.KeyErrorf("evaluator", `needs the key use, as in: use = "llvm"`)
}

// Locate turns a [*SettingError] into a [*usage.Error] with its line. It
// returns other errors as they are.
func (p *Problem) Locate(err error) error {
	wrong, ok := usage.AsKeyError(err)
	if !ok {
		return err
	}
	located := &usage.Error{Path: p.path, Message: wrong.Error()}
	// A key that is missing is reported at its table.
	key := strings.ToLower(wrong.Key)
	if rest, ok := strings.CutPrefix(key, "target."); ok && p.lines[key] == 0 {
		// A target may have inherited the key.
		if inherited := "evaluator" + rest[max(0, strings.LastIndex(rest, ".")):]; strings.Contains(rest, ".") {
			located.Line = p.lines[inherited]
		}
	}
	for ; key != "" && located.Line == 0; key = key[:max(0, strings.LastIndex(key, "."))] {
		located.Line = p.lines[key]
	}
	return located
}
