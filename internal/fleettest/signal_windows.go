package fleettest

import (
	"errors"
	"os"
)

var sigTerm, sigStop, sigCont os.Signal

func awaitStop(int) error { return errors.ErrUnsupported }
