package host

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/attune/attune/internal/paths"
	"github.com/attune/attune/internal/protocol"
)

// ErrOtherKind says that a strategy was started as an evaluator, or the reverse.
var ErrOtherKind = errors.New("wrong kind of plugin")

// A Fault is a plugin's, with the end of its log.
type Fault struct{ Plugin, Cause, Log string }

func (f *Fault) Error() string {
	if f.Log == "" {
		return f.Plugin + " " + f.Cause + "\n  Its log is empty."
	}
	return f.Plugin + " " + f.Cause + "\n  The end of its log:\n  | " + strings.ReplaceAll(f.Log, "\n", "\n  | ")
}

// fault returns a [*Fault], whose cause reads on from the plugin's title.
func (p *process) fault(format string, args ...any) error {
	if !p.client.Exited() {
		// What it printed last may still be on its way.
		time.Sleep(100 * time.Millisecond)
	}
	return &Fault{Plugin: p.title, Cause: fmt.Sprintf(format, args...), Log: p.log.tail()}
}

// findProgram returns the absolute path of a plugin, or why it cannot be run.
func findProgram(title, dir, path string) (string, error) {
	path = paths.Within(dir, path)
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return "", fmt.Errorf("%s does not exist; build it, or mend the path", title)
	case err != nil:
		return "", fmt.Errorf("%s: %w", title, err)
	case info.IsDir():
		return "", fmt.Errorf("%s is a folder; build the program in it, and name that", title)
	case info.Mode()&0o111 == 0:
		return "", fmt.Errorf("%s is not executable; run: chmod +x %s", title, path)
	}
	return filepath.Abs(path)
}

// explainStart puts a failed start in the user's terms. go-plugin's errors have no
// types, and its advice is for another host.
func (l *launcher) explainStart(err error, ended *os.ProcessState) string {
	const printAdvice = "print to standard error, or only after serving has begun"
	text := err.Error()
	firstLine, _, _ := strings.Cut(text, "\n")
	line, printed := strings.CutPrefix(firstLine, "Unrecognized remote plugin message: ")
	switch {
	case errors.Is(err, syscall.ENOEXEC):
		return "is no program for this machine; a script must begin with a line such as #!/usr/bin/env python3"
	case errors.Is(err, syscall.ENOENT):
		return "names an interpreter that does not exist; mend its #! line, which must not end in a carriage return"
	case strings.Contains(text, "API version"):
		return fmt.Sprintf("speaks another version of the protocol than this attune's %d; "+
			"build it with this attune's library (%s)", protocol.Handshake.ProtocolVersion, text)
	case strings.Contains(text, "timeout while waiting"):
		return fmt.Sprintf("froze: it gave no handshake within %v; it must call its library's serve function",
			l.handshakeTimeout)
	case printed && line != "":
		return fmt.Sprintf("printed %.200q before the handshake; %s", line, printAdvice)
	case printed && !strings.Contains(text, "Failed to read any lines"):
		return "printed an empty line before the handshake; " + printAdvice
	case printed || strings.Contains(text, "exited before"):
		if ended != nil && ended.Exited() {
			return fmt.Sprintf("ended before the handshake (%v)", ended)
		}
		return "ended before the handshake"
	}
	return "gave no valid handshake: " + text
}
