// Package private recognises the files that go to no other machine unless the user names them.
package private

import (
	"bytes"
	"regexp"
)

// secretBlock matches the first line of a key as PEM, or of NATS credentials. It stands at the
// start of a line, or it is in a string and the key follows. A parser's source has neither.
var secretBlock = regexp.MustCompile(`(?m)^-----BEGIN [A-Z ]*(PRIVATE KEY|NKEY SEED)|` +
	`(PRIVATE KEY|NKEY SEED)-----(\\[rn]|[\s"'\\+,])*([A-Za-z0-9+/]{16}|Proc-Type)`)

// Is reports whether a file's content is a store of attune's, or holds a key.
func Is(content []byte) bool {
	header := content[:min(len(content), 100)]
	if bytes.HasPrefix(header, []byte("SQLite format 3")) && bytes.Contains(header, []byte("attn")) {
		return true
	}
	return bytes.Contains(content, []byte("-----BEGIN ")) && secretBlock.Match(content)
}
