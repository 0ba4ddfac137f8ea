package llvm_test

import (
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/attune/attune/core"
	"github.com/attune/attune/internal/need"
)

// randomPoint draws a sequence for the whole and one for each function.
func (r *rig) randomPoint(rng *rand.Rand) core.Point {
	space := r.space()
	p := space.SampleLength(rng, 8)
	p.Sequence = append([]string{"sroa", space.Phases[len(space.Phases)-1-rng.IntN(6)].Name}, p.Sequence...)
	if !space.HasParts {
		return p
	}
	p.Parts = map[string][]string{}
	for _, part := range r.build(p).Parts {
		for range 4 {
			if phase := space.Phases[rng.IntN(len(space.Phases))]; !phase.WholeOnly {
				p.Parts[part.Name] = append(p.Parts[part.Name], phase.Name)
			}
		}
	}
	return p
}

// The oracle is opt and clang on the whole module, and the size program. With a
// section for each function, the assembler gains nothing between functions.
func TestSizeByFunctionIsThatOfStockTools(t *testing.T) {
	need.EachLLVM(t, func(t *testing.T, version string) {
		r := open(t, version, example, `sources = ["sensor.c"]`+"\n"+`cflags = ["-ffunction-sections", "-fno-asynchronous-unwind-tables"]`)
		rng := rand.New(rand.NewPCG(1, 1))
		for _, p := range []core.Point{r.point(), r.space().Start, r.randomPoint(rng), r.randomPoint(rng)} {
			if got, want := r.build(p).Metrics["size"], need.Size(t, filepath.Join(r.make(&p), "sensor.o")); got != want {
				t.Errorf("%v: counted %v bytes, but make built %v", p, got, want)
			}
		}
	})
}

func TestAwkwardCodeSurvivesAnyOrder(t *testing.T) {
	need.EachLLVM(t, func(t *testing.T, version string) {
		r := open(t, version, "testdata", `sources = ["awkward.c"]`+"\n"+`cflags = ["-g", "-fcommon", "-fPIC"]`+"\n"+`check = ["{program}"]`)
		rng := rand.New(rand.NewPCG(2, 2))
		exported := 0
		for i := range 12 {
			p := r.space().Start
			if i > 0 {
				p = r.randomPoint(rng)
			}
			if _, err := r.Measure(t.Context(), core.Request{Target: "awkward.c", Point: p}); err != nil {
				t.Errorf("%v: %v", p, err)
			}
			if exported == 2 || r.build(p).Broken != "" {
				continue
			}
			exported++
			shipped, err := r.Rebuild(t.Context(), []core.Choice{{Target: "awkward.c", Point: &p}})
			if counted := r.build(p).Metrics["size"]; err != nil || math.Abs(shipped[0]["size"]/counted-1) > 0.03 {
				t.Errorf("%v: counted %v bytes, but the export gave %v and %v", p, counted, shipped, err)
			}
		}
		if exported == 0 {
			t.Error("every point broke a guard")
		}
	})
}

func TestMemoryChangesNoBuild(t *testing.T) {
	need.EachLLVM(t, func(t *testing.T, version string) {
		r := open(t, version, example, `sources = ["frame.c"]`)
		rng := rand.New(rand.NewPCG(3, 3))
		p := r.randomPoint(rng)
		for range 15 {
			p = r.space().Mutate(rng, p, 0.15)
			fresh, err := r.Build(t.Context(), core.Request{Target: "frame.c", Point: p, Fresh: true})
			if diff := cmp.Diff(fresh, r.build(p)); err != nil || diff != "" {
				t.Fatalf("%v: %v %s", p, err, diff)
			}
		}
	})
}

