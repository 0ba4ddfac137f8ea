package table

import (
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const maxBytes = 64 << 20

func readText(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", fmt.Errorf("%w; paths are relative to the problem file", errors.Unwrap(err))
	}
	defer file.Close()
	var in io.Reader = file
	if strings.EqualFold(filepath.Ext(path), ".gz") {
		in, err = gzip.NewReader(file)
		if err != nil {
			return "", err
		}
	}
	var text strings.Builder
	in = transform.NewReader(in, unicode.BOMOverride(unicode.UTF8.NewDecoder()))
	_, err = io.Copy(&text, io.LimitReader(in, maxBytes+1))
	if text.Len() > maxBytes {
		return "", errors.New("is larger than the limit of 64 MiB for a table, unpacked")
	}
	return text.String(), err
}
