package isa_test

import (
	"bytes"
	"encoding/binary"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/attune/attune/evaluators/arm/internal/cpu"
	"github.com/attune/attune/evaluators/arm/internal/engine"
	"github.com/attune/attune/evaluators/arm/internal/image"
	"github.com/attune/attune/evaluators/arm/internal/isa"
	"github.com/attune/attune/evaluators/arm/internal/semihost"
	"github.com/attune/attune/evaluators/arm/internal/timing"
	"github.com/attune/attune/internal/need"
)

var rounds = flag.Int("rounds", 1, "rounds of random instructions in each state")

const (
	casesInRound = 10_000
	// middle is that of the memory which the cases use.
	middle = 0x10001200
)

// A state is as testdata/cases.s reads and writes it. The last double carries LR and SP.
type state struct {
	Status, Sum uint32
	F           [62]uint32
	LR, SP      uint32
	R           [13]uint32
	FPSCR       uint32
}

func (s *state) register(r uint8) *uint32 {
	if r < isa.SP {
		return &s.R[r]
	}
	return map[uint8]*uint32{isa.SP: &s.SP, isa.LR: &s.LR}[r]
}

func word(r *rand.Rand) uint32 {
	edges := []uint32{0, 1, 31, 32, 33, 0x7f, 0x80, 0xff, 0x100, 0x7fff, 0x8000, 0x7fffffff, 0x80000000, 0x80008000, 0xffffffff}
	return []uint32{edges[r.IntN(len(edges))], r.Uint32(), r.Uint32(), uint32(int32(r.Uint32()) >> r.IntN(32))}[r.IntN(4)]
}

func randomState(r *rand.Rand) (s state) {
	s.Status, s.FPSCR, s.LR, s.SP = r.Uint32()&0xf80f0000, r.Uint32()&0xf0000000, word(r), word(r)
	for i := range s.R {
		s.R[i] = word(r)
	}
	number := func() float64 {
		edges := []float64{0, 0.5, 1, 1.5, 2.5, 1 << 31, 1 << 32, 65504, 1e-40, 1e-310, math.Inf(1), math.MaxFloat32}
		return []float64{edges[r.IntN(len(edges))], math.Ldexp(r.Float64(), r.IntN(60)-24)}[r.IntN(2)] * float64(1-2*r.IntN(2))
	}
	for i := 0; i < len(s.F); i += 2 {
		single := func() uint64 { return uint64(math.Float32bits(float32(number()))) }
		nans := r.Uint64() | 0x7ff000007f800000
		both := []uint64{math.Float64bits(number()), math.Float64bits(number()), single()<<32 | single(), single()<<32 | single(), r.Uint64(), nans}[r.IntN(6)]
		s.F[i], s.F[i+1] = uint32(both), uint32(both>>32)
	}
	return s
}

// comparable rules out what needs more than one instruction, and what ARM leaves open.
func comparable(in *isa.Inst) bool {
	accesses, both := in.Op >= isa.LDR && in.Op <= isa.SWP, in.Results()|1<<in.D|1<<in.A
	if in.Op == isa.STM {
		both = isa.Set(in.Imm)
	}
	readsPC := in.Reads()&(1<<isa.PC) != 0
	switch {
	case in.Jumps(), in.Op >= isa.VMSR, in.Op == isa.STREX, in.Op >= isa.MRS && in.Op <= isa.CPS:
	case in.Op == isa.VMRS && !in.S:
	case readsPC && (in.Op > isa.MVN || in.Form == isa.ByRegister || in.Thumb && in.Size == 4):
	case accesses && (in.N == in.M || in.N == isa.Zero && !in.Op.Loads() || in.Back && both&(1<<in.N) != 0 && in.Size == 4):
	case in.N == isa.Zero && in.Op.Aligned() && in.Imm%4 != 0, in.Op == isa.STM && in.Back && both&(1<<in.N) != 0:
	case in.Thumb && in.Size == 4 && (in.Op == isa.LDM || in.Op == isa.STM) && in.Words() < 2:
	case in.D == in.A && in.D != isa.Zero && in.Results()&(1<<in.A) != 0 && (in.Op >= isa.UMULL || accesses):
	case in.Op == isa.LDRD && (in.M == in.D || in.M == in.A), in.Thumb && in.Encoding>>24 == 0xe8 && in.Words() == 1 && (in.D == isa.SP || in.N == isa.Zero):
	default:
		return true
	}
	return false
}

// aim sets the base of an access so that it meets the cases' memory.
func aim(r *rand.Rand, in *isa.Inst, s *state) {
	target := middle + r.Uint32N(64)
	if in.Op.Aligned() || in.Op == isa.SWP || in.Encoding>>24 == 0xe8 {
		target &^= 3
	}
	offset := in.Imm
	if in.Op.Several() || in.Op == isa.SWP || !in.Before {
		offset = 0
	} else if in.Form != isa.Immediate {
		var c cpu.Core
		c.R[in.M], c.C = *s.register(in.M), s.Status>>29&1 != 0
		c.Execute(&isa.Inst{Op: isa.MOV, N: isa.Zero, M: in.M, Form: in.Form, Shift: in.Shift, Amount: in.Amount})
		if offset = c.R[0]; in.Down {
			offset = -offset
		}
	}
	*s.register(in.N) = target - offset
}

