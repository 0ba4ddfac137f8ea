package gcc

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/attune/attune/evaluators/gcc/internal/difftest"
	"github.com/attune/attune/evaluators/internal/cproject"
	"github.com/attune/attune/evaluators/internal/cproject/object"
	"github.com/attune/attune/evaluators/internal/gnu"
	"github.com/attune/attune/internal/paths"
)

// A comparer builds the objects that package difftest runs. A build that it cannot make is a [difftest.ErrCannotRun].
type comparer struct {
	unit   *unit
	folder string
	// compiler is the unit's, with the flags that choose its machine.
	compiler []string
	runtime  string
	objects  difftest.Objects
	baseline *gnu.Code
}

// leavesResultsOpen matches the flags with which two right builds may compute different numbers.
var leavesResultsOpen = regexp.MustCompile(`^-(Ofast|ffast-math|funsafe-math-optimizations|fassociative-math|freciprocal-math|ffinite-math-only)$`)

// newComparer takes an empty folder.
func newComparer(ctx context.Context, u *unit, folder string) (*comparer, error) {
	c := &comparer{unit: u, folder: folder, compiler: slices.Clone(u.commands()[0].Compiler), runtime: filepath.Join(folder, "runtime.o")}
	for _, command := range u.commands() {
		if i := slices.IndexFunc(command.Flags, leavesResultsOpen.MatchString); i >= 0 {
			return nil, fmt.Errorf("%w (%s leaves its results open)", difftest.ErrCannotRun, command.Flags[i])
		}
	}
	for _, flag := range u.commands()[0].Flags {
		if strings.HasPrefix(flag, "-m") {
			c.compiler = append(c.compiler, flag)
		}
	}
	macros, err := c.run(ctx, "macros.c", "", "-dM", "-E")
	if err != nil {
		return nil, err
	}
	if !strings.Contains(macros, "__thumb__") && !strings.Contains(macros, "__x86_64__") {
		return nil, fmt.Errorf("%w (it is neither for x86-64 nor for Thumb)", difftest.ErrCannotRun)
	}
	c.objects.IsHardFloat = strings.Contains(macros, "__ARM_PCS_VFP")
	c.objects.Builtins = func(names []string) ([]string, error) { return c.builtins(ctx, names) }
	_, err = c.run(ctx, "runtime.c", difftest.Runtime(), "-O1", "-g", "-w", "-ffreestanding", "-fno-stack-protector", "-c", "-o", c.runtime)
	if err != nil {
		return nil, err
	}
	return c, cproject.InParallel(2, func(i int) (err error) {
		if i == 0 {
			c.objects.Reference, err = c.buildReference(ctx)
		} else {
			// In one partition, only those functions are global that the program's outside may call.
			c.objects.Baseline, c.baseline, err = c.build(ctx, gnu.Tuning{}, "-flto-partition=one")
		}
		return err
	})
}

// run gives the compiler a source in C, and returns its output.
func (c *comparer) run(ctx context.Context, name, source string, flags ...string) (string, error) {
	path := filepath.Join(c.folder, name)
	if err := os.WriteFile(path, []byte(source), 0o666); err != nil {
		return "", err
	}
	output, err := cproject.Output(ctx, c.unit.dir(), slices.Concat(c.compiler, flags, []string{"-x", "c", path})...)
	return output, cannotRun(ctx, err)
}

func cannotRun(ctx context.Context, err error) error {
	if failed, isOfTool := errors.AsType[*cproject.ToolError](err); isOfTool && ctx.Err() == nil {
		return fmt.Errorf("%w (%s)", difftest.ErrCannotRun, cproject.FirstError(failed))
	}
	return err
}

var identifier = regexp.MustCompile(`^[A-Za-z]\w*$`)

func (c *comparer) builtins(ctx context.Context, names []string) ([]string, error) {
	var source strings.Builder
	for _, name := range names {
		if identifier.MatchString(name) {
			fmt.Fprintf(&source, "#if __has_builtin(__builtin_%s)\n%[1]s\n#endif\n", name)
		}
	}
	output, err := c.run(ctx, "builtins.c", source.String(), "-E", "-P")
	return strings.Fields(output), err
}

