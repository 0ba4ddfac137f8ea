// Package textfile opens the data files that users bring.
package textfile

import (
	"compress/gzip"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Open gives a file's text as UTF-8 without a byte order mark. A name that ends in .gz is unpacked.
func Open(path string) (io.ReadCloser, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	var in io.Reader = file
	if strings.EqualFold(filepath.Ext(path), ".gz") {
		in, err = gzip.NewReader(file)
		if err != nil {
			file.Close()
			return nil, fmt.Errorf("is not gzipped (%w); if it is unpacked already, take .gz off its name", err)
		}
	}
	text := transform.NewReader(in, unicode.BOMOverride(unicode.UTF8.NewDecoder()))
	return struct {
		io.Reader
		io.Closer
	}{text, file}, nil
}
