package comparison

import (
	"io"
	"os"
	"strings"
)

// IsReport reports whether a file begins as the CSV or the page does.
func IsReport(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	head, _ := io.ReadAll(io.LimitReader(file, 400))
	return strings.HasPrefix(string(head), csvHeader) || strings.Contains(string(head), "<title>attune compare</title>")
}
