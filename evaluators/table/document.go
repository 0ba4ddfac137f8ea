package table

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/zeebo/xxh3"
	"golang.org/x/text/transform"

	"github.com/attune/attune/core"
	"github.com/attune/attune/core/space"
	"github.com/attune/attune/internal/textfile"
)

// The formats in JSON, as people call them.
const (
	cacheFormat = "a Kernel Tuner cache"
	t4Format    = "T4 results"
	t1Format    = "a T1 problem"
)

// errEnough ends the reading of a preview.
var errEnough = errors.New("the objective and the metrics are known")

// A document is a JSON file of one of the field's formats. It is read one configuration
// at a time, since it may have hundreds of megabytes.
type document struct {
	*measurements
	decoder *json.Decoder
	// isPreview says that reading may end once the objective and the metrics are known.
	isPreview bool

	format     string
	objectives []string
	// directions says "minimize" or "maximize" of a metric, where the file does.
	directions map[string]string
	timeUnit   string
	// configurations counts those so far, and invalid those of them that break a constraint.
	configurations, invalid int
	// refitted counts the configurations whose repeats had another mean than their value.
	refitted  int
	anyWorked bool
	// endsEarly marks a cache that Kernel Tuner never closed.
	endsEarly bool
	// wasCacheSkipped says that a cache's configurations came before the names of its parameters.
	wasCacheSkipped bool
}

func readDocument(path string, isPreview bool) (*document, error) {
	d := &document{measurements: &measurements{}, isPreview: isPreview}
	err := d.readFile(path)
	if err == nil && d.wasCacheSkipped && d.columns != nil {
		d = &document{measurements: &measurements{columns: d.columns}, isPreview: isPreview}
		err = d.readFile(path)
	}
	if errors.Is(err, errEnough) {
		return d, nil
	}
	if err != nil {
		return nil, err
	}
	return d, d.finish()
}

func (d *document) readFile(path string) error {
	file, err := textfile.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	source := &limitedSource{in: file}
	hash := xxh3.New()
	d.decoder = json.NewDecoder(io.TeeReader(transform.NewReader(source, &pythonJSON{}), hash))
	err = d.eachKey(d.readField)
	sum := hash.Sum128().Bytes()
	d.fingerprint = core.HashOf(sum[:])

	isCutShort := errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)
	_, isSyntaxError := errors.AsType[*json.SyntaxError](err)
	switch {
	case source.err != nil:
		return source.err
	case isCutShort && d.format == cacheFormat:
		d.endsEarly = true
		return nil
	case isCutShort:
		return fmt.Errorf("ends in the middle of its JSON, after %d configurations; copy it again", d.configurations)
	case isSyntaxError:
		return fmt.Errorf("is no valid JSON after %d configurations: %w; mend it there", d.configurations, err)
	}
	return err
}

// A limitedSource keeps the errors of reading apart from those of the JSON. Unpacking a
// file that is cut short gives the same one as a cache that was never closed.
type limitedSource struct {
	in    io.Reader
	bytes int
	err   error
}

func (s *limitedSource) Read(into []byte) (int, error) {
	n, err := s.in.Read(into)
	s.bytes += n
	switch {
	case s.bytes > maxJSONBytes:
		s.err = errors.New("is larger than the limit of 1 GiB for JSON, unpacked")
	case err != nil && !errors.Is(err, io.EOF):
		s.err = fmt.Errorf("cannot be read to its end (%w); copy it again", err)
	default:
		return n, err
	}
	return n, s.err
}

// readField reads the value of one of the document's own keys.
func (d *document) readField(key string) error {
	var err error
	switch strings.ToLower(key) {
	case "cache":
		d.format = cacheFormat
		return d.eachKey(func(string) error { return d.readCacheEntry() })
	case "results":
		d.format = t4Format
		return d.eachElement(d.readT4Result)
	case "tune_params_keys":
		var names []string
		err = d.decoder.Decode(&names)
		d.setParams(names)
	case "objective":
		err = d.readCacheObjective()
	case "metadata":
		err = d.readT4Metadata()
	case "configurationspace":
		d.format = t1Format
		return errEnough
	default:
		err = d.decoder.Decode(&json.RawMessage{})
	}
	if err != nil {
		return fmt.Errorf("%s: %w", key, err)
	}
	return nil
}

// eachKey reads an object. readValue must read the value of the key that it is given.
func (d *document) eachKey(readValue func(key string) error) error {
	return eachKey(d.decoder, readValue)
}

func eachKey(decoder *json.Decoder, readValue func(key string) error) error {
	return eachMember(decoder, '{', func() error {
		key, err := decoder.Token()
		if err != nil {
			return err
		}
		return readValue(fmt.Sprint(key))
	})
}

