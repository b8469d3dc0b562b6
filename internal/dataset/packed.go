package dataset

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/flipgate/flipgate/internal/usage"
)

// heldBytes bounds what a packed format must have in memory at once.
const heldBytes = 1 << 30

// readPacked runs the reader of a format that needs random access. Errors and
// panics of its libraries mean a damaged file.
func readPacked(s *source, format string, read func(*source, emitter) error, emit emitter) (err error) {
	if s.gzipped {
		data, err := io.ReadAll(io.LimitReader(s.bytes(), heldBytes+1))
		if err != nil {
			return err
		}
		if len(data) > heldBytes {
			return s.errorf(0, "a gzipped %s file is unpacked in memory, and this one is too large; gunzip it", format)
		}
		s.data, s.gzipped = io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data))), false
	}
	emitting := false // a panic of the caller's is not the file's fault
	defer func() {
		if emitting {
			return
		}
		if failure := recover(); failure != nil {
			err = fmt.Errorf("%v", failure)
		}
		if err != nil && !usage.Is(err) && !errors.Is(err, errStopped) {
			err = s.errorf(0, "this is not a readable %s file (%.200q); copy or export it again", format, err.Error())
		}
	}()
	return read(s, func(r Row) error {
		emitting = true
		err := emit(r)
		emitting = false
		return err
	})
}
