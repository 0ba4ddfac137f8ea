package cc

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/attune/attune/core"
	"github.com/attune/attune/evaluators/internal/cproject/cflags"
	"github.com/attune/attune/evaluators/internal/cproject/object"
	"github.com/attune/attune/evaluators/llvm/internal/capi"
	"github.com/attune/attune/evaluators/llvm/internal/phases"
	"github.com/attune/attune/evaluators/llvm/internal/toolchain"
)

// findTools asks the command's compiler what it is. Only the clang that the winners are for
// can build them.
func (b *builder) findTools(ctx context.Context, command cflags.Command) error {
	if b.tools != nil {
		return nil
	}
	if command.Compiler == nil {
		return errors.New("the command names no compiler")
	}
	registry, err := findRegistry(ctx, b.dir, command.Compiler)
	if err != nil {
		return err
	}
	if release := registry.Tools.Release; b.file != nil && release != b.file.LLVM {
		return fmt.Errorf("that is for LLVM %s, and this is %s; run 'attune update', "+
			"with your build's command after -- if that has changed", b.file.LLVM, release)
	}
	b.registry = registry
	b.tools = registry.Tools
	return nil
}

// findRegistry returns a compiler's LLVM with its passes. Asking takes longer than most compiles
// do, so the answer is kept in the user's cache folder, under the path of the clang itself.
func findRegistry(ctx context.Context, dir string, compiler []string) (*phases.Registry, error) {
	if known := readRegistry(compiler[0]); known != nil && len(compiler) == 1 {
		return known, nil
	}
	// A wrapper may choose another clang each time.
	clang, err := toolchain.Identify(ctx, dir, compiler)
	if err != nil {
		return nil, err
	}
	if known := readRegistry(clang.Path); known != nil {
		return known, nil
	}
	tools, err := clang.Tools(ctx)
	if err != nil {
		return nil, err
	}
	registry, err := phases.Read(ctx, tools)
	if path := cachePath(clang.Path); err == nil && path != "" {
		// A build works without the cache, as it must where there is no home folder.
		text, _ := json.Marshal(registry)
		_ = os.MkdirAll(filepath.Dir(path), 0o700)
		_ = object.Replace(path, text)
	}
	return registry, err
}

// readRegistry returns nil unless the cache has one for a clang as it is now.
func readRegistry(clang string) *phases.Registry {
	known := &phases.Registry{}
	text, err := os.ReadFile(cachePath(clang))
	if err != nil || json.Unmarshal(text, known) != nil || known.Tools == nil || !known.Tools.IsCurrent() {
		return nil
	}
	return known
}

// cachePath returns "" if the user has no cache folder.
func cachePath(clang string) string {
	folder, err := os.UserCacheDir()
	if err != nil {
		return ""
	}
	return filepath.Join(folder, "attune", "llvm-"+core.HashOf(resolve(clang)).String()+".json")
}

// resolve returns the file that a command's first word leads to, or "".
func resolve(program string) string {
	path, _ := exec.LookPath(program)
	path, _ = filepath.EvalSymlinks(path)
	path, _ = filepath.Abs(path)
	return path
}

func (b *builder) loadLibrary() (err error) {
	if b.library == nil {
		b.library, err = capi.Load(b.tools.Library)
	}
	return err
}
