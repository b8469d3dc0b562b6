package record

import (
	"sync"

	"github.com/klauspost/compress/zstd"
)

// maxUnpacked stops a hostile message from unpacking into all of memory. The
// largest honest blob is one case or one reply at its limit, escaped as JSON.
const maxUnpacked = 1 << 30

// The options are constant and valid, so neither constructor can fail.
var (
	encoder = sync.OnceValue(func() *zstd.Encoder {
		e, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithWindowSize(1<<20), zstd.WithLowerEncoderMem(true))
		return e
	})
	decoder = sync.OnceValue(func() *zstd.Decoder {
		d, _ := zstd.NewReader(nil, zstd.WithDecoderMaxMemory(maxUnpacked))
		return d
	})
)

// Compress gives data as a Zstandard frame with a checksum.
func Compress(data []byte) []byte { return encoder().EncodeAll(data, nil) }

// Decompress is the inverse of Compress.
func Decompress(data []byte) ([]byte, error) { return decoder().DecodeAll(data, nil) }
