package equiv

import (
	"math"
	"slices"

	"github.com/attune/attune/evaluators/llvm/internal/ir"
)

// A palette draws the values of variables. It prefers small numbers, and those that the code names.
type palette struct {
	integers []uint64
	floats   []float64
}

func (p *palette) add(body *ir.Body) {
	for _, c := range body.Numbers {
		switch {
		case c.Type.Kind == ir.Float:
			p.floats = append(p.floats, toFloat(c.Words[0], c.Type.Bits))
		case len(c.Words) == 1:
			p.integers = append(p.integers, uint64(signed(c.Words[0], c.Type.Bits)))
		}
	}
	slices.Sort(p.integers)
	p.integers = slices.Compact(p.integers)
}

// Each seed has its own percentage of zeros and null pointers. Some paths need many, as where each call
// must succeed, and others need none.
var (
	zeroPercentages = []uint64{4, 15, 15, 40, 75}
	nullPercentages = []uint64{0, 4, 4, 12, 45}
)

// draw takes the run's seed, and a random number for this variable.
func (p *palette) draw(r request, seed, random uint64) uint64 {
	percent, rest := random%100, hash(random)
	promises := r.promises
	if promises == nil {
		promises = &ir.Attributes{}
	}
	switch {
	case r.oneIn > 0:
		return truth(rest%r.oneIn == 0)
	case r.role == asChoice:
		return rest
	case r.kind == ir.Pointer:
		if percent < nullPercentages[seed/8%5] && !promises.Flags.Has(ir.NonNull) {
			return 0
		}
		return fresh
	case r.kind == ir.Float:
		return fromFloat(p.drawFloat(percent, rest), r.width)
	}
	bits := p.drawInteger(rest) & mask(r.width)
	if percent < zeroPercentages[seed%5] {
		bits = 0
	}
	if promises.Ranges != nil && !isInRanges(bits, promises.Ranges) {
		first := promises.Ranges[0]
		bits = first.Low + rest%max(1, min(16, (first.High-first.Low)&mask(r.width)))
	}
	return bits
}

func isInRanges(bits uint64, ranges []ir.Range) bool {
	return slices.ContainsFunc(ranges, func(r ir.Range) bool { return r.Contains(bits) })
}

func (p *palette) drawInteger(random uint64) uint64 {
	rest := hash(random)
	switch percent := random % 100; {
	case percent < 12:
		return 1
	case percent < 45 || percent < 75 && p.integers == nil:
		return 2 + rest%8
	case percent < 75:
		nearby := []uint64{0, 0, 0, 0, 1, math.MaxUint64}
		return p.integers[rest%uint64(len(p.integers))] + nearby[rest>>32%6]
	case percent < 87:
		return rest % 256
	case percent < 91:
		return -(1 + rest%3)
	case percent < 94:
		return 1<<(rest%64) - rest>>63
	}
	return rest >> (random >> 32 % 3 * 24)
}

func (p *palette) drawFloat(percent, random uint64) float64 {
	switch {
	case percent < 8:
		return 0
	case percent < 20 && p.floats != nil:
		return p.floats[random%uint64(len(p.floats))]
	case percent < 80:
		// Sums and products of these are exact.
		return (float64(random%64) - 20) / 4
	case percent < 96:
		return math.Ldexp(float64(int32(random)), int(random>>32%60)-50)
	}
	return []float64{math.NaN(), math.Inf(1), math.Inf(-1), math.Copysign(0, -1)}[random%4]
}
