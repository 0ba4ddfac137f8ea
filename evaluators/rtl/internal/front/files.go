package front

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"strings"
	"testing/fstest"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"modernc.org/cc/v4"

	"github.com/attune/attune/internal/paths"
)

// The limits keep the parser, which recurses, within its stack.
const (
	maxFile      = 8 << 20
	maxDepth     = 256
	maxRun       = 64 << 10
	maxIncludes  = 20_000
	maxElses     = 50_000
	maxExpansion = 5_000_000
)

// entered is the pragma by which includes are counted. The parser's own limit has no effect.
const entered = "attune_entered"

var (
	lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")
	// In any other spelling, the parser drops the first token of the arguments.
	pastedArguments = regexp.MustCompile(`,[ \t]*##[ \t]*__VA_ARGS__`)
	namedPaste      = regexp.MustCompile(`(?m)^[ \t]*#[ \t]*define[ \t]+\w+\([^)]*\w[ \t]*\.\.\.[ \t]*\)(?:.|\\\n)*,[ \t]*##`)
)

// pragmas returns the handler for one pass over a file.
func pragmas() func([]cc.Token) error {
	includes, once := 0, map[string]bool{}
	return func(words []cc.Token) error {
		for _, word := range words {
			switch file := word.Position().Filename; word.SrcStr() {
			case entered:
				if includes++; includes > maxIncludes {
					panic(&Error{file, fmt.Sprintf("the limit of %d includes is passed; if this file includes itself, give it a guard", maxIncludes)})
				}
			case "once":
				if once[file] {
					return cc.SkipSource
				}
				once[file] = true
			}
		}
		return nil
	}
}

// markEntry makes a file begin with the pragma entered.
func markEntry(_ string, text []byte) []byte { return append([]byte("#pragma "+entered+"\n"), text...) }

// A fileSystem gives the parser clean text that is within the limits.
type fileSystem struct {
	Options
	// fault is why a file that exists was refused.
	fault error
	// edit, if set, changes the text of each file that is included.
	edit func(name string, text []byte) []byte
}

func (f *fileSystem) Open(name string) (fs.File, error) {
	text, err := f.read(name)
	if f.edit != nil && err == nil {
		text = f.edit(name, text)
	}
	if _, refused := err.(*Error); refused { //nolint:errorlint // It is not wrapped.
		f.fault = err
	}
	if err != nil {
		return nil, err
	}
	return fstest.MapFS{"file": {Data: text}}.Open("file")
}

func (f *fileSystem) read(name string) ([]byte, error) {
	if own, ok := strings.CutPrefix(name, LibraryRoot); ok {
		return fs.ReadFile(f.Library, own)
	}
	path := paths.Within(f.Dir, name)
	if info, err := os.Stat(path); err != nil {
		return nil, err
	} else if !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is no regular file", name)
	} else if info.Size() > maxFile {
		return nil, &Error{name, fmt.Sprintf("it is larger than the limit of %d MiB", maxFile>>20)}
	}
	if f.Read != nil {
		f.Read(path)
	}
	text, err := os.ReadFile(path)
	if err == nil {
		text, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), text)
	}
	if err != nil {
		return nil, err
	}
	text = []byte(lineEnds.Replace(string(text)) + "\n")
	text = pastedArguments.ReplaceAll(text, []byte(", ##__VA_ARGS__"))
	if at := namedPaste.FindIndex(text); at != nil {
		return nil, &Error{fmt.Sprintf("%s:%d:1", name, 1+bytes.Count(text[:at[0]], []byte("\n"))), "to paste named variable arguments to a comma is not supported; write ... and __VA_ARGS__"}
	}
	source := &nesting{lines: true}
	if _, err := source.Write(text); err != nil {
		return nil, &Error{fmt.Sprintf("%s:%d:%d", name, source.line+1, source.column), source.fault}
	}
	return text, nil
}

// A nesting follows text that is written to it, and fails past a limit.
type nesting struct {
	// lines says that the text is not preprocessed, so that only a line must be balanced.
	lines bool
	fault string

	line, column, size int
	depth, run, elses  int
	// recent has the last bytes, and closer those that end the comment or literal that it is in.
	recent uint32
	closer string
}

func (n *nesting) Write(text []byte) (int, error) {
	for _, c := range text {
		if n.column++; c == '\n' {
			n.line, n.column = n.line+1, 0
		}
		if n.step(c); n.depth > maxDepth {
			n.fault = fmt.Sprintf("brackets nest deeper than the limit of %d", maxDepth)
		} else if n.run > maxRun {
			n.fault = fmt.Sprintf("an expression is longer than the limit of %d KiB", maxRun>>10)
		} else if n.size++; n.size > 2*maxFile || n.elses > maxElses {
			n.fault = fmt.Sprintf(`it is past the limit of %d MiB, or of %d times "else"`, 2*maxFile>>20, maxElses)
		}
		if n.fault != "" {
			return 0, fs.ErrInvalid
		}
	}
	return len(text), nil
}

func (n *nesting) step(c byte) {
	previous := byte(n.recent)
	n.recent = n.recent<<8 | uint32(c)
	switch {
	case n.closer == "*/":
		if previous == '*' && c == '/' {
			n.closer, n.recent = "", 0
		}
	case previous == '\\':
		n.recent = 0
	case c == '\n':
		if n.closer = ""; n.lines {
			n.depth, n.run = 0, 0
		}
	case n.closer != "":
		if c == n.closer[0] {
			n.closer = ""
		}
	case previous == '/' && (c == '*' || c == '/'):
		n.closer, n.recent = map[byte]string{'*': "*/", '/': "\n"}[c], 0
	case c == '"' || c == '\'':
		n.closer = string(c)
	case c == '(' || c == '[' || c == '{':
		n.depth++
	case c == ')' || c == ']' || c == '}':
		n.depth--
	case c == ';' || c == ',':
		n.run = 0
	case n.recent == 'e'<<24|'l'<<16|'s'<<8|'e':
		n.elses++
	case c > ' ':
		n.run++
	}
}
