//go:build !unix

package direct

import "net"

// Supported says whether this system can tell that an idle connection is fit to use.
const Supported = false

func quiet(net.Conn) bool { return false }
