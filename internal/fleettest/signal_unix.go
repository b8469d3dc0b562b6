//go:build unix

package fleettest

import "syscall"

const sigTerm, sigStop, sigCont = syscall.SIGTERM, syscall.SIGSTOP, syscall.SIGCONT
