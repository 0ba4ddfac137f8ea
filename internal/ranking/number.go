package ranking

import (
	"encoding/json"
	"math"
)

// A Number is missing if it is not finite.
type Number float64

// Missing is a Number that is.
var Missing = Number(math.NaN())

// IsMissing reports whether it is.
func (n Number) IsMissing() bool { return !isFinite(float64(n)) }

// MarshalJSON writes null for a number that is missing.
func (n Number) MarshalJSON() ([]byte, error) {
	if n.IsMissing() {
		return []byte("null"), nil
	}
	return json.Marshal(float64(n))
}

// An Interval is a 95% confidence interval, the lower end first.
type Interval [2]Number

func intervalOf(ends [2]float64) Interval { return Interval{Number(ends[0]), Number(ends[1])} }
