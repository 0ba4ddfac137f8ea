package table

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"

	"github.com/attune/attune/internal/textfile"
)

// The limits are on the text, once it is unpacked. JSON spends some twenty times as much on a row.
const (
	maxCSVBytes  = 64 << 20
	maxJSONBytes = 1 << 30
)

// read returns nil for a T1 file.
func (s settings) read(path string) (*measurements, error) {
	isJSON, err := holdsJSONObject(path)
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, fmt.Errorf("%w; paths are relative to the problem file", pathErr.Err)
	}
	if err != nil {
		return nil, err
	}
	if !isJSON {
		return s.readCSV(path)
	}
	if err := s.checkForJSON(); err != nil {
		return nil, err
	}
	d, err := readDocument(path, false)
	if err != nil || d.format == t1Format {
		return nil, err
	}
	return d.measurements, nil
}

func (s settings) readCSV(path string) (*measurements, error) {
	if err := s.checkForCSV(); err != nil {
		return nil, err
	}
	file, err := textfile.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	var text strings.Builder
	if _, err := io.Copy(&text, io.LimitReader(file, maxCSVBytes+1)); err != nil {
		return nil, err
	}
	if text.Len() > maxCSVBytes {
		return nil, errors.New("is larger than the limit of 64 MiB for a table, unpacked")
	}
	return s.parse(text.String())
}

// holdsJSONObject reports whether a file begins with a brace, as no CSV header and no problem file does.
func holdsJSONObject(path string) (bool, error) {
	file, err := textfile.Open(path)
	if err != nil {
		return false, err
	}
	defer file.Close()
	head, _ := bufio.NewReader(file).Peek(1024) // An error comes again when the file is read.
	return bytes.HasPrefix(bytes.TrimSpace(head), []byte("{")), nil
}
