// Package suite reads a suite file and turns its cases into checked records.
package suite

import (
	"time"

	"github.com/flipgate/flipgate/internal/gate"
	"github.com/flipgate/flipgate/internal/reading"
	"github.com/flipgate/flipgate/internal/target"
	"github.com/flipgate/flipgate/protocol"
)

// Settings is all of a suite but its cases, with the defaults filled in. It rests
// in the ledger as JSON, so that a run resumes without its files.
type Settings struct {
	Name        string         `json:"name"`
	Path        string         `json:"path,omitempty"` // absolute; empty for a built-in suite
	Dir         string         `json:"dir"`            // absolute; the working folder of commands
	Kind        protocol.Kind  `json:"kind"`
	Unlabelled  bool           `json:"unlabelled,omitempty"`
	Target      target.Spec    `json:"target"`
	Read        reading.Config `json:"read"`
	Repeats     int            `json:"repeats"`
	Replicas    int            `json:"replicas"`
	Seed        int64          `json:"seed"`
	VarySeed    bool           `json:"vary_seed,omitempty"`
	Concurrency int            `json:"concurrency"`
	Timeout     time.Duration  `json:"timeout_ns"`
	Retries     int            `json:"retries"`
	Rate        float64        `json:"rate,omitempty"` // calls a second; 0 is no limit
	Budget      Budget         `json:"budget"`
	Gate        gate.Config    `json:"gate"`
}

// Budget bounds a whole run, resumes included. Zero is no limit.
type Budget struct {
	Calls  int64         `json:"calls,omitempty"`
	Tokens int64         `json:"tokens,omitempty"`
	USD    float64       `json:"usd,omitempty"`
	Time   time.Duration `json:"time_ns,omitempty"`
}
