package database

import "github.com/klauspost/compress/zstd"

// Each frame carries a checksum, so damage inside a row, which SQLite cannot
// see, is found when the row is read. Neither call fails with fixed options.
var (
	compressor, _   = zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1))
	decompressor, _ = zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxMemory(1<<30))
)

func compress(data []byte) []byte { return compressor.EncodeAll(data, nil) }

func decompress(compressed []byte) ([]byte, error) {
	data, err := decompressor.DecodeAll(compressed, nil)
	if err != nil {
		return nil, damageError{err}
	}
	return data, nil
}