// sanitizing has the flags of the reference. gcc gives a shift into the sign its usual meaning.
var sanitizing = strings.Fields("-g -gdwarf-5 -gz=none -gno-split-dwarf -w -fno-lto -fno-strict-aliasing " +
	"-fsanitize=undefined,float-cast-overflow -fno-sanitize=shift-base -fsanitize-undefined-trap-on-error")

// unfused is a flag of all three builds. Without it gcc is free to round a product before a sum, or not to.
const unfused = "-ffp-contract=off"

// definitionLine matches one of those that -aux-info writes, up to the function's name.
var definitionLine = regexp.MustCompile(`(?m)^/\* .*:[NO]F \*/ .*?(\w+) \([^*]`)

func (c *comparer) buildReference(ctx context.Context) ([]byte, error) {
	var objects []string
	for i, one := range c.unit.allCompiles() {
		objects = append(objects, filepath.Join(c.folder, fmt.Sprint("reference-", i, ".o")))
		listing := objects[i] + ".txt"
		flags := slices.Concat(sanitizing, []string{unfused, "-aux-info", listing})
		if _, err := gnu.CompileAside(ctx, one.Dir, one.Command, one.Source, flags, objects[i]); err != nil {
			return nil, cannotRun(ctx, err)
		}
		text, _ := os.ReadFile(listing) // C++ has none.
		for _, found := range definitionLine.FindAllSubmatch(text, -1) {
			c.objects.Defined = append(c.objects.Defined, string(found[1]))
		}
	}
	return c.join(ctx, objects, filepath.Join(c.folder, "reference.o"))
}

// build returns the machine code that a unit gets with some flags, as one object. With -flto the link leaves that behind.
func (c *comparer) build(ctx context.Context, tuning gnu.Tuning, more ...string) ([]byte, *gnu.Code, error) {
	w, err := newWorkspace(c.folder)
	if err != nil {
		return nil, nil, err
	}
	defer w.remove()
	keeping := []string{"-save-temps", "-save-temps=obj"} // The linker's plugin knows only the first.
	code, _, err := w.build(ctx, c.unit, tuning, slices.Concat(more, keeping, []string{unfused, "-w"})...)
	if err != nil {
		return nil, nil, cannotRun(ctx, err)
	}
	hasNoCode := func(path string) bool {
		file, err := object.Read(path)
		return err != nil || file.HasSectionsOfLTO()
	}
	objects := slices.Concat(paths.Glob(w.folder, "*/*.o"), paths.Glob(w.folder, "*/*.obj"))
	content, err := c.join(ctx, slices.DeleteFunc(objects, hasNoCode), filepath.Join(w.folder, "all.o"))
	return content, code, err
}

func (c *comparer) join(ctx context.Context, objects []string, output string) ([]byte, error) {
	flags := []string{c.runtime, "-lgcc", "-r", "-nostdlib", "-fno-lto", "-Wl,--allow-multiple-definition", "-o", output}
	if _, err := cproject.Output(ctx, c.unit.dir(), slices.Concat(c.compiler, objects, flags)...); err != nil {
		return nil, cannotRun(ctx, err)
	}
	return os.ReadFile(output)
}

// A comparison is that of a tuned build with the baseline.
type comparison struct {
	*difftest.Result
	// changed names the functions whose code differs.
	changed []string
}

func (c *comparer) compare(ctx context.Context, tuning gnu.Tuning) (*comparison, error) {
	objects := c.objects
	content, code, err := c.build(ctx, tuning)
	if err != nil {
		return nil, err
	}
	objects.Winner = content
	ofWinner := entriesOf(code)
	objects.Entries = slices.DeleteFunc(entriesOf(c.baseline), func(name string) bool { return !slices.Contains(ofWinner, name) })
	result, err := difftest.Compare(ctx, objects)
	if err != nil {
		return nil, err
	}
	before, after := stampsOf(objects.Baseline), stampsOf(objects.Winner)
	var changed []string
	for _, f := range c.unit.Guards.Kept(code.Functions) {
		if before[f.Name] != after[f.Name] || after[f.Name] == "" {
			changed = append(changed, f.Name)
		}
	}
	return &comparison{result, changed}, nil
}

// entriesOf returns the functions whose callers gcc cannot know. Of the others it may assume what their callers pass.
func entriesOf(code *gnu.Code) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(code.Exported, gnu.NewGuards(code).Pointers))))
}

func stampsOf(content []byte) map[string]string {
	file, _ := object.Parse(content) // It has been run.
	return gnu.Stamps(file)
}
