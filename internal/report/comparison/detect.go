package comparison

import (
	"bytes"
	"io"
	"os"
	"slices"

	"github.com/attune/attune/internal/report/figure"
)

// signature marks the files that have a place for a comment.
const signature = figure.Signature

// IsReport reports whether a file begins or ends as one of a comparison does.
func IsReport(path string) bool {
	const length = 400
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	head, _ := io.ReadAll(io.LimitReader(file, length))
	if bytes.HasPrefix(head, []byte("%PDF")) {
		_, _ = file.Seek(-length, io.SeekEnd) // A shorter file is not ours, and has been read to its end.
		tail, _ := io.ReadAll(io.LimitReader(file, length))
		return bytes.Contains(tail, []byte(signature))
	}
	isHeader := func(header string) bool { return bytes.HasPrefix(head, []byte(header)) }
	return slices.ContainsFunc([]string{trialsHeader, runsHeader, rankingHeader, pairsHeader}, isHeader) ||
		bytes.Contains(head, []byte(signature)) || bytes.Contains(head, []byte("<title>attune compare</title>"))
}
