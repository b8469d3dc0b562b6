package suite

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"math/bits"
	"strconv"

	"github.com/flipgate/flipgate/internal/record"
)

// Digest identifies a set of cases by their id, family, depth and content,
// whatever their order and file format. The zero value is the empty set.
type Digest struct {
	sum [4]uint64 // of the cases' hashes, as one 256-bit number
}

// Add takes in one case.
func (d *Digest) Add(l *record.Label) {
	var room [192]byte
	hash := sha256.Sum256(appendParts(room[:0], l.ID, l.Family, strconv.Itoa(l.Depth), l.Content))
	var carry uint64
	for i := range d.sum {
		d.sum[i], carry = bits.Add64(d.sum[i], binary.LittleEndian.Uint64(hash[8*i:]), carry)
	}
}

// String gives the digest in hex.
func (d *Digest) String() string {
	var sum []byte
	for _, word := range d.sum {
		sum = binary.LittleEndian.AppendUint64(sum, word)
	}
	return shortHash(sum)
}

// appendParts writes a count and lengths, so that no two lists give the same bytes.
func appendParts(to []byte, parts ...string) []byte {
	to = binary.AppendUvarint(to, uint64(len(parts)))
	for _, part := range parts {
		to = append(binary.AppendUvarint(to, uint64(len(part))), part...)
	}
	return to
}

// shortHash is 128 bits of SHA-256, in hex.
func shortHash(data []byte) string {
	hash := sha256.Sum256(data)
	return hex.EncodeToString(hash[:16])
}
