//go:build unix

package direct

import (
	"net"
	"syscall"
)

// Supported says whether this system can tell that an idle connection is fit to use.
const Supported = true

// quiet reports whether c is open and has nothing to read. If not, it may lose a byte.
func quiet(c net.Conn) (ok bool) {
	raw, err := c.(syscall.Conn).SyscallConn()
	return err == nil && raw.Read(func(fd uintptr) bool {
		_, err := syscall.Read(int(fd), make([]byte, 1)) // Go's sockets do not block
		ok = err == syscall.EAGAIN
		return true
	}) == nil && ok
}
