// Package untouched makes and reads the objects of compiles with -flto that leave their passes out.
//
// A search gains most from IR that no pass has touched. Such an object is that IR, in LLVM's wrapper
// for bitcode, which every linker and archiver reads. After the IR come the flags with which clang
// makes the compiler's own object of it, for a link that has no winner.
package untouched

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/attune/attune/evaluators/internal/cproject"
	"github.com/attune/attune/evaluators/internal/cproject/cflags"
	"github.com/attune/attune/evaluators/internal/cproject/object"
	"github.com/attune/attune/evaluators/llvm/internal/toolchain"
)

// CompileFlags make a compile leave its passes out. The order of the use lists is kept, because the
// passes give other code without it.
var CompileFlags = []string{"-Xclang", "-disable-llvm-passes", "-Xclang", "-emit-llvm-uselists"}

const (
	// headerSize is that of the wrapper: its magic, version, the IR's offset and size, and a processor.
	headerSize = 20
	// mark comes between the IR and the flags, of which each ends with a NUL.
	mark = "attune: untouched\x00"
)

var (
	// needsOwnCompile matches the flags that could not be given to the passes later.
	needsOwnCompile = regexp.MustCompile(`^(-mllvm|--config|-fplugin|-ffat-lto|-fno-lto|-ftime-trace|-MJ|-emit-llvm$|-Rpass)`)
	// isForPasses matches what -Xclang may hand to them.
	isForPasses = regexp.MustCompile(`^-([fm]|load|disable)`).MatchString
	isForLTO    = regexp.MustCompile(`^-flto`).MatchString
)

// Allows reports whether the passes of a compile with some flags can be left out, and be run later.
func Allows(flags []string) bool {
	for i, flag := range flags {
		if needsOwnCompile.MatchString(flag) || i > 0 && flags[i-1] == "-Xclang" && isForPasses(flag) {
			return false
		}
	}
	others := slices.DeleteFunc(slices.Clone(flags), isForLTO)
	return len(others) < len(flags) && toolchain.Job(others).CheckInstrumenting(others) == nil
}

// forPasses returns those of a compile's flags that its passes depend on.
func forPasses(flags []string) []string {
	levels := slices.DeleteFunc(slices.Clone(flags), func(flag string) bool { return !cflags.IsLevel(flag) })
	return slices.Concat(cflags.OfCode(flags), levels)
}

// Wrap returns the object for the IR that a compile has made with its own flags and [CompileFlags].
func Wrap(ir []byte, flags []string) []byte {
	content := []byte(object.WrapperMagic)
	for _, field := range []int{0, headerSize, len(ir), 0} {
		content = binary.LittleEndian.AppendUint32(content, uint32(field))
	}
	content = append(content, ir...)
	content = append(content, mark+strings.Join(forPasses(flags), "\x00")+"\x00"...)
	// LLVM reads only files of whole words.
	return append(content, make([]byte, -len(content)&3)...)
}

// Is reports whether [Wrap] has made some content.
func Is(content []byte) bool {
	_, _, ok := unwrap(content)
	return ok
}

func unwrap(content []byte) (ir []byte, flags []string, ok bool) {
	if len(content) < headerSize || !bytes.HasPrefix(content, []byte(object.WrapperMagic)) {
		return nil, nil, false
	}
	end := headerSize + int64(binary.LittleEndian.Uint32(content[12:]))
	if end > int64(len(content)) {
		return nil, nil, false
	}
	list, ok := bytes.CutPrefix(content[end:], []byte(mark))
	flags = strings.FieldsFunc(string(list), func(r rune) bool { return r == 0 })
	return content[headerSize:end], flags, ok
}

// Finish runs the passes that an object lacks, and returns the compiler's own object. The compiler
// runs in dir, and its files go into a scratch folder.
func Finish(ctx context.Context, content []byte, compiler []string, dir, scratch string) ([]byte, error) {
	ir, flags, ok := unwrap(content)
	// An object may come from anywhere, and must not choose a plugin to run.
	if !ok || !Allows(flags) {
		return nil, errors.New("attune cc has not made it")
	}
	folder, err := os.MkdirTemp(scratch, "finish-")
	if err != nil {
		return nil, err
	}
	input := filepath.Join(folder, "untouched.bc")
	if err := os.WriteFile(input, ir, 0o666); err != nil {
		return nil, err
	}
	command := slices.Concat(compiler, forPasses(flags), []string{"-w", "-Qunused-arguments", "-c", input, "-o", "-"})
	finished, err := cproject.Output(ctx, dir, command...)
	return []byte(finished), err
}
