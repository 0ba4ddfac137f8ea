package object

import (
	"cmp"
	"debug/elf"
	"errors"
	"slices"
)

// ReadOnlyData stands for any constant of the object that has no symbol for other
// objects: a string, a jump table, a static array.
const ReadOnlyData = "read-only data"

// LocalCode begins the name that stands for code of the object, in another section, that has
// no symbol for other objects. Some of that is the code generator's own, which no IR shows.
const LocalCode = "the code at "

// References returns, for each function, how many of its relocations name each symbol.
// Of local symbols it counts only [ReadOnlyData] and [LocalCode]: the assembler resolves
// others without a relocation, or names only their section.
func (f *File) References() (map[string]map[string]int, error) {
	symbols, err := f.elf.Symbols()
	if err != nil && !errors.Is(err, elf.ErrNoSymbols) {
		return nil, err
	}
	references := map[string]map[string]int{}
	functions := map[elf.SectionIndex][]elf.Symbol{}
	for _, symbol := range symbols {
		if elf.ST_TYPE(symbol.Info) == elf.STT_FUNC && symbol.Section != elf.SHN_UNDEF {
			if f.elf.Machine == elf.EM_ARM {
				symbol.Value &^= 1 // This bit marks Thumb code.
			}
			functions[symbol.Section] = append(functions[symbol.Section], symbol)
			references[symbol.Name] = map[string]int{}
		}
	}
	for _, section := range f.elf.Sections {
		owners := functions[elf.SectionIndex(section.Info)]
		if owners == nil || section.Type != elf.SHT_REL && section.Type != elf.SHT_RELA {
			continue
		}
		relocations, err := f.relocations(section)
		if err != nil {
			return nil, err
		}
		for _, r := range relocations {
			// The list of symbols leaves out the first, which is empty.
			if r.symbol == 0 || r.symbol > len(symbols) {
				continue
			}
			target := f.targetName(symbols[r.symbol-1], f.elf.Sections[section.Info])
			for _, owner := range owners {
				if target != "" && owner.Value <= r.offset && r.offset < owner.Value+owner.Size {
					references[owner.Name][target]++
				}
			}
		}
	}
	return references, nil
}

func (f *File) targetName(symbol elf.Symbol, from *elf.Section) string {
	if elf.ST_BIND(symbol.Info) != elf.STB_LOCAL {
		return symbol.Name
	}
	if int(symbol.Section) >= len(f.elf.Sections) {
		return ""
	}
	switch section := f.elf.Sections[symbol.Section]; {
	case section.Flags&(elf.SHF_WRITE|elf.SHF_EXECINSTR) == 0:
		return ReadOnlyData
	case section.Flags&elf.SHF_EXECINSTR != 0 && section.Name != from.Name:
		return LocalCode + cmp.Or(symbol.Name, section.Name)
	}
	return ""
}

type relocation struct {
	offset uint64
	symbol int
}

// relocations reads a table of them. Each entry is an offset, a word with the symbol's
// index and the type, and perhaps an addend.
func (f *File) relocations(section *elf.Section) (all []relocation, err error) {
	data, err := section.Data()
	if err != nil {
		return nil, err
	}
	order := f.elf.ByteOrder
	for entry := range slices.Chunk(data, max(1, int(section.Entsize))) {
		switch {
		case f.elf.Class == elf.ELFCLASS32 && len(entry) >= 8:
			all = append(all, relocation{uint64(order.Uint32(entry)), int(elf.R_SYM32(order.Uint32(entry[4:])))})
		case f.elf.Class == elf.ELFCLASS64 && len(entry) >= 16:
			all = append(all, relocation{order.Uint64(entry), int(elf.R_SYM64(order.Uint64(entry[8:])))})
		default:
			return nil, errors.New("the object has a damaged table of relocations")
		}
	}
	return all, nil
}
