// Package object reads ELF objects, measures them as the size program does, and puts them in place.
package object

import (
	"bytes"
	"cmp"
	"debug/elf"
	"fmt"
	"slices"
	"strings"
)

// A Size is in bytes. Text is code and all that is read-only, unwind tables
// included; Data is initialised and writable; BSS takes no room in the file.
type Size struct {
	Text, Data, BSS int64
	// UnwindIndex is the part of Text that is ARM's index of unwind tables, which a linker compacts.
	UnwindIndex int64 `json:",omitempty"`
}

// Plus returns the sum.
func (s Size) Plus(t Size) Size {
	return Size{s.Text + t.Text, s.Data + t.Data, s.BSS + t.BSS, s.UnwindIndex + t.UnwindIndex}
}

// Minus returns the difference.
func (s Size) Minus(t Size) Size { return s.Plus(Size{-t.Text, -t.Data, -t.BSS, -t.UnwindIndex}) }

// Stored is the bytes that take room in the file, and so in flash.
func (s Size) Stored() int64 { return s.Text + s.Data }

// A File is a parsed object.
type File struct{ elf *elf.File }

// Parse reads an object.
func Parse(data []byte) (*File, error) {
	f, err := elf.NewFile(bytes.NewReader(data))
	if err != nil {
		return nil, fmt.Errorf("not an ELF object: %w", err)
	}
	return &File{f}, nil
}

// Size returns the three columns that size prints.
func (f *File) Size() (size Size) {
	for _, section := range f.elf.Sections {
		switch bytes := int64(section.Size); {
		case section.Flags&elf.SHF_ALLOC == 0:
		case strings.HasPrefix(section.Name, ".ARM.exidx"):
			size.Text += bytes
			size.UnwindIndex += bytes
		case section.Flags&elf.SHF_EXECINSTR != 0, section.Flags&elf.SHF_WRITE == 0:
			size.Text += bytes
		case section.Type == elf.SHT_NOBITS:
			size.BSS += bytes
		default:
			size.Data += bytes
		}
	}
	return size
}

// Share divides an object of one function into what it would add to an object
// of many, and the text that all of those have in common.
func (f *File) Share() (own Size, common int64) {
	own = f.Size()
	for _, section := range f.elf.Sections {
		switch section.Name {
		case ".note.gnu.property":
			own.Text -= int64(section.Size)
		case ".eh_frame":
			// A header that functions share comes first, then the function's entry.
			data, _ := section.Data()
			if len(data) >= 4 {
				common = 4 + int64(f.elf.ByteOrder.Uint32(data))
				own.Text -= int64(len(data)) - entrySize(data[min(common, int64(len(data))):])
			}
		}
	}
	return own, common
}

// FunctionShares returns the bytes of each function's code, and of its entry in the table .eh_frame.
func (f *File) FunctionShares() map[string]int64 {
	symbols, _ := f.elf.Symbols() // An object without any has no functions.
	symbols = slices.DeleteFunc(symbols, func(s elf.Symbol) bool { return elf.ST_TYPE(s.Info) != elf.STT_FUNC || s.Size == 0 })
	slices.SortStableFunc(symbols, func(a, b elf.Symbol) int {
		return cmp.Or(cmp.Compare(a.Section, b.Section), cmp.Compare(a.Value, b.Value))
	})
	shares := map[string]int64{}
	entries := f.unwindEntries()
	for _, s := range symbols {
		shares[s.Name] = int64(s.Size)
		// The entries are in the order of the code.
		if i := slices.IndexFunc(entries, func(e unwindEntry) bool { return e.codeSize == s.Size }); i >= 0 {
			shares[s.Name] += entries[i].size
			entries = slices.Delete(entries, i, i+1)
		}
	}
	return shares
}

// entrySize returns that of an entry of .eh_frame which is not the last. It is padded with zeros to 4 bytes, and the last to 8.
func entrySize(entry []byte) int64 {
	const shortestEntry = 17
	used := max(int64(len(bytes.TrimRight(entry, "\x00"))), shortestEntry)
	return (used + 3) &^ 3
}

type unwindEntry struct {
	size     int64
	codeSize uint64
}

func (f *File) unwindEntries() (entries []unwindEntry) {
	section := f.elf.Section(".eh_frame")
	if section == nil {
		return nil
	}
	data, _ := section.Data()
	word := f.elf.ByteOrder.Uint32
	// An entry has its length, the offset of its header or else 0, and the start and the size of its code.
	for len(data) >= 16 {
		size := min(4+int64(word(data)), int64(len(data)))
		if word(data[4:]) != 0 {
			entries = append(entries, unwindEntry{entrySize(data[:size]), uint64(word(data[12:]))})
		}
		data = data[size:]
	}
	return entries
}
