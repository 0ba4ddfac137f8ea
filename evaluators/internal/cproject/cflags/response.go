package cflags

import (
	"fmt"
	"os"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/attune/attune/internal/paths"
)

// maxResponseFiles bounds the files that one command may read, since they can name each other.
const maxResponseFiles = 1000

// Expand puts the words of each response file, named as @FILE, in its place.
func Expand(dir string, words []string) (expanded []string, err error) {
	for read := 0; len(words) > 0; {
		word := words[0]
		words = words[1:]
		name, isFile := strings.CutPrefix(word, "@")
		if !isFile {
			expanded = append(expanded, word)
			continue
		}
		read++
		if read > maxResponseFiles {
			return nil, fmt.Errorf("the response file %s includes itself, or is one of more than %d", name, maxResponseFiles)
		}
		text, err := os.ReadFile(paths.Within(dir, name))
		if err == nil {
			text, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), text)
		}
		if err != nil {
			return nil, fmt.Errorf("cannot read a response file: %w; if the build writes it, build first", err)
		}
		words = append(splitResponse(string(text)), words...)
	}
	return expanded, nil
}

// splitResponse divides a response file into words, as gcc and clang do. Unlike in a shell,
// a backslash escapes any character, even within single quotes, and a quote may stay open.
func splitResponse(text string) (words []string) {
	var (
		word  []byte
		quote byte
	)
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\' && i+1 < len(text):
			i++
			word = append(word, text[i])
		case quote != 0 && c == quote:
			quote = 0
		case quote == 0 && (c == '"' || c == '\''):
			quote = c
		case quote != 0 || !strings.ContainsRune(" \t\r\n", rune(c)):
			word = append(word, c)
		case word != nil:
			words = append(words, string(word))
			word = nil
		}
	}
	if word != nil {
		words = append(words, string(word))
	}
	return words
}
