//go:build unix

package fleettest

import (
	"errors"
	"syscall"
)

const sigTerm, sigStop, sigCont = syscall.SIGTERM, syscall.SIGSTOP, syscall.SIGCONT

// awaitStop returns once every thread of a child has stopped.
func awaitStop(pid int) error {
	var status syscall.WaitStatus
	_, err := syscall.Wait4(pid, &status, syscall.WUNTRACED, nil)
	switch {
	case errors.Is(err, syscall.EINTR):
		return awaitStop(pid)
	case err == nil && (status.Exited() || status.Signaled()):
		return errors.New("it ended")
	}
	return err
}
