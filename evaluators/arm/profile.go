package arm

import (
	"io"

	"github.com/google/pprof/profile"

	"github.com/attune/attune/evaluators/arm/internal/engine"
)

// A Profile divides the counts of a run.
type Profile struct {
	// Own is the program's code, and Library the toolchain's.
	Own     Counts `json:"own"`
	Library Counts `json:"library"`
	// Functions are those that ran, in the order of their addresses.
	Functions []Function `json:"functions"`
}

// A Function is the share of one, without what it calls.
type Function struct {
	Name    string `json:"name"`
	Address uint32 `json:"address"`
	Library bool   `json:"library"`
	Counts
	Blocks []Block `json:"blocks"`
}

// A Block is instructions that ran only as a whole: it ends at a jump or a call, or
// before an instruction that was jumped to.
type Block struct {
	Address uint32 `json:"address"`
	Runs    uint64 `json:"runs"`
	// Taken counts its conditional jump, if the options ask for that.
	Taken uint64 `json:"-"`
	Counts
}

func (c *Counts) add(count engine.Count) {
	c.Instructions += count.Runs
	c.Cycles += count.Cycles
}

// Profile returns that of the last run.
func (m *Machine) Profile() *Profile {
	p, sources := &Profile{}, m.image.Sources()
	var f *Function
	for _, count := range m.engine.Counts() {
		if symbol := m.image.FunctionAt(count.Address); f == nil || f.Address != symbol.Start {
			p.Functions = append(p.Functions, Function{
				Name:    symbol.Name,
				Address: symbol.Start,
				Library: sources.InLibrary(symbol),
			})
			f = &p.Functions[len(p.Functions)-1]
		}
		if count.Leads || f.Blocks == nil {
			f.Blocks = append(f.Blocks, Block{Address: count.Address, Runs: count.Runs})
		}
		f.Blocks[len(f.Blocks)-1].add(count)
		f.Blocks[len(f.Blocks)-1].Taken = count.Taken
		f.add(count)
		if f.Library {
			p.Library.add(count)
		} else {
			p.Own.add(count)
		}
	}
	return p
}

// WritePprof writes the last run's counts for each instruction, as go tool pprof reads them.
func (m *Machine) WritePprof(w io.Writer, name string) error {
	p := &profile.Profile{
		SampleType: []*profile.ValueType{{Type: "instructions", Unit: "count"}, {Type: "cycles", Unit: "count"}},
		Mapping: []*profile.Mapping{
			{ID: 1, Limit: 1 << 32, File: name, HasFunctions: true, HasFilenames: true, HasLineNumbers: true},
		},
	}
	if m.Model == NoCycles {
		p.DefaultSampleType = "instructions"
	}
	sources := m.image.Sources()
	functions := map[[2]string]*profile.Function{}
	for i, count := range m.engine.Counts() {
		symbol := m.image.FunctionAt(count.Address)
		file, line := sources.Line(count.Address)
		key := [2]string{symbol.Name, file}
		if functions[key] == nil {
			functions[key] = &profile.Function{
				ID:         uint64(len(functions) + 1),
				Name:       symbol.Name,
				SystemName: symbol.Name,
				Filename:   file,
			}
			p.Function = append(p.Function, functions[key])
		}
		at := &profile.Location{
			ID:      uint64(i + 1),
			Mapping: p.Mapping[0],
			Address: uint64(count.Address),
			Line:    []profile.Line{{Function: functions[key], Line: int64(line)}},
		}
		code := "own"
		if sources.InLibrary(symbol) {
			code = "library"
		}
		p.Location = append(p.Location, at)
		p.Sample = append(p.Sample, &profile.Sample{
			Location: []*profile.Location{at},
			Value:    []int64{int64(count.Runs), int64(count.Cycles)},
			Label:    map[string][]string{"code": {code}},
		})
	}
	return p.Write(w)
}
