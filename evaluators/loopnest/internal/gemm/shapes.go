package gemm

// This file reads the key shapes.

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"strings"

	"github.com/attune/attune/core"
	"github.com/attune/attune/core/usage"
	"github.com/attune/attune/evaluators/internal/setting"
	"github.com/attune/attune/evaluators/loopnest/internal/gemm/kernel"
)

// MaxShapes keeps the export to a size that compiles in a minute.
const MaxShapes = 64

// Shapes is the value of the key. An item is a list of three sizes, or a table.
type Shapes []json.RawMessage

// DescribeSetting says how it is written.
func (Shapes) DescribeSetting() string {
	return "a list such as [[64, 64, 64], { m = 8, n = 8, k = 8 }]"
}

// An entry is a table in that list, in the caller's terms.
type entry struct {
	M          int      `json:"m" min:"1" max:"2147483647"`
	N          int      `json:"n" min:"1" max:"2147483647"`
	K          int      `json:"k" min:"1" max:"2147483647"`
	Layout     string   `json:"layout"`
	Trans      string   `json:"trans"`
	LDA        int      `json:"lda" min:"1" max:"2147483647"`
	LDB        int      `json:"ldb" min:"1" max:"2147483647"`
	LDC        int      `json:"ldc" min:"1" max:"2147483647"`
	Alpha      *float64 `json:"alpha"`
	Beta       *float64 `json:"beta"`
	Calls      float64  `json:"calls" min:"1"`
	Aligned    bool     `json:"aligned"`
	Constant   string   `json:"constant"`
	Batch      int      `json:"batch" min:"1" max:"2147483647"`
	Bias       bool     `json:"bias"`
	Activation string   `json:"activation"`
}

// A shape is an entry as a row-major call.
type shape struct {
	kernel.Shape
	name string
	// calls is 0 if the entry does not say how many there are.
	calls     float64
	batch     int
	isAligned bool
	// hasLayout says that the entry is for one layout alone.
	hasLayout bool
}

func (s shape) operations() float64 {
	return 2 * float64(s.M) * float64(s.N) * float64(s.K) * float64(s.batch)
}

// elements counts those of all operands of one product, with what lies between their rows.
func (s shape) elements() float64 {
	linesOfA, linesOfB := s.M, s.K
	if s.TransA {
		linesOfA = s.K
	}
	if s.TransB {
		linesOfB = s.N
	}
	return float64(linesOfA)*float64(s.LDA) + float64(linesOfB)*float64(s.LDB) + float64(s.M)*float64(s.LDC)
}

// dense returns the shape of a row-major call with no room between the rows. trans is as in "NT".
func dense(m, n, k int, trans string) shape {
	s, _ := entry{M: m, N: n, K: k, Trans: trans, Aligned: true, Batch: 1}.shape("") // It has nothing that could be wrong.
	return s
}

func readShapes(items Shapes) (shapes []shape, err error) {
	if len(items) > MaxShapes {
		return nil, setting.Errorf("shapes", "has %d shapes, and the limit is %d; leave the rare ones to the general path",
			len(items), MaxShapes)
	}
	numbers := map[string]int{}
	for i, item := range items {
		s, err := readShape(item)
		if keyErr, ok := usage.AsKeyError(err); ok {
			return nil, setting.Errorf("shapes", "in shape %d, %s: %s", i+1, keyErr.Key, keyErr.Message)
		} else if err != nil {
			return nil, setting.Errorf("shapes", "shape %d %v", i+1, err)
		}
		if earlier := numbers[s.name]; earlier > 0 {
			return nil, setting.Errorf("shapes", "shape %d is the same as shape %d, and one kernel serves any number of calls or size of batch; keep one", i+1, earlier)
		}
		numbers[s.name] = i + 1
		shapes = append(shapes, s)
	}
	return shapes, nil
}

func readShape(item json.RawMessage) (shape, error) {
	var table core.Settings
	var sizes []json.RawMessage
	if json.Unmarshal(item, &sizes) == nil && len(sizes) == 3 {
		table = core.Settings{"m": sizes[0], "n": sizes[1], "k": sizes[2]}
	} else if json.Unmarshal(item, &table) != nil {
		return shape{}, fmt.Errorf("is %s; write [M, N, K], or a table such as { m = 8, n = 8, k = 8 }", item)
	}
	e := entry{Trans: "NN", Aligned: true, Batch: 1}
	if err := table.Decode("", &e); err != nil {
		return shape{}, err
	}
	e.Layout = strings.ToLower(e.Layout)
	e.Activation = strings.ToLower(e.Activation)
	e.Trans = strings.ReplaceAll(strings.ToUpper(e.Trans), "C", "T")
	e.Constant = strings.ToUpper(e.Constant)
	if err := e.check(); err != nil {
		return shape{}, err
	}
	return e.shape(e.name())
}

