package record

// This file reads what the recorder has counted.

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"os"
	"slices"
	"time"

	"github.com/attune/attune/evaluators/loopnest/internal/gemm"
)

// A table is laid out as in recorder.c.txt.
type table struct {
	BLAS                [4096]byte
	HasBLAS, OtherCalls uint64
	OtherTime           time.Duration
	Entries             [1 << 16]entry
}

// An entry counts the calls of one kind.
type entry struct {
	Hash, Calls uint64
	Time        time.Duration
	Unaligned   uint64

	ElementBytes, Layout, TransA, TransB, M, N, K, LDA, LDB, LDC int32
	// Alpha and Beta are anyFactor, unless they were 0 or 1.
	Alpha, Beta int32
}

// These are the values of cblas.h.
const (
	rowMajor, columnMajor = 101, 102
	noTrans, trans        = 111, 112
)

const anyFactor = 2

// A recording is what a program has called.
type recording struct {
	blas string
	// entries has the valid calls, and the slowest first.
	entries []entry
	// calls and inGemm count all, and took is the time of the program.
	calls        uint64
	inGemm, took time.Duration
	hasFailed    bool
}

func createTable(path string) error {
	return os.WriteFile(path, make([]byte, binary.Size(&table{})), 0o600)
}

func readTable(path string) (*recording, error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	t := &table{}
	if _, err := binary.Decode(content, binary.NativeEndian, t); err != nil {
		return nil, err
	}
	r := &recording{blas: string(bytes.TrimRight(t.BLAS[:], "\x00")), calls: t.OtherCalls, inGemm: t.OtherTime}
	for _, e := range t.Entries[:] {
		r.calls += e.Calls
		r.inGemm += e.Time
		if e.Calls > 0 && e.isValid() {
			r.entries = append(r.entries, e)
		}
	}
	slices.SortStableFunc(r.entries, func(a, b entry) int { return cmp.Compare(b.Time, a.Time) })
	return r, nil
}

// isValid reports whether BLAS had something to multiply.
func (e entry) isValid() bool {
	isTrans := func(value int32) bool { return value == noTrans || value == trans }
	least := e.leastLeading()
	return (e.Layout == rowMajor || e.Layout == columnMajor) && isTrans(e.TransA) && isTrans(e.TransB) &&
		min(e.M, e.N, e.K) > 0 && e.LDA >= least[0] && e.LDB >= least[1] && e.LDC >= least[2]
}

func (e entry) leastLeading() [3]int32 {
	return gemm.LeastLeading(e.M, e.N, e.K, e.TransA == trans, e.TransB == trans, e.Layout == columnMajor)
}
