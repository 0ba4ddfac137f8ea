package processor

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"errors"
	"fmt"
	"strings"
)

// An Image is an object whose sections have addresses.
type Image struct {
	Span
	// Symbols gives the address of each that is not local to a thread. That of a Thumb function is odd.
	Symbols map[string]Symbol
	// Exit is an address that no symbol has, for a function to return to.
	Exit uint64

	machine elf.Machine
	content []byte
	// constants holds the sections that are read-only.
	constants []Span
}

// A Symbol is one of an image.
type Symbol struct {
	Address, Size uint64
	IsDefined     bool
}

// IsConstant reports whether an address is in a section that is read-only.
func (m *Image) IsConstant(address uint64) bool {
	for _, span := range m.constants {
		if span.Holds(address, 1) {
			return true
		}
	}
	return false
}

// maxImage bounds the bytes of one.
const maxImage = 1 << 26

// reserve adds zeros to the image, and returns their address.
func (m *Image) reserve(size, alignment uint64) uint64 {
	alignment = min(max(alignment, 16), maxImage)
	start := (m.Size + alignment - 1) / alignment * alignment
	m.Size = start + min(size, maxImage)
	if m.Size <= maxImage {
		m.content = append(m.content, make([]byte, m.Size-uint64(len(m.content)))...)
	}
	return m.Start + start
}

// isLoaded is false for the tables of unwinding, which nothing reads here.
func isLoaded(s *elf.Section) bool {
	return s.Flags&elf.SHF_ALLOC != 0 && s.Flags&elf.SHF_TLS == 0 && s.Name != ".eh_frame" &&
		!strings.HasPrefix(s.Name, ".ARM.ex") && !strings.HasPrefix(s.Name, ".gcc_except_table")
}

func link(object []byte, start uint64, describe func(symbol string) Import) (*Image, error) {
	file, err := elf.NewFile(bytes.NewReader(object))
	if err != nil {
		return nil, err
	}
	isUsual := file.Machine == elf.EM_ARM && file.Class == elf.ELFCLASS32 ||
		file.Machine == elf.EM_X86_64 && file.Class == elf.ELFCLASS64
	if !isUsual || file.ByteOrder != binary.LittleEndian {
		return nil, fmt.Errorf("nothing here runs code for %v", file.Machine)
	}
	symbols, err := file.Symbols()
	if err != nil {
		return nil, err
	}
	m := &Image{Span: Span{Start: start}, Symbols: map[string]Symbol{}, machine: file.Machine}
	sections := make([]uint64, len(file.Sections))
	for i, s := range file.Sections {
		if isLoaded(s) {
			sections[i] = m.reserve(s.Size, s.Addralign)
		}
	}
	addresses := m.placeSymbols(symbols, sections, describe)
	m.Exit = m.reserve(16, 0) | m.thumbBit()
	if m.Size > maxImage {
		return nil, errors.New("the object is too large")
	}
	for i, s := range file.Sections {
		if err := m.fill(s, sections[i]); err != nil {
			return nil, err
		}
	}
	for _, s := range file.Sections {
		if (s.Type == elf.SHT_REL || s.Type == elf.SHT_RELA) && int(s.Info) < len(sections) && sections[s.Info] != 0 {
			if err := m.relocate(s, Span{sections[s.Info], file.Sections[s.Info].Size}, addresses); err != nil {
				return nil, err
			}
		}
	}
	return m, nil
}

func (m *Image) thumbBit() uint64 {
	if m.machine == elf.EM_ARM {
		return 1
	}
	return 0
}

// placeSymbols returns their addresses by their numbers in the object.
func (m *Image) placeSymbols(symbols []elf.Symbol, sections []uint64, describe func(symbol string) Import) []uint64 {
	addresses := make([]uint64, 1+len(symbols))
	for i, s := range symbols {
		placed := Symbol{Size: s.Size, IsDefined: s.Section != elf.SHN_UNDEF}
		switch {
		case elf.ST_TYPE(s.Info) == elf.STT_TLS:
			continue
		case s.Section == elf.SHN_UNDEF && describe(s.Name).Address != 0:
			placed.Address = describe(s.Name).Address
		case s.Section == elf.SHN_UNDEF && describe(s.Name).Size == 0:
			placed.Address = m.reserve(16, 0) | m.thumbBit()
		case s.Section == elf.SHN_UNDEF:
			placed.Address = m.reserve(describe(s.Name).Size, 64)
		case s.Section == elf.SHN_COMMON:
			placed.Address = m.reserve(s.Size, s.Value)
		case int(s.Section) < len(sections) && sections[s.Section] != 0:
			placed.Address = sections[s.Section] + s.Value
		default:
			continue
		}
		addresses[1+i] = placed.Address
		m.Symbols[s.Name] = placed
	}
	for i, s := range symbols {
		if s.Section != elf.SHN_UNDEF {
			continue
		}
		if imported := describe(s.Name); imported.Within != "" && m.Symbols[imported.Within].Address != 0 {
			addresses[1+i] = m.Symbols[imported.Within].Address + imported.Offset
		}
	}
	return addresses
}

// fill copies a section to its address, unless that is 0.
func (m *Image) fill(s *elf.Section, address uint64) error {
	if address == 0 || s.Type == elf.SHT_NOBITS {
		return nil
	}
	if s.Flags&elf.SHF_WRITE == 0 {
		m.constants = append(m.constants, Span{address, s.Size})
	}
	content, err := s.Data()
	copy(m.content[address-m.Start:], content)
	return err
}
