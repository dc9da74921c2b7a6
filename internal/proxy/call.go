package proxy

import (
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/mopicheck/mopicheck/ingest/event"
	"github.com/mopicheck/mopicheck/rules"
)

// call is one exchange, for the goroutine that serves it.
type call struct {
	// request is masked before it is decided on, so the proxy and a later
	// reader of its recording go by the same bytes.
	request  event.Request
	event    *event.Event // nil if it is out of scope
	protocol string
	remark   string // where the reply is not the upstream's whole own
	recorded bool
}

// masker turns HTTP messages into records that hold no credential.
type masker struct {
	spec *event.Spec
	// Any other request header is kept as a fingerprint, since any may carry a key.
	readable     []string
	replyHeaders []string // no others are kept
}

func newMasker(spec *event.Spec, policy *rules.Policy) masker {
	return masker{
		spec:         spec,
		readable:     append([]string{"user-agent", "if-none-match", "content-length", "connection", spec.UserHeader, spec.UserField}, policy.DefinedHeaders...),
		replyHeaders: []string{"cache-control", "content-type", "date", "etag", "retry-after", spec.ReasonHeader},
	}
}

func (m *masker) newCall(r *http.Request, to *upstream) *call {
	target := to.apiPath(r.URL.EscapedPath())
	if r.URL.RawQuery != "" {
		target += "?" + escapeInvalid(r.URL.RawQuery)
	}
	headers := append(make([]event.Header, 0, len(r.Header)+1), header("host", to.Host))
	for _, name := range slices.Sorted(maps.Keys(r.Header)) {
		lower := strings.ToLower(name)
		for _, value := range r.Header[name] {
			if !slices.Contains(m.readable, lower) && !isBlank(value) || m.isSecret(lower, value) {
				value = m.spec.MaskHeader(lower, value)
			}
			headers = append(headers, header(lower, value))
		}
	}
	return &call{protocol: r.Proto, request: event.Request{
		Resolution: time.Microsecond, Method: []byte(r.Method), Target: []byte(to.origin() + m.spec.MaskTarget(target)), Headers: headers,
	}}
}

func (m *masker) setReply(c *call, status int, headers http.Header) {
	c.request.Status, c.request.ReplyHeaders = status, nil
	for _, name := range m.replyHeaders {
		value := headers.Get(name)
		if m.isSecret(name, value) {
			value = m.spec.MaskHeader(name, value)
		}
		if value != "" {
			c.request.ReplyHeaders = append(c.request.ReplyHeaders, header(name, value))
		}
	}
}

func header(name, value string) event.Header {
	return event.Header{Name: []byte(name), Value: []byte(value)}
}

// isBlank knows the values that ingest takes for none, which a fingerprint would turn into one.
func isBlank(value string) bool {
	value = strings.TrimSpace(value)
	return value == "" || value == "-"
}

// isSecret holds a header to the rules for a query parameter. Text that JSON cannot carry counts too.
func (m *masker) isSecret(name, value string) bool {
	switch {
	case isBlank(value):
		return false
	case slices.Contains(m.spec.TokenHeaders, name) || !utf8.ValidString(value):
		return true
	case name == "user-agent" && strings.ContainsAny(value, " :=") && m.spec.Excerpt([]byte(value)) != value:
		return true
	case name == m.spec.UserHeader:
		// After a prefix such as "userid:" stands an id, though it may begin as tokens do.
		value, _, _ = strings.Cut(value, ":")
	}
	pair := "?" + name + "=" + url.QueryEscape(value)
	return m.spec.MaskTarget(pair) != pair
}

// escapeInvalid keeps queries apart whose bytes are no UTF-8, which JSON would all spell alike.
func escapeInvalid(query string) string {
	if utf8.ValidString(query) {
		return query
	}
	var out strings.Builder
	for i := range len(query) {
		if query[i] < utf8.RuneSelf {
			out.WriteByte(query[i])
		} else {
			out.WriteString(url.QueryEscape(query[i : i+1]))
		}
	}
	return out.String()
}
