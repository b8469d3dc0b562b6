package fleettest

import "os"

var sigTerm, sigStop, sigCont os.Signal
