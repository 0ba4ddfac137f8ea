package comparison

import (
	"math"

	"encoding/json"

	"github.com/attune/attune/internal/report/cell"
)

// A number is missing if it is not finite.
type number float64

func (n number) missing() bool { return math.IsNaN(float64(n)) || math.IsInf(float64(n), 0) }

func (n number) String() string { return cell.Number(float64(n)) }

// MarshalJSON writes null for a number that is missing.
func (n number) MarshalJSON() ([]byte, error) {
	if n.missing() {
		return []byte("null"), nil
	}
	return json.Marshal(float64(n))
}
