package processor

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/attune/attune/internal/proc"
)

// A host runs code in a child process under ptrace, which shares its memory with this one. The kernel
// stops the child at any system call, and does not carry that out.
type host struct {
	child     *exec.Cmd
	registers unix.PtraceRegs
	image     Span
	spans     []Span
	// memory has the bytes of each span.
	memory [][]byte
	// replaced has the first byte of each function with a stop.
	replaced map[uint64]byte
	// patience is the time after which code is given up on. A count of instructions would need a step for each.
	patience time.Duration
}

const breakpoint = 0xcc

func newHost(image, own, other Span) (_ Processor, err error) {
	runtime.LockOSThread() // Only the thread that has started a child may trace it.
	h := &host{image: image, spans: []Span{own, other}, replaced: map[uint64]byte{}, patience: 2 * time.Second}
	defer func() {
		if err != nil {
			_ = h.Close()
		}
	}()
	descriptor, err := unix.MemfdCreate("attune", unix.MFD_CLOEXEC)
	if err != nil {
		return nil, err
	}
	file := os.NewFile(uintptr(descriptor), "memory")
	defer file.Close()
	if err := errors.Join(file.Truncate(int64(own.Size+other.Size)), h.start(file)); err != nil {
		return nil, err
	}
	if err := h.share(file, own, 0, unix.PROT_EXEC); err != nil {
		return nil, err
	}
	if err := h.share(file, other, own.Size, 0); err != nil {
		return nil, err
	}
	h.registers.Fs_base = own.Start + own.Size - 4096 // The stack protector reads its canary there.
	return h, nil
}

// start leaves a child stopped before its first instruction. Any program would do, since none of it runs.
func (h *host) start(memory *os.File) error {
	h.child = proc.Command{Args: []string{"/proc/self/exe"}}.Cmd(context.Background())
	h.child.ExtraFiles = []*os.File{memory}
	h.child.SysProcAttr = &syscall.SysProcAttr{Ptrace: true, Pdeathsig: syscall.SIGKILL, Setsid: true}
	if err := h.child.Start(); err != nil {
		return err
	}
	if _, err := h.wait(); err != nil {
		return err
	}
	return unix.PtraceSetOptions(h.child.Process.Pid, unix.PTRACE_O_EXITKILL|unix.PTRACE_O_TRACESYSGOOD)
}

func (h *host) wait() (syscall.Signal, error) {
	var status unix.WaitStatus
	_, err := unix.Wait4(h.child.Process.Pid, &status, 0, nil)
	if errors.Is(err, unix.EINTR) {
		return h.wait()
	}
	return status.StopSignal(), errors.Join(err, unix.PtraceGetRegs(h.child.Process.Pid, &h.registers))
}

