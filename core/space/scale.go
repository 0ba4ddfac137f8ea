package space

import (
	"math"
	"slices"
	"strconv"
)

// A Real is the numbers from Min to Max, both included. A point may have any of them.
// Those with an index, which are what strategies draw, divide the range into a billion steps of its scale.
type Real struct{ Min, Max float64 }

const realSteps = 1_000_000_000

// finestStep is the shortest move of a real parameter, as a share of its scale.
const finestStep = 1.0 / 1024

// Place returns where an index lies on the parameter's scale, from 0 to 1.
func (p Param) Place(i int) float64 {
	if !p.isLogRange() {
		return (float64(i) + 0.5) / float64(p.Len())
	}
	low, high := p.logEnds()
	return (math.Log(p.At(i).Number()) - low) / (high - low)
}

// IndexAt returns the index at a place of the scale. A place beyond it gives the nearest end.
func (p Param) IndexAt(place float64) int {
	place = min(max(place, 0), 1)
	i := place * float64(p.Len())
	if p.isLogRange() {
		low, high := p.logEnds()
		i = math.Round((math.Exp(low+place*(high-low)) - float64(p.Range.Min)) / float64(p.Range.step()))
	}
	return min(max(int(i), 0), p.Len()-1)
}

// isLogRange says that the indices are not evenly spread over the scale.
func (p Param) isLogRange() bool { return p.Log && p.Range != nil }

// logEnds leaves room beyond both ends, so that they are drawn as often as their neighbours.
func (p Param) logEnds() (low, high float64) {
	first := float64(p.Range.Min)
	half := float64(p.Range.step()) / 2
	return math.Log(max(first-half, first/2)), math.Log(p.At(p.Len()-1).Number() + half)
}

// scaleSteps returns the indices that are a half, a quarter and so on of the scale away,
// and for integers the next ones.
func (p Param) scaleSteps(i int) (steps []int) {
	if p.Range != nil {
		steps = append(steps, max(i-1, 0), min(i+1, p.Len()-1))
	}
	for distance := finestStep; distance < 1; distance *= 2 {
		steps = append(steps, p.IndexAt(p.Place(i)-distance), p.IndexAt(p.Place(i)+distance))
	}
	slices.Sort(steps)
	return slices.DeleteFunc(slices.Compact(steps), func(j int) bool { return j == i })
}

// realAt returns the number with the fewest digits that has an index.
// So a number that people type has an index of its own.
func (p Param) realAt(i int) float64 {
	switch i {
	case 0:
		return p.Real.Min
	case realSteps:
		return p.Real.Max
	}
	low := p.realAtStep(float64(i) - 0.5)
	middle := p.realAtStep(float64(i))
	high := p.realAtStep(float64(i) + 0.5)
	if low <= 0 && 0 <= high {
		return 0
	}
	// With so many decimals at most one number lies between the two, and with one more at least one.
	decimals := math.Floor(math.Log10(math.Abs(middle))) - math.Ceil(math.Log10(high-low))
	for digits := int(min(max(decimals, 0), 17)); digits < 17; digits++ {
		rounded, _ := strconv.ParseFloat(strconv.FormatFloat(middle, 'e', digits, 64), 64) // It reads what it wrote.
		if p.realIndex(rounded) == i {
			return rounded
		}
	}
	return min(max(middle, p.Real.Min), p.Real.Max)
}

func (p Param) realAtStep(step float64) float64 {
	share := step / realSteps
	if p.Log {
		return math.Exp(math.Log(p.Real.Min)*(1-share) + math.Log(p.Real.Max)*share)
	}
	return p.Real.Min + share*(p.Real.Max-p.Real.Min)
}

func (p Param) realIndex(x float64) int {
	low, high := p.Real.Min, p.Real.Max
	if !(low <= x && x <= high) {
		return -1
	}
	if p.Log {
		low, x, high = math.Log(low), math.Log(x), math.Log(high)
	}
	return int(math.Round((x - low) / (high - low) * realSteps))
}