// eachElement reads a list. readElement must read one element.
func (d *document) eachElement(readElement func() error) error {
	return eachMember(d.decoder, '[', readElement)
}

func eachMember(decoder *json.Decoder, opening json.Delim, readMember func() error) error {
	first, err := decoder.Token()
	if err != nil {
		return err
	}
	if first != opening {
		return fmt.Errorf("has %.40q where %v must be", fmt.Sprint(first), opening)
	}
	for decoder.More() {
		if err := readMember(); err != nil {
			return err
		}
	}
	_, err = decoder.Token()
	return err
}

// setParams does nothing if they are known.
func (d *document) setParams(names []string) {
	if d.columns != nil {
		return
	}
	for _, name := range names {
		d.columns = append(d.columns, &column{Param: core.Param{Name: name}})
	}
}

// addConfiguration takes the values of the parameters, which may be among other fields, and their result.
func (d *document) addConfiguration(fields map[string]json.RawMessage, r result) error {
	d.configurations++
	if r.outcome == invalid {
		d.invalid++
		return nil
	}
	at := make([]int32, len(d.columns))
	for k, c := range d.columns {
		text, ok := fields[c.Name]
		if !ok {
			return fmt.Errorf("configuration %d has no value for the parameter %s; give it one", d.configurations, c.Name)
		}
		at[k] = c.add(paramValue(text))
	}
	if r.fitRepeats() {
		d.refitted++
	}
	d.rows.params = len(at)
	d.add(d.configurations, at, r)
	d.anyWorked = d.anyWorked || r.outcome == worked
	if d.isPreview && d.anyWorked && d.objectives != nil {
		return errEnough
	}
	return nil
}

// paramValue gives a number its usual form, and keeps anything else as a name.
func paramValue(text json.RawMessage) core.Value {
	name := string(text)
	if text[0] == '"' {
		_ = json.Unmarshal(text, &name) // The decoder has checked it.
	}
	if x, ok := number([]byte(name)); ok {
		return space.NumberValue(x)
	}
	if name == "" {
		return space.NoText
	}
	return core.Value{Name: name}
}

// number returns false for a value of another type.
func number(text json.RawMessage) (float64, bool) {
	if len(text) == 0 || text[0] != '-' && (text[0] < '0' || text[0] > '9') || !json.Valid(text) {
		return 0, false
	}
	x, err := strconv.ParseFloat(string(text), 64)
	return x, err == nil
}

// numbers returns those in a list, or nil for a value of another type.
func numbers(text json.RawMessage) []float64 {
	inner, isList := strings.CutPrefix(string(text), "[")
	if !isList {
		return nil
	}
	all := make([]float64, 0, strings.Count(inner, ",")+1)
	for element := range strings.SplitSeq(strings.TrimSuffix(inner, "]"), ",") {
		element = strings.TrimSpace(element)
		x, err := strconv.ParseFloat(element, 64)
		if err == nil {
			all = append(all, x)
		} else if element != "null" {
			return nil
		}
	}
	return all
}

func (d *document) addObjectives(names []string) {
	for _, name := range names {
		if name != "" && !slices.Contains(d.objectives, name) {
			d.objectives = append(d.objectives, name)
		}
	}
}

// finish checks a document that has been read to its end, and turns its times into seconds.
func (d *document) finish() error {
	switch {
	case d.format == "":
		return errors.New(`is JSON, but has neither the "cache" of Kernel Tuner, ` +
			`the "results" of T4 nor the "ConfigurationSpace" of T1`)
	case d.wasCacheSkipped && d.columns == nil:
		return errors.New(`names no parameters; a Kernel Tuner cache lists them in "tune_params_keys"`)
	case d.rows.len() == 0:
		return errors.New("has no valid configuration")
	case len(d.columns) == 0:
		return errors.New("has no parameter in its configurations")
	}
	scale := secondsPerUnit["ms"]
	if d.timeUnit != "" {
		scale = secondsPerUnit[strings.ToLower(d.timeUnit)]
	}
	if scale == 0 {
		return fmt.Errorf("has the timeunit %q; it must be seconds, milliseconds, microseconds or nanoseconds", d.timeUnit)
	}
	for row := range d.runSeconds {
		d.buildSeconds[row] *= scale
		d.runSeconds[row] *= scale
	}
	d.summary = fmt.Sprintf("%s of %d configurations", d.format, d.rows.len())
	if d.invalid > 0 {
		d.summary += fmt.Sprintf(", without %d invalid ones", d.invalid)
	}
	if d.refitted > 0 {
		d.summary += fmt.Sprintf(", with the repeats of %d scaled to their reported value", d.refitted)
	}
	if d.endsEarly {
		d.summary += ", from a run that did not finish"
	}
	return nil
}
