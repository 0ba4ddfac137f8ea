package table

import (
	"hash/maphash"
	"slices"
	"strings"

	"github.com/attune/attune/core"
)

// rows holds the parameters of a table's rows in a few flat slices. There may be millions, and slices and
// a map entry for each would take many times the room of the file.
type rows struct {
	params int
	// lines has each row's line in a CSV file, or its number in a JSON file.
	lines []int32
	// indices has, row after row, the place of each parameter among its column's values.
	indices   []int32
	byIndices index
}

func (r *rows) len() int { return len(r.lines) }

func (r *rows) at(row int) []int32 { return r.indices[row*r.params:][:r.params] }

func (r *rows) hash(row int) uint64 { return hashIndices(r.at(row)) }

func hashIndices(at []int32) uint64 {
	var hash uint64
	for _, i := range at {
		hash = maphash.Comparable(seed, hash^uint64(i))
	}
	return hash
}

// find returns the number of the row that has these indices.
func (r *rows) find(at []int32) (int, bool) {
	return r.byIndices.find(hashIndices(at), func(row int) bool { return slices.Equal(r.at(row), at) })
}

// add takes a row whose indices no other has.
func (r *rows) add(line int, at []int32) {
	r.lines = append(r.lines, int32(line))
	r.indices = append(r.indices, at...)
	r.byIndices.add(r.len()-1, r.hash)
}

// A column is a parameter, with its values as they first appear.
type column struct {
	core.Param
	cell    int
	byValue index
}

func (c *column) hash(i int) uint64 { return maphash.Comparable(seed, c.Values[i]) }

// find returns a value's place among the column's.
func (c *column) find(value core.Value) (int32, bool) {
	i, ok := c.byValue.find(maphash.Comparable(seed, value), func(i int) bool { return c.Values[i] == value })
	return int32(i), ok
}

// add returns a value's place, and gives it one if it is new.
func (c *column) add(value core.Value) int32 {
	if i, known := c.find(value); known {
		return i
	}
	// The name is a part of its whole line, which is not to be kept.
	value.Name = strings.Clone(value.Name)
	last := len(c.Values)
	c.Values = append(c.Values, value)
	c.byValue.add(last, c.hash)
	return int32(last)
}
