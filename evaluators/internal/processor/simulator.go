package processor

import (
	"errors"
	"time"

	"github.com/attune/attune/evaluators/arm"
)

// A simulator runs Thumb code.
type simulator struct {
	*arm.Bare
	image           Span
	general, floats []uint32
	stops           map[uint32]bool
}

func newSimulator(image Span) (Processor, error) {
	bare, err := arm.NewBare()
	if err != nil {
		return nil, err
	}
	s := &simulator{Bare: bare, image: image, stops: map[uint32]bool{}}
	s.general, s.floats = bare.Registers()
	return s, nil
}

func (s *simulator) Bytes(address, size uint64) []byte {
	if !(Span{0, uint64(len(s.Memory()))}).Holds(address, size) {
		return nil
	}
	return s.Memory()[address:][:size]
}

func (s *simulator) Register(number int) uint64 { return uint64(s.general[number]) }

func (s *simulator) SetRegister(number int, bits uint64) { s.general[number] = uint32(bits) }

func (s *simulator) Float(number int) uint64 { return uint64(s.floats[number]) }

func (s *simulator) SetFloat(number int, bits uint64) { s.floats[number] = uint32(bits) }

func (s *simulator) SetStop(address uint64, stops bool) { s.stops[uint32(address)] = stops }

func (s *simulator) SetPatience(time.Duration) {}

func (s *simulator) Clear() {
	s.Bare.Clear()
	clear(s.stops)
}

func (s *simulator) Run(from uint64, limit int) (uint64, error) {
	stops := func(address uint32) bool { return s.stops[address] || !s.image.Holds(uint64(address), 4) }
	at, err := s.Bare.Run(uint32(from), limit, stops)
	if errors.Is(err, arm.ErrInstructions) {
		err = ErrEndless
	} else if err != nil && s.Memory()[at|1] == 0xde {
		err = ErrTrap
	}
	// Any other error may be an instruction that the simulator lacks.
	return uint64(at), err
}
