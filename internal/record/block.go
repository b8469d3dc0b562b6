package record

import (
	"iter"
	"time"

	"github.com/cespare/xxhash/v2"
)

// Block holds the executions of one shard, in step order. Equal scores and equal
// replies are kept once. The zero value is an empty block.
type Block struct {
	scores  []scored
	replies []string
	calls   []call

	// Most replies have one score, so only the further ones are indexed by value.
	firstScore map[string]uint32 // by reply
	otherScore map[scored]uint32
	replyBytes int
}

type scored struct {
	Score
	reply uint32
}

// call is one execution, with its times in microseconds.
type call struct {
	score       uint32
	start, took int64
}

// ScoreID is a block's handle on a score and its reply.
type ScoreID uint32

// HashReply gives a reply's [Score.ReplyHash].
func HashReply(reply string) uint64 { return xxhash.Sum64String(reply) }

// Intern stores a score and its reply, unless the block has them already.
func (b *Block) Intern(score Score, reply string) ScoreID {
	if b.firstScore == nil {
		b.firstScore, b.otherScore = map[string]uint32{}, map[scored]uint32{}
	}
	next := uint32(len(b.scores))
	first, known := b.firstScore[reply]
	if !known {
		b.firstScore[reply] = next
		b.scores = append(b.scores, scored{score, uint32(len(b.replies))})
		b.replies = append(b.replies, reply)
		b.replyBytes += len(reply)
		return ScoreID(next)
	}
	entry := scored{score, b.scores[first].reply}
	if entry == b.scores[first] {
		return ScoreID(first)
	}
	if other, known := b.otherScore[entry]; known {
		return ScoreID(other)
	}
	b.otherScore[entry] = next
	b.scores = append(b.scores, entry)
	return ScoreID(next)
}

// Add appends an execution.
func (b *Block) Add(id ScoreID, start time.Time, took time.Duration) {
	b.calls = append(b.calls, call{uint32(id), start.UnixMicro(), took.Microseconds()})
}

// Len is the number of executions.
func (b *Block) Len() int { return len(b.calls) }

// ReplyBytes is the size of the distinct replies interned so far.
func (b *Block) ReplyBytes() int { return b.replyBytes }

// Fill sets e's score, reply and times to those of the i-th execution.
func (b *Block) Fill(i int, e *Execution) {
	c := b.calls[i]
	s := &b.scores[c.score]
	e.Score, e.Reply = &s.Score, ""
	if b.replies != nil {
		e.Reply = b.replies[s.reply]
	}
	e.Start, e.Took = time.UnixMicro(c.start), time.Duration(c.took)*time.Microsecond
}

// Slice copies executions from up to, but not including, to.
func (b *Block) Slice(from, to int) *Block {
	var part Block
	var e Execution
	for i := from; i < to; i++ {
		b.Fill(i, &e)
		part.Add(part.Intern(*e.Score, e.Reply), e.Start, e.Took)
	}
	return &part
}

// Scores gives each distinct score with the number of executions that have it.
func (b *Block) Scores() iter.Seq2[*Score, int64] {
	return func(yield func(*Score, int64) bool) {
		counts := make([]int64, len(b.scores))
		for _, c := range b.calls {
			counts[c.score]++
		}
		for i, n := range counts {
			if !yield(&b.scores[i].Score, n) {
				return
			}
		}
	}
}
