package core

import (
	"encoding/binary"
	"encoding/hex"

	"github.com/zeebo/xxh3"
)

// A Hash identifies a state, some code or a fingerprint. The zero Hash means
// that there is none.
type Hash [16]byte

// HashOf hashes a list of texts. Where one ends and the next begins counts.
func HashOf[T ~string | ~[]byte](texts ...T) Hash {
	size := 0
	for _, text := range texts {
		size += binary.MaxVarintLen64 + len(text)
	}
	all := make([]byte, 0, size)
	for _, text := range texts {
		all = binary.AppendUvarint(all, uint64(len(text)))
		all = append(all, text...)
	}
	return xxh3.Hash128(all).Bytes()
}

// IsZero reports whether h stands for no hash.
func (h Hash) IsZero() bool { return h == Hash{} }

// String returns h in hexadecimal.
func (h Hash) String() string { return hex.EncodeToString(h[:]) }
