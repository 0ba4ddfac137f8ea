package space

import (
	"fmt"
	"slices"
	"strings"
)

// HasManyParams reports whether the space is taken for one of switches, such as a compiler's flags.
func (s *Space) HasManyParams() bool { return len(s.Params) >= 48 }

// A PartKind is one whose parts may each have switches of their own, in the place of a sequence. The name of such a
// part is that of its kind, a space, and its own. A trial gives a cost for each, so they can be searched side by side.
type PartKind struct {
	Name string
	// Switches are in the order in which to try them. If there are none, a part's switches override parameters.
	Switches []string
}

// Part returns the name of one.
func (k PartKind) Part(name string) string { return k.Name + " " + name }

// Has reports whether a part is of the kind.
func (k PartKind) Has(part string) bool { return strings.HasPrefix(part, k.Part("")) }

// Override returns the switch that gives a parameter another value within a part.
func (PartKind) Override(param string, value Value) string { return param + "=" + value.String() }

// Overridden returns the parameter and the value of such a switch.
func (PartKind) Overridden(name string) (param, value string) {
	i := strings.LastIndex(name, "=")
	return name[:max(0, i)], name[i+1:]
}

// HasSwitch reports whether a part may have one.
func (s *Space) HasSwitch(part, name string) bool {
	i := slices.IndexFunc(s.PartKinds, func(k PartKind) bool { return k.Has(part) })
	if i < 0 {
		return false
	}
	if switches := s.PartKinds[i].Switches; len(switches) > 0 {
		return slices.Contains(switches, name)
	}
	param, value := s.PartKinds[i].Overridden(name)
	k := s.ParamIndex(param)
	return k >= 0 && slices.ContainsFunc(s.Params[k].listed(), func(v Value) bool { return v.String() == value })
}

func (p Param) listed() (values []Value) {
	for i := range min(p.Len(), maxCommon) {
		values = append(values, p.At(i))
	}
	return values
}

func (s *Space) checkSwitches(part string, switches []string) error {
	for _, name := range switches {
		if !s.HasSwitch(part, name) {
			return fmt.Errorf("part %s has no switch %q", part, name)
		}
	}
	return nil
}
