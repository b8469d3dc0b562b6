package protocol

import (
	"crypto/sha256"
	"encoding/binary"
)

// Seed is the seed of an execution: 31 bits of a hash of the suite's seed and
// the case's id, and of the repeat only with vary. Nothing else goes in, so it
// is the same on every worker.
func Seed(suiteSeed int64, caseID string, repeat int, vary bool) int {
	if !vary {
		repeat = 0
	}
	var room [96]byte
	in := binary.BigEndian.AppendUint64(room[:0], uint64(suiteSeed))
	in = binary.BigEndian.AppendUint64(in, uint64(repeat))
	sum := sha256.Sum256(append(in, caseID...))
	return int(binary.BigEndian.Uint32(sum[:]) >> 1)
}
