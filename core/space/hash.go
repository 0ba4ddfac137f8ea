package space

import (
	"encoding/binary"
	"encoding/hex"
	"sync"

	"github.com/bytedance/gopkg/util/xxhash3"
)

// A Hash identifies a state, some code or a fingerprint. The zero Hash means
// that there is none. It is XXH3 with 128 bits, and stores are keyed by it.
type Hash [16]byte

// HashOf hashes a list of texts. Where one ends and the next begins counts.
func HashOf[T ~string | ~[]byte](texts ...T) Hash {
	h := newHasher()
	for _, text := range texts {
		h.writeLength(len(text))
		h.data = append(h.data, text...)
	}
	return h.finish()
}

// IsZero reports whether h stands for no hash.
func (h Hash) IsZero() bool { return h == Hash{} }

// String returns h in hexadecimal.
func (h Hash) String() string { return hex.EncodeToString(h[:]) }

// A hasher gathers the bytes of one hash. Every proposal is hashed, so hashers are used again.
type hasher struct{ data []byte }

var hashers = sync.Pool{New: func() any { return &hasher{} }}

func newHasher() *hasher { return hashers.Get().(*hasher) }

func (h *hasher) writeLength(n int) { h.data = binary.AppendUvarint(h.data, uint64(n)) }

func (h *hasher) writeInt(n int64) { h.data = binary.AppendVarint(h.data, n) }

func (h *hasher) writeString(s string) {
	h.writeLength(len(s))
	h.data = append(h.data, s...)
}

func (h *hasher) writeList(list ...string) {
	h.writeLength(len(list))
	for _, s := range list {
		h.writeString(s)
	}
}

// finish returns the hash. The hasher must not be used afterwards.
func (h *hasher) finish() Hash {
	halves := xxhash3.Hash128(h.data)
	h.data = h.data[:0]
	hashers.Put(h)

	var sum Hash
	binary.BigEndian.PutUint64(sum[:8], halves[0])
	binary.BigEndian.PutUint64(sum[8:], halves[1])
	return sum
}
