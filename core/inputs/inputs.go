// Package inputs records what a run's measurements depended on, and tells later whether that is
// unchanged. A [Log] is told of each file that the measurements touch. It gives a [Record],
// which a store keeps, and which a [Checker] compares with the files as they are now.
package inputs

import (
	"maps"
	"reflect"
)

// A role says what a run did with a path.
type role int

const (
	// roleRead is that of a path that the run looked at, and left as it was.
	roleRead role = iota
	// roleEdited is that of a file whose contents the run both changed and relied on, such as a
	// source that it edits in place, or data that it makes once. It must stay as the run left it.
	roleEdited
	// roleWritten is that of a path that the run wrote without reading what was there.
	roleWritten
	// roleRewritten is that of a file that the run writes and reads again and again, such as
	// a program that each trial builds in place.
	roleRewritten
)

// An input is what is known of one path. Stores hold it, so its keys must never change.
type input struct {
	Role role `cbor:"1,keyasint,omitempty"`
	// State is as stateOf gives it. It means nothing for a path that is written, or that is
	// rewritten and not Settled.
	State string `cbor:"2,keyasint,omitempty"`
	// Opened says that the contents were read, and not only the attributes.
	Opened bool `cbor:"3,keyasint,omitempty"`
	// Listed says that the path is a folder whose entries were read. Names then has them.
	Listed bool     `cbor:"4,keyasint,omitempty"`
	Names  []string `cbor:"5,keyasint,omitempty"`
	// Preexisting says that the run wrote to a file which it had found, and did not begin it anew.
	Preexisting bool `cbor:"6,keyasint,omitempty"`
	// Carried says that a trial read contents which it had not written itself. CMake's cache
	// is such a file, and a program that each trial links anew is not.
	Carried bool `cbor:"7,keyasint,omitempty"`
	// Settled says that State is how the last run left a rewritten file.
	Settled bool `cbor:"8,keyasint,omitempty"`
}

// equal leaves out Names, which never change once the folder is listed.
func (in input) equal(other input) bool {
	in.Names = nil
	other.Names = nil
	return reflect.DeepEqual(in, other)
}

// A Record is what some measurements depended on. The zero Record is empty.
type Record struct {
	// Paths leads through no link. A path within the problem's folder is relative to it.
	Paths map[string]input `cbor:"1,keyasint,omitempty"`
	// Unknown, if set, says why the measurements may have depended on more.
	Unknown string `cbor:"2,keyasint,omitempty"`
	// Unsteady, if set, is a path that something else changed between two measurements.
	Unsteady string `cbor:"3,keyasint,omitempty"`
}

// IsEmpty reports whether the record says nothing.
func (r *Record) IsEmpty() bool {
	return len(r.Paths) == 0 && r.Unknown == "" && r.Unsteady == ""
}

// Add brings a record up to date with a later one.
func (r *Record) Add(later Record) {
	if r.Paths == nil {
		r.Paths = map[string]input{}
	}
	maps.Copy(r.Paths, later.Paths)
	if later.Unknown != "" {
		r.Unknown = later.Unknown
	}
	if later.Unsteady != "" {
		r.Unsteady = later.Unsteady
	}
}
