// Package problem reads problem files, and finds the line of a mistake in one.
package problem

import (
	"encoding/json"
	"errors"
	"io"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/attune/attune/core/eval"
	"github.com/attune/attune/core/settings"
	"github.com/attune/attune/core/usage"
)

const (
	maxFileSize = 1 << 20
	// maxExcerpt is the most of a file that a message about its syntax shows.
	maxExcerpt = 800
)

// A Problem is what a problem file says.
type Problem struct {
	// Use names the evaluator.
	Use       string
	Setup     eval.Setup
	Objective eval.Objective
	// Instances is nil unless the problem lists some.
	Instances *eval.Instances
	// Options holds the options of strategies, by the strategy's name.
	Options map[string]settings.Table
	// Document has all tables, as the file has them.
	Document map[string]any

	path string
	// lines holds the line of each dotted key, in lower case.
	lines map[string]int
}

// Read reads a problem file. A mistake in it is a [*usage.Error] with its line.
func Read(path string) (*Problem, error) {
	text, err := readText(path)
	if err != nil {
		return nil, usage.Errorf("cannot read the problem file: %v", err)
	}
	return Parse(path, text)
}

func readText(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	decoded := transform.NewReader(file, unicode.BOMOverride(transform.Nop))
	return io.ReadAll(io.LimitReader(decoded, maxFileSize+1))
}

// Parse is like [Read], for a file's text. With an empty path, the problem's own paths
// are relative to the current folder.
func Parse(path string, text []byte) (*Problem, error) {
	if len(text) > maxFileSize {
		return nil, &usage.Error{Path: path, Message: "is larger than the limit of 1 MiB for a problem file"}
	}
	var document map[string]any
	if err := toml.Unmarshal(text, &document); err != nil {
		return nil, syntaxError(path, err)
	}
	p := &Problem{Document: document, path: path, lines: keyLines(text)}
	if err := p.decode(document); err != nil {
		return nil, p.Locate(err)
	}
	return p, nil
}

func syntaxError(path string, err error) error {
	located := &usage.Error{Path: path, Message: "not valid TOML: " + strings.TrimPrefix(err.Error(), "toml: ")}
	if decodeErr, ok := errors.AsType[*toml.DecodeError](err); ok {
		located.Line, _ = decodeErr.Position()
		if excerpt := decodeErr.String(); len(excerpt) < maxExcerpt {
			located.Message += "\n" + excerpt
		}
	}
	return located
}

func (p *Problem) decode(document map[string]any) error {
	top := settings.Table{}
	for _, key := range slices.Sorted(maps.Keys(document)) {
		part := document[key]
		if strings.EqualFold(key, "param") {
			part = keepRealsApart(part)
		}
		value, err := json.Marshal(part)
		if err != nil {
			return usage.KeyErrorf(key, "holds a value that no setting takes, such as nan or inf")
		}
		top[key] = value
	}
	var tables struct {
		Evaluator settings.Table            `json:"evaluator"`
		Objective settings.Table            `json:"objective"`
		Strategy  map[string]settings.Table `json:"strategy"`
		Space     settings.Table            `json:"space"`
		Param     []settings.Table          `json:"param"`
		Target    []settings.Table          `json:"target"`
		Instances settings.Table            `json:"instances"`
	}
	if err := top.Decode("", &tables); err != nil {
		return err
	}
	p.Options = tables.Strategy
	if err := p.decodeEvaluator(tables.Evaluator); err != nil {
		return err
	}
	if err := p.decodeTargets(tables.Target); err != nil {
		return err
	}
	if err := p.decodeSpace(tables.Space, tables.Param); err != nil {
		return err
	}
	if err := p.decodeInstances(tables.Instances); err != nil {
		return err
	}
	return p.decodeObjective(tables.Objective)
}
