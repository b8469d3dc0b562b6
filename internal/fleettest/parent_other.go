//go:build !linux

package fleettest

import "os/exec"

func dieWithTest(*exec.Cmd) {}
