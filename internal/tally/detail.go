package tally

import (
	"cmp"
	"slices"

	"github.com/flipgate/flipgate/internal/record"
)

const heatBuckets = 100

// detail is what is kept of a flipped case alone. It takes a second pass, since
// neither the flip nor the commonest reading is known until the end of the first.
type detail struct {
	ByWorker []Share
	Heat     []Bucket
}

type shareKey struct {
	entry  int64
	index  int32
	worker int32
}

func (f *folder) addDetails(executions Executions) error {
	if f.run.Flips == 0 {
		return nil
	}
	t, plan := f.table, f.run.Plan
	ranks := f.prepareDetails()
	shares := map[shareKey]int64{}
	for e, err := range executions {
		if err != nil {
			return err
		}
		if !inPlan(plan, e.Ref) || !t.Rows[e.Case].Flipped {
			continue
		}
		outcome, _ := codeOf(e.Outcome)
		id, _, _, known := f.find(e, outcome)
		if !known { // a live run has stored it since the first pass
			continue
		}
		bucket := t.Details[e.Case].bucket(plan, e.Repeat)
		bucket.Executions++
		if outcome == failed {
			bucket.Errors++
			continue
		}
		if ranks[id] > 0 {
			bucket.Deviations++
		}
		shares[shareKey{id, int32(e.Case), int32(f.fleet.ids.number(e.Worker))}]++
	}
	for key, count := range shares {
		d := t.Details[int(key.index)]
		d.ByWorker = append(d.ByWorker, Share{f.fleet.ids.list[key.worker], int(ranks[key.entry]), count})
	}
	for _, d := range t.Details {
		slices.SortFunc(d.ByWorker, func(a, b Share) int {
			return cmp.Or(cmp.Compare(a.Worker, b.Worker), cmp.Compare(a.Reading, b.Reading))
		})
	}
	return nil
}

// prepareDetails gives each flipped case an empty detail. It returns, by entry
// id, the place of each of their readings in Case.Readings.
func (f *folder) prepareDetails() (ranks []int32) {
	t := f.table
	t.Details = make(map[int]*detail, f.run.Flips)
	ranks = make([]int32, len(t.Firsts)+len(t.Others))
	var ids []int64
	for index, row := range t.Rows {
		if !row.Flipped {
			continue
		}
		t.Details[index] = &detail{Heat: emptyHeat(f.run.Plan.Repeats)}
		ids = ids[:0]
		t.entries(index, func(id int64, e *entry) {
			if e.Code != failed {
				ids = append(ids, id)
			}
		})
		slices.SortFunc(ids, func(a, b int64) int {
			return compareReadings(t.reading(index, t.entry(a)), t.reading(index, t.entry(b)))
		})
		for rank, id := range ids {
			ranks[id] = int32(rank)
		}
	}
	return ranks
}

// heatWidth is the number of repeats in every bucket but perhaps the last.
func heatWidth(repeats int) int { return (repeats + heatBuckets - 1) / heatBuckets }

func emptyHeat(repeats int) []Bucket {
	width := heatWidth(repeats)
	heat := make([]Bucket, (repeats+width-1)/width)
	for i := range heat {
		heat[i] = Bucket{From: i * width, To: min((i+1)*width, repeats)}
	}
	return heat
}

func (d *detail) bucket(plan record.Plan, repeat int) *Bucket {
	return &d.Heat[repeat/heatWidth(plan.Repeats)]
}
