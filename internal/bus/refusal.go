package bus

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
)

// refusedFor is how long a bus that was once let in goes on asking while it is
// refused, which is time enough to replace a credentials file.
const refusedFor = time.Minute

var errorHints = []struct {
	words   []string
	fix     string
	refusal bool // asking again will not help
}{
	{
		[]string{"authorization violation", "authentication expired", "authentication revoked", "signing nonce", "nkeys not supported"},
		"check FLIPGATE_NATS_TOKEN, --nats-creds, --nats-nkey or the password in the address", true,
	},
	{
		[]string{"x509", "remote error: tls", "secure connection", "rootca", "root certificate", "client certificate"},
		"check --nats-ca, --nats-cert and --nats-key", true,
	},
	{[]string{"tls"}, "check that the server is up, and --nats-ca, --nats-cert and --nats-key", false},
}

// diagnose goes by an error's words, since the library keeps the type of few.
func diagnose(err error) (fix string, refusal bool) {
	text := strings.ToLower(err.Error())
	for _, hint := range errorHints {
		for _, words := range hint.words {
			if strings.Contains(text, words) {
				return hint.fix, hint.refusal
			}
		}
	}
	return "check that the server is up and that --nats names it", false
}

func (b *Bus) connectError(url string, err error) error {
	fix, _ := diagnose(err)
	return errors.New(b.redact.Replace(fmt.Sprintf("cannot connect to NATS at %s: %v; %s", url, err, fix)))
}

// admission follows a connection's attempts. The library makes its calls in turn.
type admission struct {
	once         bool      // it has been let in
	refusedSince time.Time // zero unless the last attempt was refused
}

// failed reports whether to give up.
func (a *admission) failed(now time.Time, refusal bool) bool {
	if !refusal {
		a.refusedSince = time.Time{}
		return false
	}
	if a.refusedSince.IsZero() {
		a.refusedSince = now
	}
	return !a.once || now.Sub(a.refusedSince) >= refusedFor
}

func (b *Bus) onAttempts(url string) []nats.Option {
	var a admission
	return []nats.Option{
		nats.ConnectHandler(func(*nats.Conn) { a = admission{once: true} }),
		nats.ReconnectHandler(func(*nats.Conn) {
			a = admission{once: true}
			b.onReconnection()
		}),
		nats.ReconnectErrHandler(func(_ *nats.Conn, err error) {
			fix, refusal := diagnose(err)
			if a.failed(time.Now(), refusal) {
				b.refuse(b.connectError(url, err))
			} else {
				b.Warn("cannot connect to NATS; trying again", fmt.Errorf("%w; %s", err, fix))
			}
		}),
	}
}

// errUnmade is a worker's error for stores that do not exist and that it may not make.
var errUnmade = errors.New("the namespace has no streams yet")

// onError takes a denied request to make a store as the operator's wish, if this is a worker.
func (b *Bus) onError(err error, worker bool) {
	text := err.Error()
	making := strings.Contains(text, `"$JS.API.STREAM.CREATE.`) || strings.Contains(text, `"$JS.API.INFO"`)
	if !worker || !making || !errors.Is(err, nats.ErrPermissionViolation) {
		b.Warn("NATS reported an error", err)
		return
	}
	b.barCreating()
}
