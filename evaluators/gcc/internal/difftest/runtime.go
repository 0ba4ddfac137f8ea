package difftest

import (
	_ "embed"
	"fmt"
)

//go:embed runtime/runtime.c
var runtimeSource string

// Runtime returns the C source of the library functions that are to be linked into each object.
func Runtime() string {
	return fmt.Sprintf("#define HEAP %#x\n#define HEAP_SIZE %#x\n%s", heapSpan.Start, heapSpan.Size, runtimeSource)
}
