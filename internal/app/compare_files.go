package app

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/attune/attune/core/usage"
	"github.com/attune/attune/internal/outfile"
	"github.com/attune/attune/internal/ranking"
	"github.com/attune/attune/internal/report/comparison"
	"github.com/attune/attune/internal/report/figure"
)

// ComparisonFiles says where the reports of a comparison go. Each may be empty.
type ComparisonFiles struct {
	// HTML is the page, CSV has every trial, and Out is a folder for the figures and tables.
	HTML, CSV, Out string
}

// check refuses a place that cannot be written, or that holds a file of the user's.
func (f ComparisonFiles) check(problems []string) error {
	if f.HTML != "" && filepath.Clean(f.HTML) == filepath.Clean(f.CSV) {
		return usage.Errorf("--html and --csv both name %s; give each its own file", f.HTML)
	}
	if err := outfile.CheckOutput("--html", f.HTML, comparison.IsReport); err != nil {
		return err
	}
	if err := outfile.CheckOutput("--csv", f.CSV, comparison.IsReport); err != nil {
		return err
	}
	if f.Out == "" {
		return nil
	}
	if err := outfile.CheckFolder("--out", f.Out); err != nil {
		return err
	}
	for _, file := range comparison.Files(problems) {
		path := filepath.Join(f.Out, file.Name)
		if path == filepath.Clean(f.CSV) {
			return usage.Errorf("--out writes %s itself; give --csv another name", path)
		}
		if _, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err := outfile.CheckOutput("--out", path, comparison.IsReport); err != nil {
			return err
		}
	}
	return nil
}

func (f ComparisonFiles) write(console Console, r *ranking.Report) error {
	htmlErr := console.writeFile(f.HTML, func(out io.Writer) error { return comparison.WriteHTML(out, r) })
	csvErr := console.writeFile(f.CSV, func(out io.Writer) error { return comparison.WriteCSV(out, r) })
	return errors.Join(htmlErr, csvErr, f.writeFolder(console, r))
}

func (f ComparisonFiles) writeFolder(console Console, r *ranking.Report) error {
	if f.Out == "" {
		return nil
	}
	// An interrupted comparison has fewer problems, and so other files, than were checked for.
	if err := (ComparisonFiles{Out: f.Out}).check(problemNames(r.Study)); err != nil {
		return err
	}
	if err := os.MkdirAll(f.Out, 0o777); err != nil {
		return err
	}
	for _, name := range comparison.FilesAboutSeveral {
		// An earlier comparison's would be taken for this one's.
		if path := filepath.Join(f.Out, name); outfile.CheckOutput("--out", path, comparison.IsReport) == nil {
			_ = os.Remove(path) // There may be none.
		}
	}
	for _, file := range comparison.Files(problemNames(r.Study)) {
		path := filepath.Join(f.Out, file.Name)
		err := writeWhole(path, func(out io.Writer) error { return file.Write(out, r) })
		if errors.Is(err, figure.ErrEmpty) {
			err = os.RemoveAll(path) // An earlier comparison's would be taken for this one's.
		}
		if err != nil {
			return err
		}
	}
	console.say("Wrote the figures, the tables and report.html to %s.", f.Out)
	return nil
}

func problemNames(study *ranking.Study) []string {
	var names []string
	for _, p := range study.Problems {
		names = append(names, p.Name)
	}
	return names
}

func printComparison(console Console, r *ranking.Report, asJSON bool) error {
	if asJSON {
		return comparison.WriteJSON(console.Out, r)
	}
	return comparison.WriteText(console.Out, r)
}
