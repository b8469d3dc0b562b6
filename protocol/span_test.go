package protocol

import "testing"

func TestTraceparent(t *testing.T) {
	trace, id := [16]byte{0: 0xab, 15: 1}, [8]byte{7: 0xf}
	for want, span := range map[string]Span{
		"": {},
		"00-ab000000000000000000000000000001-000000000000000f-00": {trace, id, false},
		"00-ab000000000000000000000000000001-000000000000000f-01": {trace, id, true},
	} {
		if got := span.Traceparent(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
