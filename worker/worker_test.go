package worker_test

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/flipgate/flipgate/coordinator"
	"github.com/flipgate/flipgate/internal/fleettest"
	"github.com/flipgate/flipgate/protocol"
	"github.com/flipgate/flipgate/worker"
)

func TestMain(m *testing.M) {
	slog.SetDefault(slog.New(slog.DiscardHandler))
	_ = os.Setenv("OTEL_SDK_DISABLED", "true")
	goleak.VerifyTestMain(m)
}

// serve gives a function that drains the worker and waits for it.
func serve(t *testing.T, options worker.Options) (drain func()) {
	ctx, cancel := context.WithCancel(context.Background())
	served := make(chan error)
	go func() { served <- worker.Serve(ctx, options) }()
	drain = sync.OnceFunc(func() {
		cancel()
		if err := <-served; err != nil {
			t.Errorf("Serve: %v", err)
		}
	})
	t.Cleanup(drain)
	return drain
}

func TestDrainFinishesTheCallInFlight(t *testing.T) {
	t.Parallel()
	server := fleettest.StartServer(t, fleettest.Options{Config: `authorization { token: "sesame" }`})
	nats := worker.NATS{URL: server.URL, Token: "sesame", Namespace: "team"}
	ctx, drain := context.WithCancel(t.Context())
	served := make(chan error)
	go func() {
		served <- worker.Serve(ctx, worker.Options{NATS: nats, Slots: 1, Funcs: map[string]protocol.Func{
			"capital": func(call context.Context, _ protocol.Call) (string, error) {
				drain()
				select {
				case <-call.Done():
					return "", call.Err()
				case <-time.After(100 * time.Millisecond):
					return "Lima", nil
				}
			},
		}})
	}()
	suite := fleettest.WriteFile(t, t.TempDir(), "s.yaml", "target: {type: func, name: capital}\ncases: [{input: Peru, expected: Lima}]\n")
	if _, err := coordinator.Run(t.Context(), suite, coordinator.Options{NATS: coordinator.NATS(nats)}); err != nil {
		t.Errorf("the call in flight was not handed in: %v", err)
	}
	if err := <-served; err != nil {
		t.Errorf("Serve: %v", err)
	}
}

func TestOnlyAllowedTargetsAreServed(t *testing.T) {
	t.Parallel()
	server := fleettest.StartServer(t, fleettest.Options{})
	suite := fleettest.WriteFile(t, t.TempDir(), "s.yaml", "target: {type: command, run: [go, env, GOHOSTOS]}\nlabels: none\nread: {match: text}\nrepeats: 2\ncases: [{input: x}]\n")
	for name, c := range map[string]struct {
		options worker.Options
		wait    time.Duration
		want    error
	}{
		"suite":   {worker.Options{Suites: []string{suite}}, 0, nil},
		"trusted": {worker.Options{TrustJobs: true}, 0, nil},
		"neither": {worker.Options{Funcs: map[string]protocol.Func{"capital": capital}}, time.Second, coordinator.ErrInconclusive},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c.options.NATS, c.options.ID = worker.NATS{URL: server.URL, Namespace: name}, "w-"+name
			serve(t, c.options)
			report, err := coordinator.Run(t.Context(), suite, coordinator.Options{NATS: coordinator.NATS(c.options.NATS), Wait: c.wait})
			if !errors.Is(err, c.want) || report == nil {
				t.Fatalf("got %v, want %v with a report", err, c.want)
			}
			if c.want == nil && !strings.Contains(string(report.JSON), `"w-`+name+`"`) || c.want != nil && report.Counts.Missing != 2 {
				t.Errorf("report: %s", report.JSON)
			}
		})
	}
}

func TestDrainsWhileNATSIsAway(t *testing.T) {
	t.Parallel()
	serve(t, worker.Options{NATS: worker.NATS{URL: "nats://" + fleettest.FreeAddress(t)}})()
}

func TestBadOptions(t *testing.T) {
	t.Parallel()
	away := worker.NATS{URL: "nats://" + fleettest.FreeAddress(t)}
	for want, options := range map[string]worker.Options{
		"NATS.URL is empty": {},
		"Slots: -1":         {NATS: away, Slots: -1},
		"absent.yaml":       {NATS: away, Suites: []string{"absent.yaml"}},
		"absent.creds":      {NATS: worker.NATS{URL: away.URL, Creds: "absent.creds"}},
		`function "none"`:   {NATS: away, Funcs: map[string]protocol.Func{"none": nil}},
	} {
		if err := worker.Serve(t.Context(), options); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}
