package target

import (
	"crypto/tls"
	"errors"
	"math/rand/v2"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/flipgate/flipgate/protocol"
)

// unreached judges an attempt whose connection failed.
func (e *endpoint) unreached(x *exchange, err error) *Error {
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	x.again, x.wait = !untrusted, backoff(x.attempts)
	return failure(protocol.Transport, "the connection failed: %s", e.secrets.message(err.Error()))
}

// rejected judges an attempt whose status is not 2xx.
func (e *endpoint) rejected(x *exchange, status int, header http.Header, body []byte) *Error {
	failed := failure(protocol.Transport, "%s", strings.TrimSpace("HTTP "+strconv.Itoa(status)+" "+http.StatusText(status))).
		with(": ", e.secrets.message(complaint(body)))
	switch {
	case quotaSpent(status, body):
		return failed.with("; the quota is spent, so raise it or ", e.keyAdvice).stop()
	case status == http.StatusUnauthorized, status == http.StatusForbidden:
		return failed.with("; ", e.keyAdvice).stop()
	case status == http.StatusNotFound:
		return failed.with("; ", e.placeAdvice).stop()
	case status < http.StatusBadRequest:
		return failed.with("; ", "redirects are not followed, so give the final address")
	case status != http.StatusRequestTimeout && status != http.StatusTooManyRequests && status < http.StatusInternalServerError:
		return failed
	}
	wait, asked := retryAfter(header, time.Now())
	switch {
	case !asked:
		wait = backoff(x.attempts)
	case wait > e.timeout:
		return failure(protocol.Transport, "%s; it asks for a wait of %s, beyond the timeout of %s, so resume later",
			failed.Message, wait.Round(time.Millisecond), e.timeout).stop()
	}
	if status == http.StatusTooManyRequests && x.call.Pacer != nil {
		x.call.Pacer.Slow(wait)
	}
	// Calls that were told the same moment should not all come back at it.
	x.again, x.wait = true, wait+rand.N(min(wait/10, time.Second)+1)
	return failed
}

// complaint is the message of an error response, or else all of it.
func complaint(body []byte) string {
	if validJSON(body) {
		for _, found := range gjson.GetManyBytes(body, "error.message", "error", "message", "detail") {
			if found.Str != "" {
				return found.Str
			}
		}
	}
	return string(body)
}

var (
	quotaCode = regexp.MustCompile(`^(insufficient_quota|credit_balance_exhausted|billing_error|billing_hard_limit_reached|\w+_(spend|usage)_limit_(exceeded|reached))$`)
	// Anthropic tells these from a bad request by the wording alone.
	quotaWords = regexp.MustCompile(`(?i)credit balance is too low|reached your (specified )?(workspace )?API usage limits`)
)

func quotaSpent(status int, body []byte) bool {
	if status == http.StatusPaymentRequired {
		return true
	}
	if !validJSON(body) {
		return false
	}
	for _, code := range gjson.GetManyBytes(body, "error.code", "error.type", "error.details.error_code", "error", "code") {
		if quotaCode.MatchString(code.Str) {
			return true
		}
	}
	return quotaWords.MatchString(gjson.GetBytes(body, "error.message").Str)
}

// backoff is the wait after so many attempts: half a second, doubling up to
// eight, less up to a quarter.
func backoff(attempts int) time.Duration {
	wait := 500 * time.Millisecond << min(attempts-1, 4)
	return wait - rand.N(wait/4)
}

// retryAfter gives the wait that a response asks for, if it asks in a known way.
func retryAfter(header http.Header, now time.Time) (time.Duration, bool) {
	if wait, ok := amount(header.Get("Retry-After-Ms"), time.Millisecond); ok {
		return wait, true
	}
	value := header.Get("Retry-After")
	if wait, ok := amount(value, time.Second); ok {
		return wait, true
	}
	until, err := http.ParseTime(value)
	if err != nil {
		return 0, false
	}
	if sent, err := http.ParseTime(header.Get("Date")); err == nil {
		now = sent // the server's clock may differ from ours
	}
	return max(until.Sub(now), 0), true
}

var decimal = regexp.MustCompile(`^(\d+\.?\d*|\.\d+)$`)

func amount(text string, unit time.Duration) (time.Duration, bool) {
	const century = float64(100 * 365 * 24 * time.Hour)
	if !decimal.MatchString(text) {
		return 0, false
	}
	n, _ := strconv.ParseFloat(text, 64) // too large a number gives +Inf
	return time.Duration(min(n*float64(unit), century)), true
}
