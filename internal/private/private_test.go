package private_test

import (
	"testing"

	"github.com/attune/attune/internal/private"
)

func TestKeysArePrivateAndTheirParsersAreNot(t *testing.T) {
	const body = "AAAABBBBCCCCDDDDEEEE"
	for content, want := range map[string]bool{
		"A preamble\n-----BEGIN OPENSSH PRIVATE KEY-----":              true,
		"-----BEGIN USER NKEY SEED-----\n" + body:                      true,
		`{"private_key": "-----BEGIN PRIVATE KEY-----\n` + body + `"}`: true,
		"key = (\"-----BEGIN EC PRIVATE KEY-----\\r\\n\"\n  \"" + body: true,
		"SQLite format 3\x00 attn":                                     true,
		"SQLite format 3\x00 of another program":                       false,
		`find(text, "-----BEGIN PRIVATE KEY-----", "-----END");`:       false,
		"-----BEGIN CERTIFICATE-----\n" + body:                         false,
	} {
		if got := private.Is([]byte(content)); got != want {
			t.Errorf("%q: private is %t", content, got)
		}
	}
}
