package fleettest

import (
	"os/exec"
	"syscall"
)

// dieWithTest covers a test binary that times out, which runs no cleanups.
func dieWithTest(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL} }