func (e entry) check() error {
	isFinite := func(x *float64) bool { return x == nil || math.Abs(*x) <= math.MaxFloat32 }
	switch {
	case e.M == 0 || e.N == 0 || e.K == 0:
		return fmt.Errorf("needs all of m, n and k")
	case e.Layout != "" && e.Layout != "row" && e.Layout != "column":
		return usage.KeyErrorf("layout", `must be "row" or "column"`)
	case len(e.Trans) != 2 || strings.Trim(e.Trans, "NT") != "":
		return usage.KeyErrorf("trans", `must be "NN", "NT", "TN" or "TT", with a letter for A and one for B`)
	case e.Constant != "" && e.Constant != "A" && e.Constant != "B":
		return usage.KeyErrorf("constant", `must be "A" or "B"`)
	case e.Activation != "" && e.Activation != "relu":
		return usage.KeyErrorf("activation", `must be "relu"`)
	case e.Alpha != nil && *e.Alpha == 0:
		return usage.KeyErrorf("alpha", "is 0, which leaves nothing to multiply; remove the shape")
	case !isFinite(e.Alpha) || !isFinite(e.Beta):
		return fmt.Errorf("has an alpha or a beta that is too large; leave that out")
	}
	return nil
}

// name has all that sets an entry apart, as in 8x8x8-NT-beta0.
func (e entry) name() string {
	name := fmt.Sprintf("%dx%dx%d", e.M, e.N, e.K)
	add := func(holds bool, format string, args ...any) {
		if holds {
			name += "-" + fmt.Sprintf(format, args...)
		}
	}
	add(e.Layout == "column", "column")
	add(e.Trans != "NN", "%s", e.Trans)
	least := e.leastLeading()
	for i, given := range []int{e.LDA, e.LDB, e.LDC} {
		add(given > least[i], "ld%c%d", "abc"[i], given)
	}
	if e.Alpha != nil {
		add(true, "alpha%g", *e.Alpha)
	}
	if e.Beta != nil {
		add(true, "beta%g", *e.Beta)
	}
	add(e.Constant != "", "constant%s", e.Constant)
	add(e.Batch > 1, "batch")
	add(e.Bias, "bias")
	add(e.Activation != "", "%s", e.Activation)
	return name
}

func (e entry) leastLeading() [3]int {
	return LeastLeading(e.M, e.N, e.K, e.Trans[0] == 'T', e.Trans[1] == 'T', e.Layout == "column")
}

// LeastLeading returns the leading dimensions of A, B and C in a call whose operands are dense.
func LeastLeading[Size int | int32](m, n, k Size, transA, transB, isColumnMajor bool) [3]Size {
	length := func(rows, columns Size, isTransposed bool) Size {
		if isTransposed != isColumnMajor {
			return rows
		}
		return columns
	}
	return [3]Size{length(m, k, transA), length(k, n, transB), length(m, n, false)}
}

func (e entry) shape(name string) (shape, error) {
	leading := [3]int{e.LDA, e.LDB, e.LDC}
	for i, least := range e.leastLeading() {
		leading[i] = cmp.Or(leading[i], least)
		if leading[i] < least {
			return shape{}, usage.KeyErrorf("ld"+"abc"[i:i+1], "must be at least %d, with these sizes, layout and trans", least)
		}
	}
	s := kernel.Shape{
		M: e.M, N: e.N, K: e.K, TransA: e.Trans[0] == 'T', TransB: e.Trans[1] == 'T',
		LDA: leading[0], LDB: leading[1], LDC: leading[2], Alpha: e.Alpha, Beta: e.Beta,
		Constant: e.Constant, IsBatch: e.Batch > 1, Bias: e.Bias, ReLU: e.Activation != "",
	}
	if e.Layout == "column" {
		s.M, s.N = s.N, s.M
		s.TransA, s.TransB = s.TransB, s.TransA
		s.LDA, s.LDB = s.LDB, s.LDA
		s.Constant = map[string]string{"A": "B", "B": "A"}[s.Constant]
	}
	hasLayout := e.Layout != "" || e.LDA+e.LDB+e.LDC > 0
	return shape{Shape: s, name: name, calls: e.Calls, batch: e.Batch, isAligned: e.Aligned, hasLayout: hasLayout}, nil
}

// columnMajor returns the shape that the same sizes have in a column-major call.
func (s shape) columnMajor() shape {
	letters := map[bool]string{false: "N", true: "T"}
	twin := dense(s.N, s.M, s.K, letters[s.TransB]+letters[s.TransA])
	twin.Alpha, twin.Beta = s.Alpha, s.Beta
	twin.name = s.name + "-column"
	return twin
}
