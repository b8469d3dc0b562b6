//go:build !unix

package direct

import "net"

const canPeek = false

func quiet(net.Conn) bool { return false }
