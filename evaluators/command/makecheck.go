package command

import (
	"errors"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"github.com/attune/attune/core"
	"github.com/attune/attune/evaluators/internal/setting"
	"github.com/attune/attune/internal/overtime"
	"github.com/attune/attune/internal/paths"
)

// This file checks that a command which starts make follows each of its parameters. From a point
// that was built in full, it changes one parameter and does the command twice: as it is, and in
// full, which MAKEFLAGS=B forces. A file that only the second changes may be stale. It is stale
// if a full build of the first point changes it back, which a date or a log never does.

const (
	// maxChanges is how many changes to a parameter are tried in search of one that has an effect.
	maxChanges = 3
	// maxStarts is how many points are tried in search of one that can be built in full.
	maxStarts = 3
	// probeTimeouts is how long one command of the check may take, in timeouts.
	probeTimeouts = 10
)

// A makeCheck is the check of one step.
type makeCheck struct {
	*evaluator
	step   step
	space  *core.Space
	random *rand.Rand
	// base is the point whose files are there now, as a full build gives them. It is nil after a failure.
	base *probe
	// sharesFiles says that the command, as it is, has written a file outside the scratch folder.
	sharesFiles bool
}

// A probe is what the step left for one point.
type probe struct {
	values map[string]core.Value
	// program is a hash, or empty if the problem does not say which files that is.
	program string
	// written has a hash of each file that was written, by path.
	written map[string]string
}

// checkMake returns an error if the step leaves a stale file when some parameter changes.
func (e *evaluator) checkMake(s step, values map[string]core.Value) (sharesFiles bool, err error) {
	space, err := core.NewSpace(e.placeholderSpace())
	if err != nil {
		return false, err
	}
	c := &makeCheck{evaluator: e, step: s, space: space, random: rand.New(rand.NewPCG(1, 1))}
	if err := c.start(values); err != nil {
		return false, err
	}
	if c.base == nil {
		e.log.Warn("the " + s.key + " fails under make -B, so it is not known whether it follows each parameter")
		return true, nil
	}
	again, err := c.probeAsItIs(c.base.values)
	if err != nil {
		return false, err
	}
	if again != nil && again.covers(c.base) {
		return c.sharesFiles, nil // It always builds in full, as make -B does.
	}
	for _, param := range e.paramsOf(s.command) {
		if err := c.checkParam(param); err != nil {
			return false, err
		}
	}
	return c.sharesFiles, nil
}

// start makes a point the base, or else a random one. It leaves none if all of them fail.
func (c *makeCheck) start(values map[string]core.Value) (err error) {
	for range maxStarts {
		if !c.isValid(values) {
			values = c.space.Sample(c.random).Params
		}
		c.base, err = c.probeInFull(values)
		if err != nil || c.base != nil {
			return err
		}
		values = nil
	}
	return nil
}

func (c *makeCheck) isValid(values map[string]core.Value) bool {
	return values != nil && c.space.Check(core.Point{Params: values}) == nil
}

func (c *makeCheck) checkParam(param core.Param) error {
	// The ends of a range are the likeliest to differ.
	indexes := [maxChanges]int{param.Len() - 1, 0, param.Len() / 2}
	for i, index := range indexes {
		// The last change is made elsewhere, since a parameter may matter only beside others.
		if c.base == nil || i == maxChanges-1 {
			if err := c.start(nil); err != nil || c.base == nil {
				return err
			}
		}
		values := c.change(param, index)
		if values == nil {
			return nil
		}
		follows, err := c.moveTo(values, param.Name)
		if err != nil || follows {
			return err
		}
	}
	return nil
}

// change returns the base with another value of a parameter, the first valid one from an index on.
// If constraints allow none, other parameters differ too. It returns nil if it finds no such point.
func (c *makeCheck) change(param core.Param, index int) map[string]core.Value {
	old, isActive := c.base.values[param.Name]
	for i := 0; isActive && i < min(param.Len(), maxProbes); i++ {
		values := maps.Clone(c.base.values)
		values[param.Name] = param.At((index - i + param.Len()) % param.Len())
		if values[param.Name] != old && c.isValid(values) {
			return values
		}
	}
	for range maxProbes {
		values := c.space.Sample(c.random).Params
		if values[param.Name] != old {
			return values
		}
	}
	return nil
}

