package space

import (
	"encoding/json"
	"math"
	"strconv"
)

// A Value is a parameter's value: a name or, if Name is empty, an integer.
type Value struct {
	Int  int64
	Name string
}

// NoText is the empty name, as for a flag that is left out.
var NoText = Value{Int: math.MinInt64}

// NumberValue returns an integer for a whole number, and the name that spells any other.
func NumberValue(x float64) Value {
	if x == math.Trunc(x) && math.Abs(x) <= maxInteger {
		return Value{Int: int64(x)}
	}
	return Value{Name: strconv.FormatFloat(x, 'g', -1, 64)}
}

func (v Value) isName() bool { return v.Name != "" || v == NoText }

// String returns the name or the number.
func (v Value) String() string {
	if v.isName() {
		return v.Name
	}
	return strconv.FormatInt(v.Int, 10)
}

// Number returns the integer, or the number that the name spells, such as
// "0.5", or else NaN.
func (v Value) Number() float64 {
	if !v.isName() {
		return float64(v.Int)
	}
	x, err := strconv.ParseFloat(v.Name, 64)
	if err != nil || math.IsInf(x, 0) {
		return math.NaN()
	}
	return x
}

// DescribeSetting says how a value is written in a problem file.
func (Value) DescribeSetting() string { return "a whole number or text in quotes" }

// MarshalJSON writes a string or a number.
func (v Value) MarshalJSON() ([]byte, error) {
	if v.isName() {
		return json.Marshal(v.Name)
	}
	return json.Marshal(v.Int)
}

// UnmarshalJSON reads a string or a whole number.
func (v *Value) UnmarshalJSON(data []byte) error {
	*v = Value{}
	if string(data) == `""` {
		*v = NoText
		return nil
	}
	if data[0] == '"' {
		return json.Unmarshal(data, &v.Name)
	}
	return json.Unmarshal(data, &v.Int)
}
