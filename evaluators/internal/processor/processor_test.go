package processor_test

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/attune/attune/evaluators/internal/processor"
	"github.com/attune/attune/internal/need"
)

const source = `
int outside(int);
int table[4] = {10, 20, 30, 40};
__attribute__((noinline)) int inside(int x) { return table[x & 3]; }
int f(int x) { return outside(inside(x) + 1); }
int crashes(int *p) { return *p; }
#ifdef __x86_64__
void removes(const char *path) { __asm__ volatile("syscall" :: "a"(87), "D"(path) : "memory"); }
#endif`

var own, other = processor.Span{Start: 0x7a00_0000, Size: 1 << 24}, processor.Span{Start: 0x1000_0000, Size: 1 << 16}

func compile(t testing.TB, flags ...string) []byte {
	dir := need.Files(t, map[string]string{"a.c": source})
	need.Output(t, dir, append([]string{need.Program(t, "clang-"+need.LLVM), "-O2", "-c", "a.c"}, flags...)...)
	object, err := os.ReadFile(filepath.Join(dir, "a.o"))
	if err != nil {
		t.Fatal(err)
	}
	return object
}

func onlyFunctions(string) processor.Import { return processor.Import{} }

// call runs a function with one argument, up to its call of outside.
func call(t *testing.T, object []byte, function string, prepare func(*processor.Loaded) uint64) (argument uint64, err error) {
	l, err := processor.Load(object, own, other, onlyFunctions)
	if err != nil {
		t.Fatal(err)
	}
	defer l.Close()
	l.SetStop(l.Symbols["outside"].Address, true)
	l.SetRegister(l.Stack, own.Start+own.Size/2)
	l.SetRegister(l.Arguments[0], prepare(l))
	at, err := l.Run(l.Symbols[function].Address, 100)
	if err == nil && at != l.Symbols["outside"].Address {
		t.Errorf("it has stopped at %#x", at)
	}
	return l.Register(l.Arguments[0]), err
}

func TestCodeRunsUpToAStop(t *testing.T) {
	for _, flags := range [][]string{
		{"-fno-pic"}, {"-fPIC", "-ffunction-sections"}, {"--target=thumbv6m-none-eabi"}, {"--target=thumbv7m-none-eabi", "-ffunction-sections"},
	} {
		if got, err := call(t, compile(t, flags...), "f", func(*processor.Loaded) uint64 { return 2 }); got != 31 || err != nil {
			t.Errorf("%v: got %d, %v", flags, got, err)
		}
	}
}

func TestTheHostStopsAtAFaultAndAtASystemCall(t *testing.T) {
	object := compile(t)
	_, err := call(t, object, "crashes", func(*processor.Loaded) uint64 { return 8 })
	if _, isFault := errors.AsType[processor.Fault](err); !isFault {
		t.Errorf("got %v", err)
	}
	path := filepath.Join(need.Files(t, map[string]string{"kept": ""}), "kept")
	_, err = call(t, object, "removes", func(l *processor.Loaded) uint64 {
		copy(l.Bytes(other.Start, other.Size), path)
		return other.Start
	})
	if _, missing := os.Stat(path); err == nil || missing != nil {
		t.Errorf("got %v, and for the file %v", err, missing)
	}
}

func FuzzLoad(f *testing.F) {
	f.Add(compile(f, "--target=thumbv7m-none-eabi"))
	f.Fuzz(func(t *testing.T, object []byte) {
		l, err := processor.Load(object, own, other, onlyFunctions)
		if err != nil {
			return
		}
		defer l.Close()
		if !own.Holds(l.Start, l.Size) {
			t.Errorf("the image is at %v", l.Span)
		}
	})
}
