// Package telemetry exports a trace of each run over OTLP, and keeps Prometheus
// metrics. It only watches: nothing here can change a verdict or hold up a run.
package telemetry

import (
	"context"
	"log/slog"
	"net/http"
)

// RoleWorker is the role of a process that executes shards and coordinates no run.
const RoleWorker = "worker"

// Options say what a process is, and where its spans go.
type Options struct {
	Role string // RoleWorker, or the name of a process that coordinates runs
	// Env holds the OTEL_* variables. The OTLP clients read their headers,
	// certificates, compression and timeout from the process's own environment.
	Env []string
	Log *slog.Logger
	// NoMetrics spares a process that serves no metrics the counting.
	NoMetrics bool
}

// Telemetry is safe for concurrent use. A nil one does nothing.
type Telemetry struct {
	log      *slog.Logger
	exporter *exporter // nil unless traces are asked for
	metrics  *metrics  // nil with NoMetrics
}

// Setup reaches no collector, so its only errors are usage errors in the variables.
func Setup(ctx context.Context, o Options) (*Telemetry, error) {
	t := &Telemetry{log: o.Log}
	if t.log == nil {
		t.log = slog.New(slog.DiscardHandler)
	}
	env := environment(o.Env)
	if env.wantsTraces(t.log) {
		var err error
		if t.exporter, err = startExporter(ctx, env, o.Role, t.log); err != nil {
			return nil, err
		}
	}
	if !o.NoMetrics {
		t.metrics = newMetrics(o.Role, t.exporter)
	}
	return t, nil
}

// Metrics serves the metrics in Prometheus's formats.
func (t *Telemetry) Metrics() http.Handler {
	if !t.counts() {
		return http.NotFoundHandler()
	}
	return t.metrics.handler()
}

// Close sends the spans that are waiting, for a bounded time, and warns of any
// that did not arrive.
func (t *Telemetry) Close() {
	if t.traces() {
		t.exporter.close()
	}
}

func (t *Telemetry) traces() bool { return t != nil && t.exporter != nil }
func (t *Telemetry) counts() bool { return t != nil && t.metrics != nil }
