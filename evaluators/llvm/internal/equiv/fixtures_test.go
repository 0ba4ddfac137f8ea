package equiv_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/attune/attune/evaluators/llvm/internal/equiv"
	"github.com/attune/attune/evaluators/llvm/internal/ir"
	"github.com/attune/attune/internal/need"
)

var machines = map[string][]string{
	"x86-64":    {"--target=x86_64-linux-gnu"},
	"Cortex-M4": {"--target=thumbv7em-none-eabihf", "-mcpu=cortex-m4"},
	"Cortex-M0": {"--target=thumbv6m-none-eabi"},
}

// A toolchain makes IR and objects with stock tools.
type toolchain struct {
	t       *testing.T
	version string
	flags   []string
}

func newToolchain(t *testing.T, version string, flags ...string) toolchain {
	need.Program(t, "clang-"+version)
	return toolchain{t, version, flags}
}

// through returns what a command makes of a text, which it gets as a file of some name.
func (c toolchain) through(name, text string, command ...string) string {
	c.t.Helper()
	dir := need.Files(c.t, map[string]string{name: text})
	command[0] += "-" + c.version
	need.Output(c.t, dir, append(command, name, "-o", "out")...)
	out, err := os.ReadFile(filepath.Join(dir, "out"))
	if err != nil {
		c.t.Fatal(err)
	}
	return string(out)
}

// front returns the IR of a source that no pass has touched, with what LLVM knows of the C library.
func (c toolchain) front(name, source string) string {
	c.t.Helper()
	command := append([]string{"clang", "-O2", "-w", "-S", "-emit-llvm", "-Xclang", "-disable-llvm-passes"}, c.flags...)
	return c.opt(c.through(name, source, command...), "inferattrs")
}

func (c toolchain) opt(text, passes string) string {
	c.t.Helper()
	if c.version != "16" {
		passes = strings.ReplaceAll(passes, "instcombine", "instcombine<no-verify-fixpoint>")
	}
	return c.through("in.ll", text, "opt", "-S", "-passes="+passes)
}

func (c toolchain) object(text string) []byte {
	c.t.Helper()
	return []byte(c.through("in.ll", text, append([]string{"clang", "-Oz", "-w", "-c", "-Xclang", "-disable-llvm-passes"}, c.flags...)...))
}

func (c toolchain) isHardFloat() bool { return strings.HasSuffix(c.flags[0], "hf") }

const functionPasses = "function(sroa,early-cse,simplifycfg,instcombine,jump-threading,correlated-propagation,reassociate," +
	"loop-mssa(loop-rotate,licm),loop(indvars,loop-idiom,loop-deletion),gvn,memcpyopt,dse,tailcallelim," +
	"simplifycfg<hoist-common-insts;sink-common-insts;switch-to-lookup>,instcombine,adce),inferattrs"

func parse(t *testing.T, text string) *ir.Module {
	t.Helper()
	module, err := ir.Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return module
}

// replaced fails unless a text has what is to be replaced.
func replaced(t *testing.T, text, old, new string) string {
	t.Helper()
	if !strings.Contains(text, old) {
		t.Fatalf("there is no %q in\n%s", old, text)
	}
	return strings.Replace(text, old, new, 1)
}

func agrees(t *testing.T, name string, r equiv.Result) {
	t.Helper()
	if r.Difference != nil || r.NotRun != "" {
		t.Errorf("%s: %+v %s", name, r.Difference, r.NotRun)
	}
}

func read(t *testing.T, name string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}
