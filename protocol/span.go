package protocol

import "encoding/hex"

// Span places a run, a shard or an execution in the run's OpenTelemetry trace.
type Span struct {
	TraceID [16]byte
	SpanID  [8]byte
	Sampled bool
}

// Traceparent gives the span as a W3C traceparent header, or "" for the zero Span.
func (s Span) Traceparent() string {
	if s.TraceID == [16]byte{} {
		return ""
	}
	flags := "-00"
	if s.Sampled {
		flags = "-01"
	}
	return "00-" + hex.EncodeToString(s.TraceID[:]) + "-" + hex.EncodeToString(s.SpanID[:]) + flags
}