// randomCase returns assembly for one instruction or, to test the flags that pass
// between them, a few.
func randomCase(r *rand.Rand, thumb bool, s *state, seen map[isa.Op]bool) (text string) {
	address, several := map[bool]uint32{true: 1}[thumb], r.IntN(4) == 0
	for count := 0; count == 0 || several && count < 3; {
		var it uint8
		if thumb && r.IntN(4) == 0 {
			it = uint8(r.IntN(14))<<4 | 8
		}
		encoding := isa.Random(r, thumb)
		in := isa.Decode(address, encoding, it)
		if !comparable(&in) || several && in.Op > isa.MLA || in.Size == 2 && isa.Wide(uint16(encoding)) {
			continue
		} else if in.Op >= isa.LDR && in.Op <= isa.SWP && in.N != isa.Zero {
			aim(r, &in, s)
		}
		if it != 0 {
			text += fmt.Sprintf(".short %#x; ", 0xbf00|uint(it))
		}
		if thumb && in.Size == 4 {
			encoding = encoding<<16 | encoding>>16
		}
		text += fmt.Sprintf(".%dbyte %#x /* %v */; ", in.Size, encoding, in)
		seen[in.Op] = true
		count++
	}
	return text
}

func TestRandomInstructionsAgreeWithQEMU(t *testing.T) {
	harness, err := filepath.Abs("testdata/cases.s")
	if err != nil {
		t.Fatal(err)
	}
	seen := map[isa.Op]bool{}
	for round := range 2 * *rounds {
		r, thumb := rand.New(rand.NewPCG(uint64(round), 7)), round%2 == 1
		before, texts := make([]state, casesInRound), make([]string, casesInRound)
		for i := range before {
			before[i] = randomState(r)
			texts[i] = randomCase(r, thumb, &before[i], seen)
		}
		states, _ := binary.Append(nil, binary.LittleEndian, before)
		dir := need.Files(t, map[string]string{"states": string(states), "cases": "before\n" + strings.Join(texts, "\nafter\nbefore\n") + "\nafter\n"})
		need.Output(t, dir, "arm-none-eabi-gcc", "-mcpu=cortex-a15", "-mfpu=vfpv4", "-mfloat-abi=softfp", "-nostdlib", "-Wl,-Tdata=0x10000000", fmt.Sprint("-Wa,--defsym,THUMB=", round%2), harness, "-o", "p")
		want := decodeStates(t, []byte(need.Output(t, dir, "qemu-arm", "-cpu", "cortex-a15", "p")))
		faults := 0
		for way, output := range simulate(t, filepath.Join(dir, "p")) {
			for i, got := range decodeStates(t, output) {
				if got != want[i] {
					t.Errorf("%s, %s\nbefore %x\ngot    %x\nqemu   %x", way, texts[i], before[i], got, want[i])
					if faults++; faults > 4 {
						t.FailNow()
					}
				}
			}
		}
	}
	for op := range isa.VMSR {
		special, jumps := op >= isa.MRS && op <= isa.CPS, op >= isa.B && op <= isa.TBH
		if untested := special || jumps || op == isa.STREX || op == isa.VDIV+1; !seen[op] && !untested {
			t.Errorf("no case has op %d, %v", op, op)
		}
	}
}

func decodeStates(t *testing.T, output []byte) []state {
	states := make([]state, casesInRound)
	if _, err := binary.Decode(output, binary.LittleEndian, states); err != nil {
		t.Fatal(err)
	}
	return states
}

// simulate runs a program twice. The first run is interpreted, and translates it for the second.
func simulate(t *testing.T, path string) map[string][]byte {
	data, _ := os.ReadFile(path)
	im, err := image.Parse(data)
	if err != nil {
		t.Fatal(err)
	}
	e, err := engine.New(im, timing.Models["cortex-m4"], 1<<20)
	if err != nil {
		t.Fatal(err)
	}
	defer e.Close()
	e.Hot = 0
	outputs, cycles := map[string][]byte{}, map[uint64]bool{}
	for _, way := range []string{"interpreted", "native"} {
		var output bytes.Buffer
		host := &semihost.Host{Core: &e.Core, Stdout: &output, Room: 1 << 30}
		if err := e.Reset(); err != nil {
			t.Fatal(err)
		} else if err := e.Run(t.Context(), 1<<32, host.Serve); err != nil {
			t.Fatal(way, err, err.(*engine.Stop).At) //nolint:errorlint // Run does not wrap it.
		}
		_, total := e.Totals()
		outputs[way], cycles[total] = output.Bytes(), true
	}
	if len(cycles) != 1 {
		t.Errorf("the two ways count different cycles: %v", cycles)
	}
	return outputs
}

func FuzzDecode(f *testing.F) {
	f.Add(uint32(0xe5901004), false, uint8(0))
	f.Add(uint32(0xe8bd8ff0), true, uint8(0x18))
	f.Fuzz(func(t *testing.T, encoding uint32, thumb bool, it uint8) {
		in := isa.Decode(0x8000|map[bool]uint32{true: 1}[thumb], encoding, it)
		c := cpu.Core{Memory: &cpu.Memory{Regions: []cpu.Region{{Bytes: make([]byte, 4096), Writable: true}}}}
		defer func() {
			cause := recover()
			if _, isFault := cause.(cpu.Fault); cause != nil && !isFault || c.R[isa.Zero] != 0 || !strings.Contains(in.String(), fmt.Sprintf("%x", encoding)) {
				t.Errorf("%v: %v, with %#x in the zero register", in, cause, c.R[isa.Zero])
			}
		}()
		for i := range isa.PC {
			c.R[i] = 1024
		}
		c.Execute(&in)
	})
}
