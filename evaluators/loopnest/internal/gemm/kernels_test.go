package gemm

import (
	_ "embed"
	"flag"
	"fmt"
	"math/rand/v2"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/attune/attune/core"
	"github.com/attune/attune/evaluators/loopnest/internal/gemm/kernel"
	"github.com/attune/attune/evaluators/loopnest/internal/model"
	"github.com/attune/attune/internal/need"
)

var seed = flag.Uint64("seed", 1, "draw other shapes and points")

//go:embed testdata/oracle.c
var oracle string

// Small caches give small shapes their blocks and copies.
var tiny = model.Machine{L1: 2 << 10, L2: 64 << 10}

func drawShape(rng *rand.Rand) shape {
	size := func() int { return 1 + rng.IntN([]int{4, 20, 70, 150}[rng.IntN(4)]) }
	e := entry{M: size(), N: size(), K: size(), Trans: []string{"NN", "NN", "NT", "TN", "TT"}[rng.IntN(5)], Batch: 1}
	least := e.leastLeading()
	e.LDA, e.LDB, e.LDC = least[0]+rng.IntN(2), least[1]+rng.IntN(2), least[2]+rng.IntN(2)
	if rng.IntN(3) == 0 {
		e.Alpha, e.Beta = new([]float64{1, 0.1}[rng.IntN(2)]), new(float64(rng.IntN(3)))
	}
	if rng.IntN(5) < 2 {
		e.Constant = []string{"", "A", "B", "B"}[rng.IntN(4)]
		e.Batch, e.Bias, e.Activation = 1+rng.IntN(3), rng.IntN(2) == 0, []string{"", "relu"}[rng.IntN(2)]
	}
	s, _ := e.shape(e.name())
	return s
}

func drawKernel(t *testing.T, rng *rand.Rand, e *evaluator, s *shape, set kernel.Set) kernel.Kernel {
	e.Threads = 1 + rng.IntN(4)
	target := e.newTarget(s, set)
	space, err := core.NewSpace(target.def)
	if err != nil {
		t.Fatal(err)
	}
	return e.kernelOf(target, new(space.Sample(rng)))
}

func TestRandomKernelsMatchPlainLoops(t *testing.T) {
	sanitized := []string{"gcc", "-fsanitize=address", "-fopenmp"}
	for i, c := range []struct {
		set      kernel.Set
		real     string
		shapes   int
		compiler []string
		emulator []string
	}{
		{kernel.AVX512, "double", 14, sanitized, nil},
		{kernel.AVX512, "float", 14, []string{"clang-19", "-O2"}, nil},
		{kernel.AVX2, "float", 14, sanitized, nil},
		{kernel.AVX2, "double", 14, []string{"clang-19", "-O2"}, nil},
		{kernel.Plain, "double", 6, sanitized, nil},
		{kernel.NEON, "float", 8, []string{"aarch64-linux-gnu-gcc", "-O2", "-static"}, []string{"qemu-aarch64"}},
	} {
		t.Run(c.set.Name+"-"+c.real, func(t *testing.T) {
			t.Parallel()
			need.Program(t, c.compiler[0])
			rng := rand.New(rand.NewPCG(*seed, uint64(i)))
			e := &evaluator{Config: Config{Machine: tiny, Name: "mm", Real: c.real}}
			var shapes []shape
			var kernels []kernel.Kernel
			for range c.shapes {
				shapes = append(shapes, drawShape(rng))
				kernels = append(kernels, drawKernel(t, rng, e, new(shapes[len(shapes)-1]), c.set))
			}
			kernels = append(kernels, drawKernel(t, rng, e, nil, c.set))
			file := e.file(kernels)
			dir := need.Files(t, map[string]string{"mm.c": file.Source(), "mm.h": file.Header(), "oracle.c": oracle})
			strict := []string{"-std=c99", "-Wall", "-Wextra", "-Werror", "-Dmalloc=kernel_malloc", "-c", "mm.c"}
			need.Output(t, dir, slices.Concat(c.compiler, strict)...)
			link := []string{"-O1", "-w", "-DREAL=" + c.real, "-DRANDOM_CALLS=300", "oracle.c", "mm.o", "-lm", "-pthread"}
			need.Output(t, dir, slices.Concat(c.compiler, link)...)
			if c.emulator != nil {
				need.Program(t, c.emulator[0])
			} else if !runsHere(c.set) {
				return // No emulator has AVX-512, so that such kernels can only be compiled.
			}
			for _, args := range [][]string{{"./a.out"}, {"./a.out", "no memory"}} {
				args = slices.Concat(c.emulator, args)
				command := exec.Command(args[0], args[1:]...)
				command.Dir, command.Stdin = dir, strings.NewReader(driverInput(shapes, true))
				if output, err := command.CombinedOutput(); err != nil || string(output) != "done\n" {
					t.Fatalf("%v: %v\n%.2000s\n%s", args, err, output, describeKernels(kernels))
				}
			}
		})
	}
}

func describeKernels(kernels []kernel.Kernel) (text string) {
	for _, k := range kernels {
		text += k.About + "\n"
	}
	return text
}

func TestTheExportChoosesItsInstructionsWhenItRuns(t *testing.T) {
	if runtime.GOARCH != "amd64" {
		t.Skip("the emulated processors are x86")
	}
	t.Parallel()
	need.Program(t, "gcc")
	need.Program(t, "qemu-x86_64")
	s := dense(9, 11, 5, "NN")
	e := &evaluator{Config: Config{Machine: tiny, Name: "mm", Real: "double", Threads: 1}}
	e.targets = []*target{e.newTarget(&s, kernel.AVX512)}
	file := e.file(e.kernels(nil))
	const program = `#include "mm.h"
int main(void) {
  static double a[99], b[99], c[99];
  for (int i = 0; i < 99; i++) a[i] = b[i] = i;
  mm(101, 111, 111, 9, 11, 5, 1, a, 5, b, 11, 0, c, 11);
  return c[12] != 5 * 1 + 6 * 12 + 7 * 23 + 8 * 34 + 9 * 45;
}`
	dir := need.Files(t, map[string]string{"mm.c": file.Source(), "mm.h": file.Header(), "main.c": program})
	need.Output(t, dir, "gcc", "-O2", "main.c", "mm.c")
	for _, cpu := range []string{"Nehalem", "max,-avx512f"} {
		need.Output(t, dir, "qemu-x86_64", "-cpu", cpu, "./a.out")
	}
}

func TestEveryShapeHasAStart(t *testing.T) {
	rng := rand.New(rand.NewPCG(*seed, 0))
	for i := range 120 {
		s := drawShape(rng)
		if i%3 == 0 {
			s = dense(1+rng.IntN(1<<rng.IntN(14)), 1+rng.IntN(1<<rng.IntN(14)), 1+rng.IntN(1<<rng.IntN(14)), "TN")
		}
		machine := []model.Machine{{L1: 1024, L2: 1024}, {L1: 32 << 10, L2: 256 << 10}, {L1: 48 << 10, L2: 2 << 20}}[i/3%3]
		e := &evaluator{Config: Config{Machine: machine, Real: []string{"float", "double"}[rng.IntN(2)], Threads: 1 + rng.IntN(3)}}
		set := kernel.Sets[rng.IntN(len(kernel.Sets))]
		if len(e.newTarget(&s, set).def.Starts) == 0 || len(e.newTarget(nil, set).def.Starts) == 0 {
			t.Errorf("%s has none on %s", fmt.Sprint(s.Shape), set.Name)
		}
	}
}
