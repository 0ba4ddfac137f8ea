package survey

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// StackUsage is the lines of the file that -fstack-usage writes.
type StackUsage []Frame

// A Frame is one of those lines.
type Frame struct {
	// Place is the file, with the line if that is known.
	Place, Function string
	Bytes           int64
	// Kind is "static", or "dynamic" if the frame also holds arrays of varying length.
	Kind string
}

var usageLine = regexp.MustCompile(`(?m)^(.*):([^:\t]+)\t(\d{1,18})\t(\w+)$`)

// ParseStackUsage reads such a file.
func ParseStackUsage(text string) (usage StackUsage) {
	for _, found := range usageLine.FindAllStringSubmatch(text, -1) {
		bytes, _ := strconv.ParseInt(found[3], 10, 64) // The pattern admits only what fits.
		usage = append(usage, Frame{found[1], found[2], bytes, found[4]})
	}
	return usage
}

func (u StackUsage) frames() map[string]int64 {
	frames := map[string]int64{}
	for _, frame := range u {
		frames[frame.Function] = frame.Bytes
	}
	return frames
}

// Text returns the file. IR does not tell where a function is defined, so each takes its
// place from the compiler's own file, or else is given the source alone.
func (u StackUsage) Text(compilers StackUsage, source string) string {
	places := map[string]string{}
	for _, frame := range compilers {
		places[frame.Function] = frame.Place
	}
	var text strings.Builder
	for _, frame := range u {
		place, known := places[frame.Function]
		if !known {
			place = source
		}
		fmt.Fprintf(&text, "%s:%s\t%d\t%s\n", place, frame.Function, frame.Bytes, frame.Kind)
	}
	return text.String()
}