// moveTo makes another point the base. It reports whether the step was seen to follow the change.
func (c *makeCheck) moveTo(values map[string]core.Value, name string) (follows bool, err error) {
	first := c.base
	c.base = nil
	partial, err := c.probeAsItIs(values)
	if partial == nil {
		return false, err
	}
	if partial.covers(first) {
		c.base = partial
		return true, nil
	}
	full, err := c.probeInFull(values)
	if full == nil {
		return false, err
	}
	c.base = full
	if full.program != "" && full.program == partial.program {
		return full.program != first.program, nil
	}
	suspects := suspectFiles(first, partial, full)
	isProgramSuspect := partial.program == first.program && full.program != first.program
	if suspects == nil && !isProgramSuspect {
		return !maps.Equal(first.written, full.written), nil
	}
	c.base, err = c.probeInFull(first.values)
	if c.base == nil {
		return false, err
	}
	for _, path := range suspects {
		if c.base.written[path] == first.written[path] {
			return false, c.leavesStale(name, values, path)
		}
	}
	if isProgramSuspect && c.base.program == first.program {
		return false, c.leavesStale(name, values, "the program")
	}
	return false, nil
}

// suspectFiles returns those that the full build changed and the partial one did not. Of the files
// that the partial one wrote, only programs count, since a log's lines may come in any order.
func suspectFiles(first, partial, full *probe) (suspects []string) {
	for _, path := range slices.Sorted(maps.Keys(first.written)) {
		old := first.written[path]
		if hash, written := full.written[path]; !written || hash == old {
			continue
		}
		if hash, written := partial.written[path]; !written || hash == old && isExecutable(path) {
			suspects = append(suspects, path)
		}
	}
	return suspects
}

func isExecutable(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode()&0o100 != 0
}

// covers reports whether p wrote every file that a full build did, so that none can be stale.
func (p *probe) covers(full *probe) bool {
	for path := range full.written {
		if _, written := p.written[path]; !written {
			return false
		}
	}
	return len(full.written) > 0
}

func (c *makeCheck) probeAsItIs(values map[string]core.Value) (*probe, error) {
	p, err := c.probe(values, nil)
	if p == nil || len(p.written) > 0 {
		c.sharesFiles = true
	}
	return p, err
}

func (c *makeCheck) probeInFull(values map[string]core.Value) (*probe, error) {
	// Only the first word of MAKEFLAGS may lack its dash.
	flags := strings.TrimSpace(os.Getenv("MAKEFLAGS"))
	first, _, _ := strings.Cut(flags, " ")
	if strings.HasPrefix(first, "-") || strings.Contains(first, "=") {
		flags = " " + flags
	}
	return c.probe(values, []string{"MAKEFLAGS=B" + flags})
}

// probe returns nil and no error if the point fails.
func (c *makeCheck) probe(values map[string]core.Value, env []string) (*probe, error) {
	const work = "the check that make follows each parameter"
	if err := overtime.AskForOptional(probeTimeouts*c.setup.Timeout, work); err != nil {
		return nil, err
	}
	before := c.fileStamps(c.watchedPaths())
	program, err := c.step.probe(values, env)
	if _, failed := errors.AsType[*core.Failure](err); failed {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	p := &probe{values: values, program: program, written: map[string]string{}}
	for path, stamp := range c.fileStamps(c.watchedPaths()) {
		if stamp != before[path] && paths.IsFile(path) {
			hash, _ := paths.Hash([]string{path}) // Files that cannot be read count as equal.
			p.written[path] = string(hash)
		}
	}
	return p, nil
}

func (c *makeCheck) leavesStale(name string, values map[string]core.Value, file string) error {
	dir, _ := filepath.EvalSymlinks(c.setup.Dir) // Without it, the message has the whole path.
	file = strings.TrimPrefix(file, dir+"/")
	command := shellescape.QuoteCommand(c.expand(c.step.command, values, "{program}"))
	return setting.Errorf(c.step.key,
		"does not rebuild when %s changes, so points would be measured with a stale program: "+
			"%s leaves %s as it was, though make -B changes it. make finds its files up to date whatever its "+
			"arguments are; write make -B, clean first, or have the rule depend on a file that holds the value",
		name, command, file)
}
