package plugins

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync/atomic"

	"al.essio.dev/pkg/shellescape"
	"github.com/hashicorp/go-hclog"

	"github.com/attune/attune/internal/tail"
)

const (
	// After flood bytes, nothing more of a plugin's log is passed on.
	flood = 1 << 20
	// keptBytes and keptLines bound the end of a log.
	keptBytes, keptLines = 3000, 25
)

// output takes all that a plugin prints and logs.
type output struct {
	tail.Buffer
	title   string
	host    hclog.Logger
	outside bool
	written atomic.Int64
}

func newOutput(l *launch) *output {
	return &output{Buffer: tail.Buffer{Size: keptBytes}, title: l.title, host: l.log, outside: l.outside}
}

func (o *output) Write(p []byte) (int, error) {
	n, err := o.Buffer.Write(p)
	if total := o.written.Add(int64(n)); total > flood && total-int64(n) <= flood {
		o.host.Warn((&Fault{o.title, "floods its log, with over 1 MiB so far; only the end of it is kept from now on", o.lastWords()}).Error())
	}
	return n, err
}

// lastWords shows the log's records, which are JSON objects, as text. It leaves out
// go-plugin's own, and those of attune's evaluators, which say nothing of a crash.
func (o *output) lastWords() string {
	var lines []string
	for line := range strings.Lines(o.String()) {
		var record map[string]any
		if json.Unmarshal([]byte(line), &record) == nil && record["@message"] != nil {
			if line = fmt.Sprint(record["@message"]); line == "plugin address" || !o.outside {
				continue
			}
			for _, key := range slices.Sorted(maps.Keys(record)) {
				if !strings.HasPrefix(key, "@") {
					line += fmt.Sprintf(" %s=%v", key, record[key])
				}
			}
		}
		lines = append(lines, shellescape.StripUnsafe(strings.ReplaceAll(line, "\t", "  ")))
	}
	return strings.Join(lines[max(0, len(lines)-keptLines):], "\n")
}

// A relay passes on the plugin's log, which go-plugin sends to a named logger,
// and drops go-plugin's own: that calls every deliberate kill an error.
type relay struct {
	hclog.Logger
	output *output
}

func (r relay) Named(string) hclog.Logger { return gate{r.output.host, r.output} }

// A gate shuts once the plugin floods its log.
type gate struct {
	hclog.Logger
	output *output
}

func (g gate) Log(level hclog.Level, message string, args ...any) {
	if g.output.written.Load() <= flood {
		// go-plugin adds the plugin's own time stamp as the last pair.
		if n := len(args); n >= 2 && args[n-2] == "timestamp" {
			args = args[:n-2]
		}
		g.Logger.Log(level, message, args...)
	}
}

func (g gate) Trace(message string, args ...any) { g.Log(hclog.Trace, message, args...) }
func (g gate) Debug(message string, args ...any) { g.Log(hclog.Debug, message, args...) }
func (g gate) Info(message string, args ...any)  { g.Log(hclog.Info, message, args...) }
func (g gate) Warn(message string, args ...any)  { g.Log(hclog.Warn, message, args...) }
func (g gate) Error(message string, args ...any) { g.Log(hclog.Error, message, args...) }
