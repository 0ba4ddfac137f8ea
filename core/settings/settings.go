// Package settings fills Go structs from the tables of a problem file, and lists what they take.
package settings

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/attune/attune/core/usage"
)

// A Table holds the keys of one table of a problem file, with their values as JSON.
type Table map[string]json.RawMessage

// Decode fills the structs that into points to. A field takes the key that its
// json tag names, in any letter case, and keeps its value if the key is absent.
// A key that no field takes, a value of the wrong type, or a number outside the
// field's min and max tags, is a [*usage.Error] within the named table.
func (t Table) Decode(table string, into ...any) error {
	fields := map[string]field{}
	for _, target := range into {
		for declared, value := range reflect.ValueOf(target).Elem().Fields() {
			if name := declared.Tag.Get("json"); name != "" {
				fields[name] = field{value, declared.Tag}
			}
		}
	}
	seen := map[string]string{}
	for _, key := range slices.Sorted(maps.Keys(t)) {
		path := strings.TrimPrefix(table+"."+key, ".")
		name := strings.ToLower(key)
		f, ok := fields[name]
		if !ok {
			return usage.KeyErrorf(path, "unknown key%s", usage.Suggest(name, slices.Collect(maps.Keys(fields))))
		}
		if seen[name] != "" {
			return usage.KeyErrorf(path, "is also given as %q; keep one", seen[name])
		}
		if err := f.set(t[key]); err != nil {
			return usage.KeyErrorf(path, "%v", err)
		}
		seen[name] = key
	}
	return nil
}

// Split returns the keys that have one of the lower-case names, in any letter case, and the others.
func (t Table) Split(names ...string) (named, others Table) {
	named, others = Table{}, Table{}
	for key, value := range t {
		if slices.Contains(names, strings.ToLower(key)) {
			named[key] = value
		} else {
			others[key] = value
		}
	}
	return named, others
}

// A field is one that takes a key.
type field struct {
	reflect.Value
	tag reflect.StructTag
}

func (f field) set(value json.RawMessage) error {
	if err := json.Unmarshal(value, f.Addr().Interface()); err != nil {
		return fmt.Errorf("must be %s, not %s", describeType(f.Type()), value)
	}
	return f.checkRange()
}

func (f field) checkRange() error {
	number := reflect.TypeFor[float64]()
	if !f.CanConvert(number) {
		return nil
	}
	x := f.Convert(number).Float()
	low, lowErr := strconv.ParseFloat(f.tag.Get("min"), 64)
	high, highErr := strconv.ParseFloat(f.tag.Get("max"), 64)
	tooLow := lowErr == nil && x < low
	tooHigh := highErr == nil && x > high
	switch {
	case !tooLow && !tooHigh:
		return nil
	case highErr != nil:
		return fmt.Errorf("must be at least %s", f.tag.Get("min"))
	case lowErr != nil:
		return fmt.Errorf("must be at most %s", f.tag.Get("max"))
	}
	return fmt.Errorf("must be from %s to %s", f.tag.Get("min"), f.tag.Get("max"))
}

// A describer is a type that says itself how it is written.
type describer interface{ DescribeSetting() string }

// describeType says how a value of a type is written in a problem file.
func describeType(t reflect.Type) string {
	if t.Kind() == reflect.Pointer {
		return describeType(t.Elem())
	}
	if t.Implements(reflect.TypeFor[describer]()) {
		return reflect.Zero(t).Interface().(describer).DescribeSetting()
	}
	if t == reflect.TypeFor[[]Table]() {
		return "tables that each begin with their name in [[double brackets]]"
	}
	switch t.Kind() {
	case reflect.String:
		return "text in quotes"
	case reflect.Bool:
		return "true or false"
	case reflect.Int, reflect.Int64:
		return "a whole number"
	case reflect.Float64:
		return "a number"
	case reflect.Slice:
		return "a list in [brackets], each item " + describeType(t.Elem())
	case reflect.Map:
		if t.Elem().Implements(reflect.TypeFor[describer]()) || t.Elem().Kind() == reflect.Float64 {
			return "a table in {braces}, each value " + describeType(t.Elem())
		}
	}
	return "a table"
}