// Each phase must be nested as opt wants it, and must not abort: instcombine
// does, unless it is told not to check for a fixed point.
func TestEveryPhaseRuns(t *testing.T) {
	need.EachLLVM(t, func(t *testing.T, version string) {
		r := open(t, version, example, `sources = ["frame.c"]`)
		all := r.point("instcombine", "sroa")
		for _, phase := range r.space().Phases {
			all.Sequence = append(all.Sequence, phase.Name)
		}
		for _, name := range []string{"globalopt", "inline", "gvn", "licm", "indvars", "inline:put", "simplifycfg<hoist-common-insts>"} {
			if !slices.Contains(all.Sequence, name) {
				t.Errorf("there is no phase %s", name)
			}
		}
		r.build(all)
		r.make(&all)
	})
}

func TestActivity(t *testing.T) {
	need.EachLLVM(t, func(t *testing.T, version string) {
		for _, flags := range []string{`[]`, `["-O0"]`} {
			r := open(t, version, example, `sources = ["frame.c"]`+"\n"+`phases = ["no-op-function", "no-op-module", "mem2reg", "inline"]`+"\ncflags = "+flags)
			p := r.point("no-op-function", "no-op-module", "mem2reg", "mem2reg", "no-op-module", "inline", "no-op-function")
			if got := r.build(p).Trace.ActiveOnly(p.Sequence); !slices.Equal(got, []string{"mem2reg", "inline"}) {
				t.Errorf("with the flags %s, the active phases are %v", flags, got)
			}
		}
	})
}

// inferattrs changes no instruction, only what is known of atoi; early-cse reads that.
func TestStateCoversMoreThanCode(t *testing.T) {
	dir := need.Files(t, map[string]string{"a.c": "int atoi(const char *); int f(char *s) { return atoi(s) + atoi(s); }"})
	r := open(t, need.LLVM, dir, `sources = ["a.c"]`+"\n"+`phases = ["sroa", "inferattrs", "early-cse"]`)
	plain, informed := r.build(r.point("sroa")), r.build(r.point("sroa", "inferattrs"))
	if plain.Code != informed.Code || plain.Trace.End() == informed.Trace.End() || plain.Parts[0].Trace[0] == informed.Parts[0].Trace[0] {
		t.Error("the code should be the same, and the states not")
	}
	if r.build(r.point("sroa", "inferattrs", "early-cse")).Metrics["size"] >= r.build(r.point("sroa", "early-cse")).Metrics["size"] {
		t.Error("the later phase did not see the difference")
	}
}

func TestPartsAreIndependent(t *testing.T) {
	r := open(t, need.LLVM, example, `sources = ["frame.c"]`)
	p := r.point()
	before := r.build(p)
	p.Parts = map[string][]string{"crc16": {"sroa", "instcombine"}}
	after := r.build(p)
	for i, part := range after.Parts {
		saved, want := before.Parts[i].Metrics["size"]-part.Metrics["size"], 0.0
		if part.Name == "crc16" {
			want = before.Metrics["size"] - after.Metrics["size"]
		}
		if saved != want || part.Name == "crc16" && saved <= 0 {
			t.Errorf("%s saved %v bytes, want %v", part.Name, saved, want)
		}
	}
}

func TestCortexM(t *testing.T) {
	need.EachLLVM(t, func(t *testing.T, version string) {
		r := open(t, version, example, `sources = ["frame.c"]`+"\n"+`cflags = ["--target=thumbv7em-none-eabihf", "-mcpu=cortex-m4", "-ffreestanding"]`)
		p := r.randomPoint(rand.New(rand.NewPCG(4, 4)))
		object := filepath.Join(r.make(&p), "frame.o")
		if got, want := r.build(p).Metrics["size"], need.Size(t, object); math.Abs(got/want-1) > 0.02 {
			t.Errorf("counted %v bytes, but make built %v", got, want)
		}
		if attributes := need.Output(t, "", "readelf", "-A", object); !strings.Contains(attributes, "cortex-m4") || !strings.Contains(attributes, "VFP registers") {
			t.Errorf("the object lost its flags:\n%s", attributes)
		}
	})
}
