package settings

import (
	"encoding/json"
	"reflect"
)

// An Option is a key that a strategy or an evaluator takes.
type Option struct {
	Name    string          `json:"name"`
	Default json.RawMessage `json:"default"`
	Doc     string          `json:"doc"`
}

// Options lists the fields that [Table.Decode] would fill in a struct, with their values and their doc tags.
func Options(of any) []Option {
	options := []Option{}
	value := reflect.Indirect(reflect.ValueOf(of))
	if value.Kind() != reflect.Struct {
		return options
	}
	for declared, field := range value.Fields() {
		if name := declared.Tag.Get("json"); name != "" {
			text, _ := json.Marshal(field.Interface()) // What JSON cannot hold has no default to show.
			options = append(options, Option{name, text, declared.Tag.Get("doc")})
		}
	}
	return options
}

// Configure decodes options into the struct that a strategy points to, and then calls
// its method Validate() error, if it has one. A strategy of another type takes no options.
func Configure(strategy any, options Table) error {
	var into any = &struct{}{}
	value := reflect.ValueOf(strategy)
	if value.Kind() == reflect.Pointer && value.Elem().Kind() == reflect.Struct {
		into = strategy
	}
	if err := options.Decode("", into); err != nil {
		return err
	}
	if validator, ok := strategy.(interface{ Validate() error }); ok {
		return validator.Validate()
	}
	return nil
}
