package worker_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"time"

	"github.com/nats-io/nats-server/v2/server"

	"github.com/flipgate/flipgate/coordinator"
	"github.com/flipgate/flipgate/protocol"
	"github.com/flipgate/flipgate/worker"
)

// capital is the target under test.
func capital(_ context.Context, call protocol.Call) (string, error) {
	if city, ok := map[string]string{"Peru": "Lima", "Kenya": "Nairobi"}[call.Prompt.Text]; ok {
		return city, nil
	}
	return "REFUSED: no such country", nil
}

// A worker serves a Go function, and a coordinator elsewhere runs a suite on it.
func ExampleServe() {
	url, stopNATS := startNATS()
	defer stopNATS()

	ctx, drain := context.WithCancel(context.Background())
	served := make(chan error)
	go func() {
		served <- worker.Serve(ctx, worker.Options{
			NATS:  worker.NATS{URL: url},
			Funcs: map[string]protocol.Func{"capital": capital},
		})
	}()

	// The same as: flipgate run testdata/capitals.yaml --nats URL
	report, err := coordinator.Run(ctx, "testdata/capitals.yaml", coordinator.Options{NATS: coordinator.NATS{URL: url}})
	if err != nil {
		log.Panic(err)
	}
	fmt.Println(report.Verdict, report.Counts.Correct, "correct,", report.Counts.Refused, "refused")

	drain()
	fmt.Println("drained:", <-served == nil)
	// Output:
	// PASS 20 correct, 10 refused
	// drained: true
}

// startNATS starts the fleet's server, on loopback.
func startNATS() (url string, stop func()) {
	store, err := os.MkdirTemp("", "nats")
	if err != nil {
		log.Panic(err)
	}
	s, err := server.NewServer(&server.Options{Host: "127.0.0.1", Port: server.RANDOM_PORT, JetStream: true, StoreDir: store, NoSigs: true})
	if err != nil {
		log.Panic(err)
	}
	if s.Start(); !s.ReadyForConnections(time.Minute) {
		log.Panic("NATS did not start")
	}
	return s.ClientURL(), func() {
		s.Shutdown()
		s.WaitForShutdown()
		_ = os.RemoveAll(store)
	}
}
