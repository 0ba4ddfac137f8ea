package processor

import (
	"debug/elf"
	"encoding/binary"
	"errors"
	"fmt"
)

var little = binary.LittleEndian

// relocate applies a section of relocations to the span of its target. It takes the address of each symbol.
func (m *Image) relocate(s *elf.Section, target Span, symbols []uint64) error {
	table, err := s.Data()
	if err != nil {
		return err
	}
	for len(table) > 0 {
		var offset, symbol, kind, addend uint64
		switch {
		case m.machine == elf.EM_ARM && s.Type == elf.SHT_REL && len(table) >= 8:
			info := uint64(little.Uint32(table[4:]))
			offset, symbol, kind = uint64(little.Uint32(table)), info>>8, info&0xff
			table = table[8:]
		case m.machine == elf.EM_X86_64 && len(table) >= 24:
			info := little.Uint64(table[8:])
			offset, symbol, kind, addend = little.Uint64(table), info>>32, info&0xffffffff, little.Uint64(table[16:])
			table = table[24:]
		default:
			return errors.New("its relocations are of an unusual form")
		}
		if symbol >= uint64(len(symbols)) || offset >= target.Size {
			return errors.New("a relocation is out of bounds")
		}
		if m.machine == elf.EM_ARM {
			err = m.relocateARM(elf.R_ARM(kind), target.Start+offset, uint32(symbols[symbol]))
		} else {
			err = m.relocateX86(elf.R_X86_64(kind), target.Start+offset, symbols[symbol], addend)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// at returns the image from an address on. The exit's bytes follow every section.
func (m *Image) at(address uint64) []byte { return m.content[address-m.Start:] }

func (m *Image) relocateX86(kind elf.R_X86_64, place, symbol, addend uint64) error {
	switch kind {
	case elf.R_X86_64_64:
		little.PutUint64(m.at(place), symbol+addend)
	case elf.R_X86_64_32, elf.R_X86_64_32S:
		little.PutUint32(m.at(place), uint32(symbol+addend))
	case elf.R_X86_64_PC32, elf.R_X86_64_PLT32:
		little.PutUint32(m.at(place), uint32(symbol+addend-place))
	case elf.R_X86_64_GOTPCREL, elf.R_X86_64_GOTPCRELX, elf.R_X86_64_REX_GOTPCRELX:
		entry := m.reserve(8, 0)
		if m.Size > maxImage {
			return errors.New("the object is too large")
		}
		little.PutUint64(m.at(entry), symbol)
		little.PutUint32(m.at(place), uint32(entry+addend-place))
	case elf.R_X86_64_NONE, elf.R_X86_64_TPOFF32, elf.R_X86_64_GOTTPOFF, elf.R_X86_64_TLSGD, elf.R_X86_64_TLSLD,
		elf.R_X86_64_DTPOFF32:
		// The variables of threads are not among the symbols, so nobody runs code that needs them.
	default:
		return fmt.Errorf("it has the relocation %v", kind)
	}
	return nil
}

// relocateARM takes each addend from the instruction or the word itself.
func (m *Image) relocateARM(kind elf.R_ARM, address uint64, symbol uint32) error {
	place, bytes := uint32(address), m.at(address)
	// A wide instruction has its first halfword on top.
	code := uint32(little.Uint16(bytes))<<16 | uint32(little.Uint16(bytes[2:]))
	switch kind {
	case elf.R_ARM_NONE, elf.R_ARM_TLS_LE32, elf.R_ARM_TLS_IE32, elf.R_ARM_TLS_GD32:
		return nil
	case elf.R_ARM_ABS32, elf.R_ARM_TARGET1:
		little.PutUint32(bytes, little.Uint32(bytes)+symbol)
		return nil
	case elf.R_ARM_REL32:
		little.PutUint32(bytes, little.Uint32(bytes)+symbol-place)
		return nil
	case elf.R_ARM_THM_PC22, elf.R_ARM_THM_JUMP24:
		code = withLongOffset(code, longOffset(code)+symbol&^1-place)
	case elf.R_ARM_THM_JUMP19:
		offset := shortOffset(code) + symbol&^1 - place
		code = withShortOffset(code, offset)
		if shortOffset(code) != offset {
			return errors.New("a branch does not reach")
		}
	case elf.R_ARM_THM_MOVW_ABS_NC:
		code = withHalfword(code, symbol+halfword(code))
	case elf.R_ARM_THM_MOVT_ABS:
		code = withHalfword(code, (symbol+halfword(code))>>16)
	default:
		return fmt.Errorf("it has the relocation %v", kind)
	}
	little.PutUint16(bytes, uint16(code>>16))
	little.PutUint16(bytes[2:], uint16(code))
	return nil
}

// A field is some bits of an instruction, and where they are in the number that it holds.
type field struct{ inCode, inNumber, width uint }

var (
	longFields     = []field{{0, 1, 11}, {16, 12, 10}, {11, 22, 1}, {13, 23, 1}, {26, 24, 1}}
	shortFields    = []field{{0, 1, 11}, {16, 12, 6}, {13, 18, 1}, {11, 19, 1}, {26, 20, 1}}
	halfwordFields = []field{{0, 0, 8}, {12, 8, 3}, {26, 11, 1}, {16, 12, 4}}
)

// gather returns the number that some fields hold, with its sign extended.
func gather(code uint32, fields []field) (number uint32) {
	width := uint(0)
	for _, f := range fields {
		number |= code >> f.inCode & (1<<f.width - 1) << f.inNumber
		width = f.inNumber + f.width
	}
	return uint32(int32(number<<(32-width)) >> (32 - width))
}

func scatter(code, number uint32, fields []field) uint32 {
	for _, f := range fields {
		mask := uint32(1<<f.width - 1)
		code = code&^(mask<<f.inCode) | number>>f.inNumber&mask<<f.inCode
	}
	return code
}

// flipIfForward changes between a long offset and its fields, two of which are inverted unless it is negative.
func flipIfForward(number uint32) uint32 {
	if int32(number) >= 0 {
		return number ^ 3<<22
	}
	return number
}

func longOffset(code uint32) uint32 { return flipIfForward(gather(code, longFields)) }

func withLongOffset(code, offset uint32) uint32 {
	return scatter(code, flipIfForward(offset), longFields)
}

func shortOffset(code uint32) uint32 { return gather(code, shortFields) }

func withShortOffset(code, offset uint32) uint32 { return scatter(code, offset, shortFields) }

func halfword(code uint32) uint32 { return gather(code, halfwordFields) }

func withHalfword(code, number uint32) uint32 { return scatter(code, number, halfwordFields) }
