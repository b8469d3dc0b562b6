package ledger

import (
	"database/sql"
	"encoding/json"
	"fmt"
	"iter"
	"slices"
	"sort"
	"sync"

	"github.com/flipgate/flipgate/internal/record"
)

const (
	pageCases  = 512
	pageBytes  = 512 << 10
	cacheBytes = 16 << 20
)

// page is a run of consecutive cases, which are stored and read together.
type page struct {
	first  int
	labels []record.Label
	texts  []record.Text
	bytes  int
}

func (p *page) add(c *record.Case) {
	p.labels, p.texts = append(p.labels, c.Label), append(p.texts, c.Text)
	p.bytes += c.Size()
}

func (p *page) full() bool { return len(p.labels) >= pageCases || p.bytes >= pageBytes }

func (l *Ledger) storePage(seq int64, p *page) error {
	labels, err := json.Marshal(p.labels)
	if err != nil {
		return err
	}
	texts, err := json.Marshal(p.texts)
	if err != nil {
		return err
	}
	return l.exec(`INSERT INTO pages VALUES (?, ?, ?, ?)`, seq, p.first, record.Compress(labels), record.Compress(texts))
}

// unpackJSON returns the size of the JSON.
func unpackJSON(blob []byte, into any) (int, error) {
	data, err := record.Decompress(blob)
	if err == nil {
		err = json.Unmarshal(data, into)
	}
	if err != nil {
		return 0, fmt.Errorf("damaged cases in the ledger: %w", err)
	}
	return len(data), nil
}

// Labels gives every case's label, in plan order.
func (r *Run) Labels() iter.Seq2[*record.Label, error] {
	return func(yield func(*record.Label, error) bool) {
		err := r.ledger.each(func(rows *sql.Rows) (bool, error) {
			var blob []byte
			var labels []record.Label
			if err := rows.Scan(&blob); err != nil {
				return false, err
			}
			if _, err := unpackJSON(blob, &labels); err != nil {
				return false, err
			}
			for i := range labels {
				if !yield(&labels[i], nil) {
					return false, nil
				}
			}
			return true, nil
		}, `SELECT labels FROM pages WHERE run = ? ORDER BY first`, r.seq)
		if err != nil {
			yield(nil, err)
		}
	}
}

// Cases gives every case, in plan order.
func (r *Run) Cases() iter.Seq2[record.Case, error] {
	return func(yield func(record.Case, error) bool) {
		for i := range r.Plan.Cases {
			if c, err := r.Case(i); !yield(c, err) || err != nil {
				return
			}
		}
	}
}

// pageCache keeps the pages read last, ordered by their first case. A small suite
// stays in it whole, and a large one passes through.
type pageCache struct {
	sync.Mutex
	pages []*page
	bytes int
}

// Case gives the case at a place in the plan, from 0. Neighbours are quick to fetch.
func (r *Run) Case(index int) (record.Case, error) {
	cache := r.pages
	cache.Lock()
	defer cache.Unlock()
	at := sort.Search(len(cache.pages), func(i int) bool { return cache.pages[i].first+len(cache.pages[i].labels) > index })
	if at == len(cache.pages) || cache.pages[at].first > index {
		p, err := r.readPage(index)
		if err != nil {
			return record.Case{}, err
		}
		if cache.bytes += p.bytes; cache.bytes > cacheBytes {
			cache.pages, cache.bytes, at = nil, p.bytes, 0
		}
		cache.pages = slices.Insert(cache.pages, at, p)
	}
	p := cache.pages[at]
	return record.Case{Label: p.labels[index-p.first], Text: p.texts[index-p.first]}, nil
}

func (r *Run) readPage(index int) (*page, error) {
	var p page
	var labels, texts []byte
	err := r.ledger.db.QueryRow(`SELECT first, labels, texts FROM pages WHERE run = ? AND first <= ? ORDER BY first DESC LIMIT 1`, r.seq, index).
		Scan(&p.first, &labels, &texts)
	if err != nil {
		return nil, fmt.Errorf("case %d of run %s: %w", index+1, r.ID, err)
	}
	labelBytes, err := unpackJSON(labels, &p.labels)
	if err != nil {
		return nil, err
	}
	textBytes, err := unpackJSON(texts, &p.texts)
	if err != nil {
		return nil, err
	}
	if index-p.first >= len(p.labels) || len(p.labels) != len(p.texts) {
		return nil, fmt.Errorf("run %s has no case %d", r.ID, index+1)
	}
	p.bytes = 2 * (labelBytes + textBytes) // decoded, they take about twice their JSON
	return &p, nil
}
