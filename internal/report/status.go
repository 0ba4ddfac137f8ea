package report

import (
	"fmt"
	"io"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/attune/attune/internal/winners"
)

// WriteStatus says what has become of the winners in a file.
func WriteStatus(out io.Writer, file *winners.File, statuses []winners.Status, asJSON bool) error {
	var saved, lost int64
	applying, unsearched, untuned, stale, rechecked := 0, 0, 0, 0, 0
	for _, winner := range file.Winners {
		for _, s := range winner.Sources {
			saved += s.Saves()
		}
	}
	for i, s := range statuses {
		statuses[i].Refreshed = nil
		unsearched += len(s.Unsearched)
		lost += s.Lost
		applying += s.Applying
		if s.Untuned > 0 {
			untuned++
		} else if !s.Applies() {
			stale++
		} else if s.IsRechecked {
			rechecked++
		}
	}
	if asJSON {
		return encodeJSON(out, map[string]any{
			"format": jsonFormat, "applies": stale == 0, "saved": saved, "lost": lost, "sources": statuses,
		})
	}

	var text strings.Builder
	for _, s := range statuses {
		text.WriteString(describeStatus(s))
	}
	if stale == 0 {
		fmt.Fprintf(&text, "All winners apply, in %s. No bytes are lost.\n",
			english.Plural(len(statuses)-untuned, "source", ""))
	} else {
		fmt.Fprintf(&text, "The winners of %s still apply. Others no longer do, in %d of %s.\n",
			english.Plural(applying, "function", ""), stale, english.Plural(len(statuses)-untuned, "source", ""))
	}
	if stale > 0 && lost > 0 {
		fmt.Fprintf(&text, "About %d of the %d bytes that they saved are lost.\n", lost, saved)
	}
	if stale+untuned > 0 {
		text.WriteString("Run 'attune update' to tune what has changed.\n")
	} else if rechecked > 0 {
		text.WriteString("'attune update' would spare each build from checking the edited sources again.\n")
	} else if unsearched > 0 {
		fmt.Fprintf(&text, "A longer 'attune update' may gain more, since it has had no time for %s.\n",
			english.Plural(unsearched, "edited function", ""))
	}
	_, err := io.WriteString(out, text.String())
	return err
}

// describeStatus returns "" for a source that is just as it was tuned.
func describeStatus(s winners.Status) string {
	name := s.Path
	if !strings.HasSuffix(s.Target, s.Path) {
		name = s.Target + ", " + s.Path
	}
	if s.Untuned > 0 {
		return fmt.Sprintf("%s is new, or has grown, and has no winner yet.\n\n", name)
	}
	if s.Refusal != "" {
		return fmt.Sprintf("%s is built without its winner: %s\n\n", name, s.Refusal)
	}
	if s.Applies() && s.New == nil {
		return ""
	}
	lines := []string{fmt.Sprintf("%s: %s as tuned, %s lost", name, english.Plural(s.Applying, "function", ""),
		english.Plural(int(s.Lost), "byte", ""))}
	for i, names := range [][]string{s.Changed, s.Gone, s.New} {
		if names != nil {
			lines = append(lines, wrapList([]string{"changed", "gone", "new"}[i], names))
		}
	}
	return strings.Join(lines, "\n") + "\n\n"
}
