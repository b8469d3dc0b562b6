package sweep

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/flipgate/flipgate/internal/bus"
	"github.com/flipgate/flipgate/internal/suite"
)

// keeper keeps one sweep to its schedule. Two locks keep the sweep from overlapping
// itself: a file, among the instances on one ledger, and a key, among those on one NATS.
type keeper struct {
	Sweep
	service  *Service
	shared   *shared
	couriers []*courier
	log      *slog.Logger

	mu       sync.Mutex
	cutOff   time.Time // since when a turn has waited for NATS
	pruned   time.Time
	seen     state
	busy     bool   // another instance has the lock in NATS
	trouble  string // with NATS or the ledger, just now
	unloaded string // why the suite did not load at the start, until a turn has been taken
}

func (k *keeper) set(change func()) {
	k.mu.Lock()
	defer k.mu.Unlock()
	change()
}

// check reports a broken suite at the start, when someone is likely to be watching.
func (k *keeper) check() {
	k.log.Info("scheduled", "suite", k.Suite, "schedule", k.Schedule.Text, "timezone", k.Schedule.Zone.String(),
		"next", k.Schedule.Next(k.service.Now()))
	if _, err := suite.Load(k.Suite); err != nil {
		k.unloaded = broken(err).problem
		k.log.Error("the sweep is broken", "problem", k.unloaded)
	}
}

func (k *keeper) status() Status {
	k.mu.Lock()
	defer k.mu.Unlock()
	now := k.service.Now()
	s := Status{
		Sweep: k.Sweep, Next: k.Schedule.Next(time.UnixMilli(max(k.seen.Covered, now.UnixMilli()))),
		Running: k.busy || k.seen.Run != "", Problem: cmp.Or(k.trouble, k.unloaded, k.seen.Problem),
	}
	for _, c := range k.couriers {
		s.Problem = cmp.Or(s.Problem, c.problem)
	}
	return s
}

func (k *keeper) serve(ctx context.Context) {
	for ctx.Err() == nil {
		_ = k.visit(ctx, nil) // it has logged what matters
		now := k.service.Now()
		bus.Sleep(ctx, min(k.Schedule.Next(now).Sub(now), k.service.pace.look))
	}
}

// visit takes a turn if one is owed, or if asked is set, which is then told the run's id.
func (k *keeper) visit(ctx context.Context, asked func(run string)) error {
	t, err := k.claim(ctx, asked != nil)
	k.note(ctx, err)
	if t == nil {
		return err
	}
	defer t.release()
	if asked != nil {
		asked(t.Run)
	}
	return t.take()
}

// note logs trouble when it begins and ends, not at every look.
func (k *keeper) note(ctx context.Context, err error) {
	if errors.Is(err, ErrBusy) || ctx.Err() != nil {
		return
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	was := k.trouble
	if k.trouble = ""; err != nil {
		k.trouble = broken(err).problem
	}
	if was == "" && err != nil {
		k.log.Warn("the sweep is held up", "problem", k.trouble)
	} else if was != "" && err == nil {
		k.log.Info("the sweep is no longer held up")
	}
}

// claim gives a turn with both locks held, or nil if there is none to take.
func (k *keeper) claim(ctx context.Context, asked bool) (*turn, error) {
	unlock, err := k.service.ledger.Hold("sweep-"+k.Name, 500*time.Millisecond)
	if err != nil {
		return nil, err
	}
	t := &turn{keeper: k}
	if unlock != nil {
		t.held = append(t.held, unlock)
	}
	if err = k.service.ledger.Sweep(k.Name, &t.state); err == nil {
		t.saved = t.state
		k.set(func() { k.seen = t.state })
		err = ErrBusy
		if unlock != nil {
			err = t.claim(ctx, asked)
		}
	}
	if err == nil && t.Run != "" {
		return t, nil
	}
	t.release()
	return nil, err
}

// claim leaves t.Run empty if no turn is owed.
func (t *turn) claim(ctx context.Context, asked bool) error {
	owed := func() bool { return asked || t.Run != "" || t.due(t.Schedule, t.service.Now()) }
	holder, err := t.shared.holder(ctx)
	if err == nil {
		err = t.sync(ctx, false)
	}
	if err != nil {
		return t.withoutNATS(ctx, err)
	}
	// With the ledger's lock in hand, a holder from this ledger is a dead one.
	elsewhere := holder != "" && holder != t.Holder
	t.set(func() { t.busy, t.cutOff = elsewhere, time.Time{} })
	if !owed() {
		return nil
	}
	if inUse, err := t.service.ledger.SweepInUse(t.Name); err != nil {
		return err
	} else if inUse || elsewhere || asked && t.Run != "" || t.shared.unsettled() {
		return ErrBusy
	}
	if err := t.lock(ctx); err != nil {
		return err
	}
	// The last holder may have taken this tick since the look above.
	if err := t.sync(ctx, true); err != nil || !owed() || t.Run != "" {
		return err
	}
	now := t.service.Now()
	t.begin(now.UTC().Format("20060102-150405-")+bus.NewName()[:4], now)
	// The ledger comes first, so that a tick claimed in NATS is never forgotten.
	if err := t.save(); err != nil {
		return err
	}
	return t.sync(ctx, true)
}

func (t *turn) lock(ctx context.Context) error {
	former := t.Holder
	t.Holder = bus.NewName()
	if err := t.save(); err != nil {
		return err
	}
	if err := t.shared.lock(ctx, t.Holder, former); err != nil {
		return err
	}
	var cancel context.CancelFunc
	t.ctx, cancel = context.WithCancel(ctx)
	t.held = append(t.held, cancel, t.shared.keep(t.Holder, func() {
		t.log.Warn("another instance took the sweep while this one was out of touch; stopping here")
		cancel()
	}))
	return nil
}

// withoutNATS leaves a tick owed, and tells the hooks once it has waited too long.
func (t *turn) withoutNATS(ctx context.Context, cause error) error {
	err := fmt.Errorf("cannot claim a tick: %w; check the NATS server, its JetStream and this user's permissions", cause)
	now := t.service.Now()
	known := merge(t.standing, standing{}, t.Schedule, t.service.began, now)
	if ctx.Err() != nil || t.CutOff || t.Run == "" && !known.due(t.Schedule, now) {
		return err
	}
	var waited time.Duration
	t.set(func() {
		t.cutOff = cmp.Or(t.cutOff, time.Now())
		waited = time.Since(t.cutOff)
	})
	if waited < t.service.Wait {
		return err
	}
	t.CutOff = true
	return errors.Join(err, t.announce(failure, broken(err)))
}
