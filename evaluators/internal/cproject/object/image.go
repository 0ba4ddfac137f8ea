package object

import (
	"bytes"
	"debug/elf"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/attune/attune/core"
)

// A Symbol is a function or a variable that a file defines.
type Symbol struct {
	Name                 string
	Address              uint64
	Size                 int64
	IsFunction, IsGlobal bool
	// Section is the name of the one that holds it.
	Section string
}

// Symbols returns those that the file defines, and the names of those that it leaves to others.
// A file that is stripped has none.
func (f *File) Symbols() (defined []Symbol, undefined []string) {
	all, _ := f.elf.Symbols() // A damaged table is as good as none.
	for _, s := range all {
		if s.Section == elf.SHN_UNDEF {
			name, _, _ := strings.Cut(s.Name, "@") // GNU ld adds the version.
			undefined = append(undefined, name)
			continue
		}
		kind := elf.ST_TYPE(s.Info)
		symbol := Symbol{
			Name:       s.Name,
			Address:    s.Value,
			Size:       int64(s.Size),
			IsFunction: kind == elf.STT_FUNC,
			IsGlobal:   elf.ST_BIND(s.Info) != elf.STB_LOCAL,
		}
		if int(s.Section) < len(f.elf.Sections) {
			symbol.Section = f.elf.Sections[s.Section].Name
		}
		if kind != elf.STT_FILE && kind != elf.STT_SECTION && !strings.HasPrefix(s.Name, "$") {
			defined = append(defined, symbol)
		}
	}
	return defined, undefined
}

// FunctionSizes adds up those of one name.
func (f *File) FunctionSizes() map[string]int64 {
	sizes := map[string]int64{}
	defined, _ := f.Symbols()
	for _, symbol := range defined {
		if symbol.IsFunction {
			sizes[symbol.Name] += symbol.Size
		}
	}
	return sizes
}

// Read parses the file at a path.
func Read(path string) (*File, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return Parse(data)
}

// Entry names the function at which an image starts, if it has that symbol.
func (f *File) Entry() string {
	symbols, _ := f.elf.Symbols() // A damaged table is as good as none.
	for _, s := range symbols {
		if elf.ST_TYPE(s.Info) == elf.STT_FUNC && s.Value == f.elf.Entry && s.Section != elf.SHN_UNDEF {
			return s.Name
		}
	}
	return ""
}

// CouldBe reports whether a function of an image could be one that has some size in its object.
func (f *File) CouldBe(function Symbol, size int64) bool {
	linkerShortens := f.elf.Machine == elf.EM_RISCV || f.elf.Machine == elf.EM_LOONGARCH
	return function.IsFunction && (function.Size == size || linkerShortens && function.Size < size)
}

// Hash covers what the machine loads. It leaves out the build's ID, which also covers the debug information.
func (f *File) Hash() core.Hash {
	var contents [][]byte
	for _, section := range f.elf.Sections {
		if section.Flags&elf.SHF_ALLOC == 0 || section.Name == ".note.gnu.build-id" {
			continue
		}
		data, _ := section.Data() // A section that takes no room has none.
		contents = append(contents, fmt.Append(nil, section.Name, section.Addr, section.Size), data)
	}
	return core.HashOf(contents...)
}

// RAM returns the bytes of an image that are writable, or that are copied before they are used.
func (f *File) RAM() (bytes int64) {
	for _, section := range f.elf.Sections {
		if section.Name == ".relro_padding" {
			continue // It fills a page up, and so grows whenever the code shrinks.
		}
		if section.Flags&elf.SHF_ALLOC != 0 && (section.Flags&elf.SHF_WRITE != 0 || f.isCopied(section)) {
			bytes += int64(section.Size)
		}
	}
	return bytes
}

// IsInRAM reports whether a section of an image is writable, or is copied before it is used.
func (f *File) IsInRAM(name string) bool {
	section := f.elf.Section(name)
	return section != nil && (section.Flags&elf.SHF_WRITE != 0 || f.isCopied(section))
}

func (f *File) isCopied(section *elf.Section) bool {
	return slices.ContainsFunc(f.elf.Progs, func(p *elf.Prog) bool {
		holds := p.Type == elf.PT_LOAD && p.Vaddr <= section.Addr && section.Addr < p.Vaddr+p.Memsz
		return holds && p.Paddr != p.Vaddr
	})
}

// HasComment reports whether a tool has left a text in the section .comment.
func (f *File) HasComment(text string) bool {
	section := f.elf.Section(".comment")
	if section == nil {
		return false
	}
	data, _ := section.Data() // A damaged section has no text.
	return bytes.Contains(data, []byte(text))
}

// IsBitcode reports whether a file's content is LLVM's IR, as -flto makes it.
func IsBitcode(content []byte) bool {
	return bytes.HasPrefix(content, []byte("BC\xc0\xde")) || bytes.HasPrefix(content, []byte(WrapperMagic))
}

// WrapperMagic begins a file that holds bitcode beside other data.
const WrapperMagic = "\xde\xc0\x17\x0b"

// SymbolNames returns those that the file defines or imports.
func (f *File) SymbolNames() map[string]bool {
	names := map[string]bool{}
	defined, undefined := f.Symbols()
	for _, symbol := range defined {
		names[symbol.Name] = true
	}
	for _, name := range undefined {
		names[name] = true
	}
	return names
}

// HasSectionsOfLTO reports whether gcc has made an object with -flto.
func (f *File) HasSectionsOfLTO() bool {
	return slices.ContainsFunc(f.elf.Sections, func(s *elf.Section) bool { return strings.HasPrefix(s.Name, ".gnu.lto_") })
}

// IsImage reports whether the file has been linked.
func (f *File) IsImage() bool { return f.elf.Type != elf.ET_REL }

// CodeHash is like [File.Hash], and also covers what an object's relocations name.
func (f *File) CodeHash() core.Hash {
	references, _ := f.References() // A damaged table is as good as none.
	return core.HashOf(f.Hash().String(), fmt.Sprint(references))
}

// CodeOf returns the bytes of one of an object's functions, or nil.
func (f *File) CodeOf(function Symbol) []byte {
	section := f.elf.Section(function.Section)
	if section == nil {
		return nil
	}
	data, _ := section.Data() // A damaged section has no code.
	start := function.Address
	if f.elf.Machine == elf.EM_ARM {
		start &^= 1 // This bit marks Thumb code.
	}
	end := min(start+uint64(function.Size), uint64(len(data)))
	return data[min(start, end):end]
}
