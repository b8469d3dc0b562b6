package telemetry

import (
	"strings"
	"time"

	commonpb "go.opentelemetry.io/proto/otlp/common/v1"
	tracepb "go.opentelemetry.io/proto/otlp/trace/v1"

	"github.com/flipgate/flipgate/internal/record"
	"github.com/flipgate/flipgate/protocol"
)

// Why an execution is in the trace.
const (
	keptSampled    = "sampled"
	keptWrong      = "wrong"
	keptError      = "error"
	keptBadTrace   = "bad_trace"
	keptFlip       = "flip"
	keptCommonest  = "commonest"
	keptMustAnswer = "must_answer"
)

// keptAlone says why an execution is traced, as far as that shows in the execution
// alone. Workers export just these, and the coordinator counts on that.
func keptAlone(s *record.Score, step, sampleEvery int64) string {
	switch {
	case s.Outcome == protocol.Wrong:
		return keptWrong
	case s.Outcome == protocol.Error:
		return keptError
	case s.BadTrace != "":
		return keptBadTrace
	case record.Sampled(step, sampleEvery):
		return keptSampled
	}
	return ""
}

// trace is what the spans of a run have in common.
type trace struct {
	id     [16]byte
	run    string
	cases  int
	sealed bool // spans then say nothing of which case, nor of what was read
}

// shard is the span of a job.
type shard struct {
	*trace
	record.Shard
}

func (s *shard) span() *tracepb.Span {
	a := s.attributes().number("flipgate.shard.executions", s.To-s.From)
	return newSpan("shard", record.ShardSpan(s.id, s.Job), record.RunSpan(s.id), s.Start, s.End, a)
}

func (s *shard) attributes() *attributes {
	return new(attributes).text("flipgate.run.id", s.run).text("flipgate.worker.id", s.Worker).number("flipgate.replica", int64(s.Replica))
}

// execution is the span of one call.
type execution struct {
	shard  *shard
	step   int64
	score  *record.Score
	start  int64 // Unix microseconds
	took   time.Duration
	caseID string
	kept   string
}

func (s *shard) execution(step int64, e *record.Execution, caseID, kept string) *execution {
	return &execution{s, step, e.Score, e.Start.UnixMicro(), e.Took, caseID, kept}
}

func (e *execution) span() *tracepb.Span {
	s, score := e.shard, e.score
	_, repeat := record.Plan{Cases: s.cases}.At(e.step)
	a := s.attributes().number("flipgate.repeat", int64(repeat)).text("flipgate.outcome", string(score.Outcome)).
		text("flipgate.kept", e.kept).text("error.type", string(score.ErrorKind))
	if score.TokensIn+score.TokensOut > 0 {
		a.number("gen_ai.usage.input_tokens", score.TokensIn).number("gen_ai.usage.output_tokens", score.TokensOut)
	}
	fault := e.kept
	if !s.sealed {
		a.text("flipgate.case.id", e.caseID).text("flipgate.reading", score.Reading).text("gen_ai.response.model", score.Model)
		if detail := score.Error + score.BadTrace; detail != "" {
			fault = detail
		}
	}
	start := time.UnixMicro(e.start)
	span := newSpan("execution", record.ExecutionSpan(s.id, s.Job, e.step), record.ShardSpan(s.id, s.Job), start, start.Add(e.took), a)
	span.Kind = tracepb.Span_SPAN_KIND_CLIENT
	if e.kept != keptSampled && e.kept != keptCommonest {
		span.Status = failure(fault)
	}
	return span
}

// made is a span that is ready.
type made struct{ *tracepb.Span }

func (m made) span() *tracepb.Span { return m.Span }

// newSpan makes a root if parent is the zero Span.
func newSpan(name string, id, parent protocol.Span, start, end time.Time, a *attributes) *tracepb.Span {
	const sampledFlag = 1
	span := &tracepb.Span{
		Name: name, Kind: tracepb.Span_SPAN_KIND_INTERNAL, TraceId: id.TraceID[:], SpanId: id.SpanID[:], Flags: sampledFlag,
		StartTimeUnixNano: uint64(start.UnixNano()), EndTimeUnixNano: uint64(max(start.UnixNano(), end.UnixNano())), Attributes: a.list,
	}
	if parent != (protocol.Span{}) {
		span.ParentSpanId = parent.SpanID[:]
	}
	return span
}

func failure(message string) *tracepb.Status {
	return &tracepb.Status{Code: tracepb.Status_STATUS_CODE_ERROR, Message: clean(message)}
}

type attributes struct{ list []*commonpb.KeyValue }

// text leaves out an empty value.
func (a *attributes) text(key, value string) *attributes {
	if value != "" {
		a.list = append(a.list, &commonpb.KeyValue{Key: key, Value: &commonpb.AnyValue{Value: &commonpb.AnyValue_StringValue{StringValue: clean(value)}}})
	}
	return a
}

func (a *attributes) number(key string, value int64) *attributes {
	a.list = append(a.list, &commonpb.KeyValue{Key: key, Value: &commonpb.AnyValue{Value: &commonpb.AnyValue_IntValue{IntValue: value}}})
	return a
}

// clean keeps a batch within a collector's size limit, and keeps out bytes that are
// not UTF-8, one of which would make the whole batch impossible to encode.
func clean(text string) string {
	const longest = 512
	if len(text) > longest {
		text = strings.ToValidUTF8(text[:longest], "") + "…"
	}
	return strings.ToValidUTF8(text, "\uFFFD")
}
