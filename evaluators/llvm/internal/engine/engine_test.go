package engine

import (
	"math/rand/v2"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/attune/attune/core"
	"github.com/attune/attune/evaluators/llvm/internal/capi"
	"github.com/attune/attune/evaluators/llvm/internal/phases"
	"github.com/attune/attune/evaluators/llvm/internal/toolchain"
	"github.com/attune/attune/internal/need"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// The small engine forgets states while it still knows the edges between them.
func TestForgettingChangesNothing(t *testing.T) {
	ir := need.Output(t, "", "clang-"+need.LLVM, "-Oz", "-Xclang", "-disable-llvm-passes", "-c", "-emit-llvm", "../../../../examples/firmware/frame.c", "-o", "-")
	tools := must(toolchain.Find(t.Context(), need.LLVM))
	target := must(toolchain.AskDriver(t.Context(), "", []string{tools.Clang, "-c", "../../testdata/awkward.c"})).Machine()
	machine := must(must(capi.Load(tools.Library)).NewMachine(target.Triple, target.CPU, target.Features, target.Relocation, false))
	registry := must(phases.Read(t.Context(), tools))
	var sequence []*phases.Phase
	for _, name := range []string{"sroa", "simplifycfg", "inline -inline-threshold=80", "inline", "instcombine", "gvn", "licm", "jump-threading"} {
		sequence = append(sequence, must(registry.Phase(name)))
	}

	const smallMemory = 100_000
	small, large := New(machine, nil, smallMemory), New(machine, nil, 1e9)
	build := func(e *Engine) []any {
		m := must(e.Start(core.Hash{}, func() ([]byte, error) { return []byte(ir), nil }))
		var trace core.Trace
		for _, phase := range sequence {
			m = must(e.Step(m, phase))
			trace = append(trace, m.Hash())
		}
		return []any{trace, must(e.SizeByFunction(m, nil))}
	}
	rng := rand.New(rand.NewPCG(1, 1))
	for range 30 {
		i := rng.IntN(len(sequence) - 1)
		sequence[i], sequence[i+1] = sequence[i+1], sequence[i]
		if diff := cmp.Diff(build(large), build(small)); diff != "" {
			t.Fatal(diff)
		}
	}
	held := func(e *Engine) (bytes int) {
		for _, generation := range []map[core.Hash][]byte{e.bitcode.young, e.bitcode.old} {
			for _, bitcode := range generation {
				bytes += len(bitcode)
			}
		}
		return bytes
	}
	if held(small) > smallMemory/2 || held(large) < smallMemory {
		t.Errorf("the engines hold %d and %d bytes of bitcode", held(small), held(large))
	}
}

// ARM's code generator reads this option once, when it first meets a processor.
func TestEarlierOptionsChangeNoCode(t *testing.T) {
	const ir = `target triple = "thumbv7em-none-eabi"
define i32 @f(i32 %a, i32 %b, i32 %c) {
  %product = mul i32 %a, %b
  %sum = add i32 %product, %c
  ret i32 %sum
}`
	library := must(capi.Load(must(toolchain.Find(t.Context(), need.LLVM)).Library))
	lastCode := func(options ...[]string) (data []byte) {
		e := New(must(library.NewMachine("thumbv7em-none-eabi", "cortex-m4", "", "static", true)), nil, 1e8)
		m := must(e.Start(core.Hash{}, func() ([]byte, error) { return []byte(ir), nil }))
		for _, flags := range options {
			data = must(e.Object(m, flags)).Data
		}
		return data
	}
	apart := []string{"-arm-use-mulops=false"}
	if cmp.Equal(lastCode(nil), lastCode(apart)) {
		t.Error("the option has no effect")
	}
	if !cmp.Equal(lastCode(nil, apart), lastCode(apart)) || !cmp.Equal(lastCode(apart, nil), lastCode(nil)) {
		t.Error("the code depends on the options of the build before")
	}
}
