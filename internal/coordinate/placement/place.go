package placement

import (
	"cmp"
	"slices"
)

const (
	// lostPieces is how many pieces a lost shard is split into. One lost again
	// goes an execution at a time, each alone on its worker. So a case that kills
	// its worker is found in three losses, and nothing beside it takes the blame.
	lostPieces = 64
	aloneAfter = 2
)

// fleet sums up the workers that take work.
type fleet struct {
	ids, slots int
	hosts      map[string]bool
}

func survey(workers []*worker) fleet {
	f, ids := fleet{hosts: map[string]bool{}}, map[string]bool{}
	for _, w := range workers {
		if w.Slots > 0 {
			ids[w.ID], f.hosts[w.Host] = true, true
			f.slots += w.Slots
		}
	}
	f.ids = len(ids)
	return f
}

// Place fills free slots, and returns the jobs to publish.
func (c *Core) Place() []Job {
	var placed []Job
	for c.unplaced > 0 && c.inFlight < c.cfg.Concurrency {
		before := len(placed)
		for _, w := range c.free() {
			if c.inFlight == c.cfg.Concurrency {
				break
			}
			if s, replica := c.choose(w); s != nil {
				placed = append(placed, c.assign(w, s, replica))
			}
		}
		if len(placed) == before {
			break
		}
	}
	return placed
}

// free gives the workers with a slot free: the least loaded first, and equals in
// a shuffled order, which spreads a case's repeats over them.
func (c *Core) free() []*worker {
	var free []*worker
	for _, w := range c.workers {
		if len(w.jobs) < w.Slots && (len(w.jobs) == 0 || !w.jobs[0].alone) {
			free = append(free, w)
		}
	}
	c.random.Shuffle(len(free), func(i, j int) { free[i], free[j] = free[j], free[i] })
	slices.SortStableFunc(free, func(a, b *worker) int { return cmp.Compare(len(a.jobs)*b.Slots, len(b.jobs)*a.Slots) })
	return free
}

// choose picks an empty seat for w, or none.
func (c *Core) choose(w *worker) (*segment, int) {
	s, replica := c.bestWaiting(w)
	if s != nil && s.seats[replica].losses >= aloneAfter && len(w.jobs) > 0 {
		return nil, 0 // w takes nothing more until it is idle and can take this
	}
	// With a few segments to choose from, workers that finish in step do not keep
	// the same partners.
	wantsChoice := c.cfg.Replicas > 1 && c.fleet.ids > c.cfg.Replicas && len(c.waiting) < min(c.fleet.ids, c.cfg.Concurrency)
	if s != nil && (s.seats[replica].losses > 0 || !wantsChoice) {
		return s, replica
	}
	// The bound keeps a fast worker from running far ahead of its partners.
	if c.next == c.cfg.Steps || len(c.waiting) >= 4*c.cfg.Concurrency || c.wouldStraggle(w) {
		return s, replica
	}
	return c.extend(min(c.next+c.size(w), c.cfg.Steps)), 0
}

// bestWaiting finds the most often lost of the empty seats that w may take. It
// starts anywhere, and of a long queue looks only at the first that will do.
func (c *Core) bestWaiting(w *worker) (best *segment, replica int) {
	const enough = 256
	if len(c.waiting) == 0 {
		return nil, 0
	}
	start := c.random.IntN(len(c.waiting))
	for i := 0; i < len(c.waiting) && (best == nil || i < enough); i++ {
		s := c.waiting[(start+i)%len(c.waiting)]
		for r := range s.seats {
			if s.seats[r].empty() && (best == nil || s.seats[r].losses > best.seats[replica].losses) && c.mayTake(w, s) {
				best, replica = s, r
			}
		}
	}
	return best, replica
}

// mayTake keeps replicas on distinct workers, and on distinct hosts while the
// fleet has a host that the segment has not used.
func (c *Core) mayTake(w *worker, s *segment) bool {
	var used []string
	for i := range s.seats {
		switch seat := &s.seats[i]; {
		case seat.empty():
		case seat.id == w.ID:
			return false
		case c.fleet.hosts[seat.host] && !slices.Contains(used, seat.host):
			used = append(used, seat.host)
		}
	}
	if !slices.Contains(used, w.Host) {
		return true
	}
	return len(used) == len(c.fleet.hosts) || !slices.ContainsFunc(c.workers, func(other *worker) bool {
		return other.Slots > 0 && !slices.Contains(used, other.Host) && !s.has(other.ID)
	})
}

func (s *segment) has(id string) bool {
	return slices.ContainsFunc(s.seats, func(seat seat) bool { return !seat.empty() && seat.id == id })
}

// assign places as much of an empty seat on w as suits them both.
func (c *Core) assign(w *worker, s *segment, replica int) Job {
	seat := s.seats[replica]
	size := c.size(w)
	switch {
	case seat.losses >= aloneAfter:
		size = 1
	case seat.losses > 0:
		size = min(size, seat.most)
	case s.Len() <= 2*size:
		size = s.Len() // near enough: a sliver left over would cost a job of its own
	}
	c.cut(s.From + min(size, s.Len()))

	j := &job{Job: Job{c.nextJob, w.Worker, replica, s.Range}, on: w, heard: c.tick, alone: seat.losses >= aloneAfter, pace: w.pace}
	c.nextJob++
	c.jobs[j.ID] = j
	w.jobs = append(w.jobs, j)
	c.inFlight++
	c.pace += j.pace
	c.place(s, j)
	return j.Job
}
