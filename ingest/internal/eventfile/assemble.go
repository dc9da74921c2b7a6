package eventfile

import (
	"fmt"
	"math"
	"strings"
	"unicode/utf8"

	"github.com/zeebo/xxh3"

	"github.com/mopicheck/mopicheck/ingest/event"
)

// assembler makes an event of a row. SQL may have put anything in the row, so
// numbers are held to their ranges and credentials are masked once more.
type assembler struct {
	spec *event.Spec
	lost event.Loss // with the columns that the file lacks

	made   event.Event
	origin event.Origin
	target event.Target
	caller event.Caller
	reply  event.Reply
}

// event returns an event that is valid as long as the row.
func (a *assembler) event(r *row) *event.Event {
	const anyLoss = event.LostHeaders | event.LostQuery | event.LostTime
	a.origin = event.Origin{
		File: r[colFile].Text, Alone: r[colAlone].Number != 0,
		Lost: event.Loss(r[colLost].Number)&anyLoss | a.lost, Resolution: count(r[colResolution].Number),
	}
	a.target = event.Target{
		Method: strings.ToUpper(r[colMethod].Text), Path: bounded(a.spec.MaskTarget(r[colPath].Text)),
		Host: strings.Clone(r[colHost].Text), // the tally keeps a foreign one
	}
	if query := r[colQuery].Text; query != "" {
		a.target.Query = bounded(a.spec.MaskTarget("?" + query)[1:])
	}
	a.caller = event.Caller{
		APIUser: r[colAPIUser].Text, Token: a.fingerprint(r[colToken].Text), Login: r[colLogin].Text, Client: r[colClient].Text,
		Account: r[colAccount].Text, UserField: r[colUserField].Text, Headers: event.Headers(r[colHeaders].Text), UserAgent: r[colUserAgent].Text,
	}
	a.reply = event.Reply{
		IfNoneMatch: r[colIfNoneMatch].Text, ETag: r[colETag].Text, State: r[colState].Text,
		Code: r[colCode].Text, Reason: r[colReason].Text, RetryAfter: count(r[colRetryAfter].Number),
	}
	if status := r[colStatus].Number; status >= 100 && status <= 599 {
		a.reply.Status = int16(status)
	}
	a.made = event.Event{
		Time: r[colTime].Number, Line: max(r[colLine].Number, 0), Duration: count(r[colDuration].Number),
		Origin: &a.origin, Target: &a.target, Caller: &a.caller, Reply: &a.reply,
	}
	return &a.made
}

func (a *assembler) fingerprint(token string) string {
	if token == "" || len(token) == 16 && strings.Trim(token, "0123456789abcdef") == "" {
		return token
	}
	var header string
	if len(a.spec.TokenHeaders) > 0 {
		header = a.spec.TokenHeaders[0]
	}
	// A placeholder gives no digits, and so no token.
	_, digits, _ := strings.Cut(a.spec.MaskHeader(header, token), ":")
	return digits
}

func count(n int64) int32 { return int32(min(max(n, 0), math.MaxInt32)) }

func validText(text string) string {
	if utf8.ValidString(text) { // far quicker than ToValidUTF8 finds the same
		return text
	}
	return strings.ToValidUTF8(text, "\uFFFD")
}

// bounded returns valid text of at most event.MaxValue bytes. Values that differ stay different.
func bounded(text string) string {
	if text = validText(text); len(text) <= event.MaxValue {
		return text
	}
	return fmt.Sprintf("%s…%016x", strings.ToValidUTF8(text[:event.MaxValue-32], ""), xxh3.HashString(text))
}
