// Package codec reads and writes the CBOR that stores hold.
package codec

import (
	"math"

	"github.com/fxamacker/cbor/v2"
)

// A file's name or a program's output can be any bytes, and a point can be long.
// DecMode does not fail with fixed options.
var decoder, _ = cbor.DecOptions{
	UTF8:             cbor.UTF8DecodeInvalid,
	MaxArrayElements: math.MaxInt32,
	MaxMapPairs:      math.MaxInt32,
}.DecMode()

// Marshal encodes a value.
func Marshal(value any) ([]byte, error) { return cbor.Marshal(value) }

// Unmarshal decodes data that holds one value.
func Unmarshal(data []byte, into any) error { return decoder.Unmarshal(data, into) }

// UnmarshalFirst decodes the first of several values, and returns the data after it.
func UnmarshalFirst(data []byte, into any) (rest []byte, err error) {
	return decoder.UnmarshalFirst(data, into)
}
