package space

import (
	"encoding/json"
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"
)

// A Value is a parameter's value: a name or, if Name is empty, an integer. A real number, a boolean
// and an order are names too, which spell them as a command would get them.
type Value struct {
	Int  int64
	Name string
	Kind Kind `cbor:",omitempty"`
}

// A Kind says what the name of a [Value] spells. The numbers are part of the store's format, and of the protocol.
type Kind uint8

// The kinds of values.
const (
	KindPlain Kind = iota // an integer, or any text
	KindReal
	KindBool
	KindOrder
)

// itemSeparator stands between the items of an order.
const itemSeparator = ","

// NoText is the empty name, as for a flag that is left out.
var NoText = Value{Int: math.MinInt64}

// NumberValue returns an integer for a whole number, and the name that spells any other.
func NumberValue(x float64) Value {
	if x == math.Trunc(x) && math.Abs(x) <= maxInteger {
		return Value{Int: int64(x)}
	}
	return Value{Name: strconv.FormatFloat(x, 'g', -1, 64)}
}

// RealValue returns a real number. It is spelt with a decimal point or an exponent, so that C takes it for one too.
func RealValue(x float64) Value {
	if x == 0 {
		x = 0 // It may have been -0.
	}
	text := strconv.FormatFloat(x, 'g', -1, 64)
	if !strings.ContainsAny(text, ".e") {
		text += ".0"
	}
	return Value{Name: text, Kind: KindReal}
}

// BoolValue returns true or false.
func BoolValue(b bool) Value { return Value{Name: strconv.FormatBool(b), Kind: KindBool} }

// OrderValue returns the value of a permutation that has its items in this order.
func OrderValue(items ...string) Value {
	return Value{Name: strings.Join(items, itemSeparator), Kind: KindOrder}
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

// Bool reports whether the value is true.
func (v Value) Bool() bool { return v.Name == "true" }

// Items returns those of an order.
func (v Value) Items() []string { return strings.Split(v.Name, itemSeparator) }

// Any returns the value as an int64, a float64, a bool, a []string or a string.
func (v Value) Any() any {
	switch {
	case v.Kind == KindReal:
		return v.Number()
	case v.Kind == KindBool:
		return v.Bool()
	case v.Kind == KindOrder:
		return v.Items()
	case v.isName():
		return v.Name
	}
	return v.Int
}

// DescribeSetting says how a value is written in a problem file.
func (Value) DescribeSetting() string { return "a number, true, false or text in quotes" }

// MarshalJSON writes what [Value.Any] returns. A real number keeps its decimal point.
func (v Value) MarshalJSON() ([]byte, error) {
	if v.Kind == KindReal {
		return []byte(v.Name), nil
	}
	return json.Marshal(v.Any())
}

// UnmarshalJSON reads what MarshalJSON writes.
func (v *Value) UnmarshalJSON(data []byte) error {
	var read any
	if err := json.Unmarshal(data, &read); err != nil {
		return err
	}
	switch read := read.(type) {
	case string:
		*v = Value{Name: read}
		if read == "" {
			*v = NoText
		}
	case bool:
		*v = BoolValue(read)
	case float64:
		*v = RealValue(read)
		if !strings.ContainsAny(string(data), ".eE") {
			*v = Value{}
			return json.Unmarshal(data, &v.Int)
		}
	default:
		return v.unmarshalOrder(data)
	}
	return nil
}

func (v *Value) unmarshalOrder(data []byte) error {
	var items []Value
	if err := json.Unmarshal(data, &items); err != nil {
		return err
	}
	if len(items) == 0 || slices.ContainsFunc(items, func(item Value) bool { return item.Kind != KindPlain }) {
		return errors.New("an order is a list of names or of whole numbers")
	}
	var names []string
	for _, item := range items {
		names = append(names, item.String())
	}
	*v = OrderValue(names...)
	return nil
}
