// Package semihost serves the calls by which a bare program reaches its debugger. They
// touch nothing of the host but the streams that it is given.
package semihost

import (
	"encoding/binary"
	"fmt"
	"io"
	"strings"
	"syscall"

	"github.com/attune/attune/evaluators/arm/internal/cpu"
	"github.com/attune/attune/evaluators/arm/internal/isa"
)

// The calls, as ARM's specification numbers them.
const (
	sysOpen, sysClose, sysWriteC, sysWrite0, sysWrite, sysRead = 0x01, 0x02, 0x03, 0x04, 0x05, 0x06
	sysReadC, sysIsError, sysIsTTY, sysSeek, sysLength         = 0x07, 0x08, 0x09, 0x0a, 0x0c
	sysRemove, sysRename, sysClock, sysTime, sysSystem         = 0x0e, 0x0f, 0x10, 0x11, 0x12
	sysErrno, sysCommandLine, sysHeapInfo                      = 0x13, 0x15, 0x16
	sysExit, sysExitExtended                                   = 0x18, 0x20
	sysTemporaryName, sysElapsed, sysTickFrequency             = 0x0d, 0x30, 0x31

	applicationExit = 0x20026
	failed          = ^uint32(0)
	// epoch is 2000-01-01.
	epoch = 946684800
	// tickFrequency is that of sysElapsed, which counts nanoseconds as qemu does.
	tickFrequency = 1_000_000_000
)

// A Host serves one run.
type Host struct {
	Core           *cpu.Core
	Heap, Stack    uint32
	Args           []string
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	// Files are those that the program sees. Their contents are never changed.
	Files map[string][]byte
	// Room is how many bytes it may still write, to streams and files together.
	Room int64
	// Status is the exit status, once the program has ended.
	Status int
	// Missing is the last file that it tried to read, and does not see.
	Missing string

	files   map[string]*file
	handles []*handle
	errno   syscall.Errno
	ticks   uint32
}

// Serve handles an SVC or a BKPT, and reports whether the program has ended.
func (h *Host) Serve(in *isa.Inst) bool {
	if in.Thumb && in.Imm != 0xab || !in.Thumb && (in.Op != isa.SVC || in.Imm != 0x123456) {
		cpu.Fail("it is a trap, but no semihosting call; a program for the simulator links with --specs=rdimon.specs")
	}
	switch r := &h.Core.R; r[0] {
	case sysExit:
		h.Status = status(r[1], 0)
	case sysExitExtended:
		h.Status = status(h.argument(0), h.argument(1))
	default:
		r[0] = h.call(r[0])
		return false
	}
	return true
}

func status(reason, code uint32) int {
	if reason != applicationExit {
		return 1
	}
	return int(code & 0xff)
}

func (h *Host) argument(i uint32) uint32 {
	return binary.LittleEndian.Uint32(h.Core.Memory.Read(h.Core.R[1]+4*i, 4))
}

func (h *Host) put(address uint32, words ...uint32) {
	for i, word := range words {
		binary.LittleEndian.PutUint32(h.Core.Memory.Write(address+uint32(4*i), 4), word)
	}
}

// buffer returns the bytes whose address and length are two of the arguments.
func (h *Host) buffer(find func(address, size uint32) []byte, address, length uint32) []byte {
	if h.argument(length) == 0 {
		return nil
	}
	return find(h.argument(address), h.argument(length))
}

func (h *Host) fail(errno syscall.Errno) uint32 {
	h.errno = errno
	return failed
}

func (h *Host) call(number uint32) uint32 {
	memory := h.Core.Memory
	switch number {
	case sysOpen:
		return h.open(h.name(0, 2), h.argument(1))
	case sysClose, sysWrite, sysRead, sysIsTTY, sysSeek, sysLength:
		return h.use(number)
	case sysRemove:
		return h.rename(h.name(0, 1), "")
	case sysRename:
		return h.rename(h.name(0, 1), h.name(2, 3))
	case sysWriteC:
		h.print(h.Stdout, memory.Read(h.Core.R[1], 1))
	case sysWrite0:
		length := uint32(0)
		for memory.Read(h.Core.R[1]+length, 1)[0] != 0 {
			length++
		}
		h.print(h.Stdout, memory.Read(h.Core.R[1], length))
	case sysReadC:
		var c [1]byte
		if _, err := io.ReadFull(h.Stdin, c[:]); err != nil {
			return failed
		}
		return uint32(c[0])
	case sysIsError:
		return h.argument(0) >> 31
	// Time passes only when it is read, so all builds of a program see the same.
	case sysClock:
		h.ticks++
		return h.ticks
	case sysTime:
		h.ticks += 100
		return epoch + h.ticks/100
	case sysElapsed:
		h.ticks++
		elapsed := uint64(h.ticks) * (tickFrequency / 100)
		h.put(h.Core.R[1], uint32(elapsed), uint32(elapsed>>32))
	case sysTickFrequency:
		return tickFrequency
	case sysTemporaryName:
		name := fmt.Sprintf("/tmp/attune-%02x\x00", h.argument(1)&0xff)
		if len(name) > int(h.argument(2)) {
			return failed
		}
		copy(memory.Write(h.argument(0), uint32(len(name))), name)
	case sysSystem:
		return h.fail(syscall.EPERM)
	case sysErrno:
		return uint32(h.errno)
	case sysCommandLine:
		line := commandLine(h.Args)
		if len(line) >= int(h.argument(1)) {
			cpu.Fail("its command line has %d bytes, and it has room for %d; shorten its arguments", len(line), max(h.argument(1), 1)-1)
		}
		copy(memory.Write(h.argument(0), uint32(len(line)+1)), line+"\x00")
		h.put(h.Core.R[1]+4, uint32(len(line)))
	case sysHeapInfo:
		h.put(h.argument(0), h.Heap, h.Stack, h.Stack, 0)
	default:
		cpu.Fail("it makes the semihosting call %#x, which is not served", number)
	}
	return 0
}

// commandLine quotes as newlib's start-up code unquotes: it knows no escapes.
func commandLine(args []string) string {
	words := make([]string, len(args))
	for i, word := range args {
		quote := `"`
		if strings.Contains(word, quote) {
			quote = "'"
		}
		if word != "" && !strings.Contains(word, " ") && !strings.ContainsAny(word[:1], `"'`) {
			quote = ""
		} else if strings.Contains(word, quote) {
			cpu.Fail("the argument %q cannot be passed: it needs quotes, and holds both kinds", word)
		}
		words[i] = quote + word + quote
	}
	return strings.Join(words, " ")
}
