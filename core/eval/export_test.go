package eval

import "testing"

func TestExportStaysInItsFolder(t *testing.T) {
	export := Export{Files: map[string][]byte{"../escaped": nil}}
	if _, err := export.Write(t.TempDir()); err == nil {
		t.Error("a file was written outside the folder")
	}
}