// share maps a part of a file into both processes. It has the child make that one system call.
func (h *host) share(file *os.File, span Span, offset uint64, protection int) error {
	const childsDescriptor = 3
	memory, err := unix.Mmap(int(file.Fd()), int64(offset), int(span.Size), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
	if err != nil {
		return err
	}
	h.memory = append(h.memory, memory)

	pid, r := h.child.Process.Pid, &h.registers
	if _, err := unix.PtracePokeText(pid, uintptr(r.Rip), []byte{0x0f, 0x05, breakpoint}); err != nil {
		return err
	}
	r.Rax = unix.SYS_MMAP
	r.Rdi, r.Rsi, r.Rdx = span.Start, span.Size, uint64(unix.PROT_READ|unix.PROT_WRITE|protection)
	r.R10, r.R8, r.R9 = unix.MAP_SHARED|unix.MAP_FIXED, childsDescriptor, offset
	if err := errors.Join(unix.PtraceSetRegs(pid, r), unix.PtraceCont(pid, 0)); err != nil {
		return err
	}
	if _, err := h.wait(); err != nil || r.Rax != span.Start {
		return errors.Join(err, errors.New("the child cannot map memory"))
	}
	return nil
}

func (h *host) Close() (err error) {
	defer runtime.UnlockOSThread()
	if h.child != nil && h.child.Process != nil {
		err = h.child.Process.Kill()
		_ = h.child.Wait() // It has been killed.
	}
	for _, memory := range h.memory {
		err = errors.Join(err, unix.Munmap(memory))
	}
	return err
}

func (h *host) Bytes(address, size uint64) []byte {
	for i, span := range h.spans {
		if span.Holds(address, size) {
			return h.memory[i][address-span.Start:][:size]
		}
	}
	return nil
}

func (h *host) register(number int) *uint64 {
	r := &h.registers
	return [...]*uint64{rdi: &r.Rdi, rsi: &r.Rsi, rdx: &r.Rdx, rcx: &r.Rcx, r8: &r.R8, r9: &r.R9, rax: &r.Rax, rsp: &r.Rsp}[number]
}

func (h *host) Register(number int) uint64 { return *h.register(number) }

func (h *host) SetRegister(number int, bits uint64) { *h.register(number) = bits }

// floatState is the area that fxsave writes.
type floatState [512]byte

func (s *floatState) xmm(number int) []byte { return s[160+16*number:] }

// transfer reads or writes the child's. If that fails, so does the next Run.
func (h *host) transfer(request uintptr, s *floatState) {
	_, _, _ = unix.Syscall6(unix.SYS_PTRACE, request, uintptr(h.child.Process.Pid), 0, uintptr(unsafe.Pointer(s)), 0, 0)
}

func (h *host) Float(number int) uint64 {
	var s floatState
	h.transfer(unix.PTRACE_GETFPREGS, &s)
	return binary.LittleEndian.Uint64(s.xmm(number))
}

func (h *host) SetFloat(number int, bits uint64) {
	var s floatState
	h.transfer(unix.PTRACE_GETFPREGS, &s)
	binary.LittleEndian.PutUint64(s.xmm(number), bits)
	h.transfer(unix.PTRACE_SETFPREGS, &s)
}

func (h *host) SetStop(address uint64, stops bool) {
	first := h.Bytes(address, 1)
	original, isReplaced := h.replaced[address]
	if stops && !isReplaced {
		h.replaced[address] = first[0]
		first[0] = breakpoint
	} else if !stops && isReplaced {
		delete(h.replaced, address)
		first[0] = original
	}
}

func (h *host) SetPatience(patience time.Duration) { h.patience = patience }

func (h *host) Clear() {
	for _, memory := range h.memory {
		_ = unix.Madvise(memory, unix.MADV_REMOVE) // Every file in memory allows that.
	}
	clear(h.replaced)
}

func (h *host) Run(from uint64, _ int) (uint64, error) {
	pid, r := h.child.Process.Pid, &h.registers
	r.Rip = from
	r.Orig_rax = ^uint64(0) // The child is in no system call.
	if err := unix.PtraceSetRegs(pid, r); err != nil {
		return 0, err
	}
	if _, _, errno := unix.Syscall6(unix.SYS_PTRACE, unix.PTRACE_SYSEMU, uintptr(pid), 0, 0, 0, 0); errno != 0 {
		return 0, errno
	}
	timer := time.AfterFunc(h.patience, func() { _ = h.child.Process.Signal(syscall.SIGSTOP) })
	signal, err := h.wait()
	timer.Stop()
	_, isAtStop := h.replaced[r.Rip-1]
	switch {
	case err != nil:
		return 0, err
	case signal == syscall.SIGTRAP && isAtStop:
		return r.Rip - 1, nil
	case signal == syscall.SIGILL && string(h.Bytes(r.Rip, 2)) == "\x0f\x0b":
		return 0, ErrTrap
	case signal == syscall.SIGSTOP:
		return 0, ErrImpatient
	case signal == syscall.SIGSEGV && !h.image.Holds(r.Rip, 1):
		return r.Rip, nil
	case signal == syscall.SIGSEGV, signal == syscall.SIGFPE, signal == syscall.SIGBUS:
		return 0, Fault(fmt.Sprintf("it meets a %v", signal))
	}
	return 0, fmt.Errorf("the code has stopped with the signal %d", signal)
}
