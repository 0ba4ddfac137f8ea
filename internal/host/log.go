package host

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync/atomic"

	"al.essio.dev/pkg/shellescape"
	"github.com/hashicorp/go-hclog"

	"github.com/attune/attune/internal/proc"
)

const (
	// After maxLogBytes, nothing more of a plugin's log is passed on.
	maxLogBytes = 1 << 20
	// tailBytes and tailLines bound the end of a log that a message shows.
	tailBytes = 3000
	tailLines = 25
)

// A pluginLog takes all that a plugin prints and logs, and keeps the end of it.
type pluginLog struct {
	title    string
	external bool
	hostLog  hclog.Logger
	end      proc.Tail
	written  atomic.Int64
}

func newPluginLog(l *launcher) *pluginLog {
	return &pluginLog{title: l.title, external: l.external, hostLog: l.log, end: proc.Tail{Size: tailBytes}}
}

func (l *pluginLog) Write(p []byte) (int, error) {
	n, err := l.end.Write(p)
	total := l.written.Add(int64(n))
	if total > maxLogBytes && total-int64(n) <= maxLogBytes {
		const cause = "floods its log, with over 1 MiB so far; only the end of it is kept from now on"
		fault := &Fault{Plugin: l.title, Cause: cause, Log: l.tail()}
		l.hostLog.Warn(fault.Error())
	}
	return n, err
}

// tail returns the last lines, fit for a message.
func (l *pluginLog) tail() string {
	var lines []string
	for line := range strings.Lines(l.end.String()) {
		if text, shown := l.readable(line); shown {
			lines = append(lines, shellescape.StripUnsafe(strings.ReplaceAll(text, "\t", "  ")))
		}
	}
	return strings.Join(lines[max(0, len(lines)-tailLines):], "\n")
}

// readable turns a record of the log, which is a JSON object, into text. It leaves out
// go-plugin's own, and those of built-in evaluators, which say nothing of a crash.
func (l *pluginLog) readable(line string) (text string, shown bool) {
	var record map[string]any
	err := json.Unmarshal([]byte(line), &record)
	if err != nil || record["@message"] == nil {
		return line, true
	}
	text = fmt.Sprint(record["@message"])
	if text == "plugin address" || !l.external {
		return "", false
	}
	for _, key := range slices.Sorted(maps.Keys(record)) {
		if !strings.HasPrefix(key, "@") {
			text += fmt.Sprintf(" %s=%v", key, record[key])
		}
	}
	return text, true
}

// A clientLogger passes on the plugin's log, which go-plugin sends to a named logger,
// and drops go-plugin's own: that calls every deliberate kill an error.
type clientLogger struct {
	hclog.Logger
	log *pluginLog
}

func (c clientLogger) Named(string) hclog.Logger { return cappedLogger{c.log.hostLog, c.log} }

// A cappedLogger passes records on until the plugin floods its log.
type cappedLogger struct {
	hclog.Logger
	log *pluginLog
}

func (c cappedLogger) Log(level hclog.Level, message string, args ...any) {
	if c.log.written.Load() > maxLogBytes {
		return
	}
	// go-plugin adds the plugin's own time stamp as the last pair.
	if n := len(args); n >= 2 && args[n-2] == "timestamp" {
		args = args[:n-2]
	}
	c.Logger.Log(level, message, args...)
}

func (c cappedLogger) Trace(message string, args ...any) { c.Log(hclog.Trace, message, args...) }
func (c cappedLogger) Debug(message string, args ...any) { c.Log(hclog.Debug, message, args...) }
func (c cappedLogger) Info(message string, args ...any)  { c.Log(hclog.Info, message, args...) }
func (c cappedLogger) Warn(message string, args ...any)  { c.Log(hclog.Warn, message, args...) }
func (c cappedLogger) Error(message string, args ...any) { c.Log(hclog.Error, message, args...) }
