package record

import (
	"errors"
	"fmt"
	"math"

	"github.com/flipgate/flipgate/protocol"
)

// blockFormat opens every packed block. Ledgers keep blocks as they came, so
// Unpack must go on reading every format that was ever written.
const blockFormat = 1

// Packed is a block as it travels and rests. The replies are compressed apart
// from the rest, because a verdict does not need them.
type Packed struct {
	Scores, Replies []byte
}

// Pack encodes and compresses the block.
func (b *Block) Pack() Packed {
	w := append(make(writer, 0, 64*len(b.scores)+6*len(b.calls)+16), blockFormat)
	w.int(int64(len(b.scores)))
	for i := range b.scores {
		w.score(&b.scores[i])
	}
	// Like numbers stand together, as columns, because that compresses best.
	w.int(int64(len(b.calls)))
	for _, c := range b.calls {
		w.int(int64(c.score))
	}
	for _, c := range b.calls {
		w.int(c.took)
	}
	var end int64
	for _, c := range b.calls {
		w.int(c.start - end)
		end = c.start + c.took
	}

	replies := make(writer, 0, b.replyBytes+4*len(b.replies)+4)
	replies.int(int64(len(b.replies)))
	for _, reply := range b.replies {
		replies.text(reply)
	}
	return Packed{Scores: Compress(w), Replies: Compress(replies)}
}

// Unpack is the inverse of Pack. With nil Replies, every reply reads as empty.
func (p Packed) Unpack() (*Block, error) {
	data, err := halfDecoder().DecodeAll(p.Scores, nil)
	if err != nil {
		return nil, fmt.Errorf("damaged shard: %w", err)
	}
	if len(data) == 0 || data[0] != blockFormat {
		return nil, errors.New("shard of an unknown format; upgrade flipgate")
	}
	r := reader{data: data[1:]}
	b := &Block{scores: make([]scored, r.count(scoreBytes))}
	for i := range b.scores {
		r.score(&b.scores[i])
	}
	b.calls = make([]call, r.count(3))
	for i := range b.calls {
		b.calls[i].score = uint32(r.below(len(b.scores)))
	}
	for i := range b.calls {
		b.calls[i].took = r.below(math.MaxInt64 / 1000)
	}
	var end int64
	for i := range b.calls {
		b.calls[i].start = end + r.int()
		end = b.calls[i].start + b.calls[i].took
	}
	if !r.finished() {
		return nil, errors.New("damaged shard: its scores do not decode")
	}
	if p.Replies == nil {
		return b, nil
	}
	return b, b.unpackReplies(p.Replies)
}

func (b *Block) unpackReplies(packed []byte) error {
	data, err := halfDecoder().DecodeAll(packed, nil)
	if err != nil {
		return fmt.Errorf("damaged shard: %w", err)
	}
	r := reader{data: data}
	b.replies = make([]string, r.count(1))
	for i := range b.replies {
		b.replies[i] = r.text()
	}
	for _, s := range b.scores {
		r.bad = r.bad || int(s.reply) >= len(b.replies)
	}
	if !r.finished() {
		return errors.New("damaged shard: its replies do not decode")
	}
	return nil
}

// scoreBytes is the least that a score takes.
const scoreBytes = 12

var outcomes = []protocol.Outcome{protocol.Correct, protocol.Wrong, protocol.Refused, protocol.Unscored, protocol.Error}

func (w *writer) score(s *scored) {
	for _, text := range [...]string{string(s.Outcome), s.Reading, string(s.ErrorKind), s.Error, s.BadTrace, s.Model} {
		w.text(text)
	}
	w.int(int64(s.reply))
	w.int(int64(s.ReplyHash))
	w.bool(s.Declined)
	for _, n := range [...]int64{s.TokensIn, s.TokensOut, int64(math.Float64bits(s.USD))} {
		w.int(n)
	}
}

func (r *reader) score(s *scored) {
	outcome := r.bytes()
	for _, known := range outcomes {
		if string(outcome) == string(known) {
			s.Outcome = known
		}
	}
	s.Reading, s.ErrorKind, s.Error = r.text(), protocol.ErrorKind(r.text()), r.text()
	s.BadTrace, s.Model = r.text(), r.text()
	s.reply, s.ReplyHash, s.Declined = uint32(r.below(math.MaxInt32)), uint64(r.int()), r.bool()
	s.TokensIn, s.TokensOut, s.USD = r.int(), r.int(), math.Float64frombits(uint64(r.int()))
	if s.Outcome == "" || (s.Reading == "") != (s.Outcome == protocol.Error) || math.IsNaN(s.USD) || math.IsInf(s.USD, 0) {
		r.bad = true
	}
}
