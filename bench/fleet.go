package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strconv"
	"time"
)

const (
	slots        = 4
	callsPerSlot = 200
)

// fleetTimes are what a fleet and the bare loop took over the same executions.
type fleetTimes struct {
	executions int
	ours, bare time.Duration
}

func (t fleetTimes) rate(name string) figure { return rate(name, t.executions, t.ours, t.bare, 0) }

func (b *bench) scaling(ctx context.Context) ([]figure, error) {
	const workers = 32
	var one, many fleetTimes
	err := b.inTurn(func() (err error) {
		one, err = b.fleet(ctx, []time.Duration{latency})
		return err
	}, func() (err error) {
		many, err = b.fleet(ctx, slices.Repeat([]time.Duration{latency}, workers))
		return err
	})
	if err != nil {
		return nil, err
	}
	alone, together := one.rate("1 worker"), many.rate("32 workers")
	linear := figure{name: "scaling", unit: perSecond, value: together.value, beside: workers * alone.value, of: "linear", ratioAtLeast: 0.9}
	return []figure{linear, alone, together}, nil
}

func (b *bench) straggler(ctx context.Context) ([]figure, error) {
	delays := append(slices.Repeat([]time.Duration{latency}, 7), 10*latency)
	t, err := b.fleet(ctx, delays)
	if err != nil {
		return nil, err
	}
	var idealRate float64 // with every slot busy from start to end
	for _, delay := range delays {
		idealRate += slots / delay.Seconds()
	}
	ideal := figure{name: "time", unit: seconds, value: t.ours.Seconds(), beside: float64(t.executions) / idealRate, of: "ideal", ratioAtMost: 1.15}
	return []figure{ideal, t.rate("rate")}, nil
}

// fleet runs a suite on a worker process for each delay. The clock starts once all have joined.
func (b *bench) fleet(ctx context.Context, delays []time.Duration) (t fleetTimes, err error) {
	w := work{cases: b.scaled(callsPerSlot), repeats: slots * len(delays), concurrency: slots * len(delays)}
	problems := madeUp(w.cases)
	// Each worker resolves the variable for itself, which is how one can be slower.
	if w.suite, err = b.writeProblems(problems, modelTarget("${BENCH_BASE_URL}")); err != nil {
		return t, err
	}
	store, err := os.MkdirTemp(b.dir, "nats-")
	if err != nil {
		return t, err
	}
	servers, workers := newCrew(ctx), newCrew(ctx)
	defer servers.stop()
	defer workers.stop()
	endpoint, err := servers.serve(b.self, "endpoint", b.problemsFile())
	if err != nil {
		return t, err
	}
	nats, err := servers.serve(b.self, "nats", store)
	if err != nil {
		return t, err
	}
	for _, delay := range delays {
		worker := command(workers.ctx, b.binary, "worker", "--nats", nats, "--suite", w.suite, "--slots", strconv.Itoa(slots), "--log-level", "warn")
		worker.Env, worker.Stderr = append(worker.Env, "BENCH_BASE_URL="+baseURL(endpoint, delay)), os.Stderr
		if err := workers.start(worker); err != nil {
			return t, err
		}
	}
	if err := b.awaitWorkers(ctx, nats, len(delays)); err != nil {
		return t, err
	}
	base := func(lane int) string { return baseURL(endpoint, delays[lane/slots]) }
	ours, bare, err := b.race(ctx, endpoint, problems, w, base, "--nats", nats)
	return fleetTimes{w.executions(), ours.Took, bare}, err
}

func (b *bench) awaitWorkers(ctx context.Context, nats string, want int) error {
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(200 * time.Millisecond) {
		var joined []json.RawMessage
		listed, err := b.flipgate(ctx, "workers", "--nats", nats, "--format", "json")
		if err == nil {
			err = json.Unmarshal(listed.Stdout, &joined)
		}
		if err == nil && len(joined) != want {
			err = fmt.Errorf("%d of %d workers joined", len(joined), want)
		}
		if err == nil || ctx.Err() != nil || time.Now().After(deadline) {
			return err
		}
	}
}
