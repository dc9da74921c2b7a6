package har

import (
	"bytes"
	"net/http"
	"slices"
	"time"

	"github.com/mopicheck/mopicheck/ingest/event"
	"github.com/mopicheck/mopicheck/ingest/internal/document"
	"github.com/mopicheck/mopicheck/ingest/internal/jsonscan"
	"github.com/mopicheck/mopicheck/ingest/internal/timestamp"
)

// entry is what matters of one element of log.entries. It points into the scanner's memory.
type entry struct {
	request          event.Request
	started, elapsed []byte
	content          content
	cached, blocked  bool
	hasServer        bool
	requests         int // more than one where the bytes between two entries are lost
}

func (e *entry) decode(s *jsonscan.Scanner) {
	e.request.Reset()
	e.started, e.elapsed, e.content = nil, nil, content{}
	e.cached, e.blocked, e.hasServer, e.requests = false, false, false, 0
	for name := range s.Members() {
		switch string(name) {
		case "startedDateTime":
			e.started = s.Text()
		case "time":
			e.elapsed = s.Text()
		case "request":
			e.requests++
			e.decodeRequest(s)
		case "response":
			e.decodeResponse(s)
		case "serverIPAddress":
			e.hasServer = len(s.Text()) > 0
		default:
			e.decodeMark(s, name)
		}
	}
}

func (e *entry) decodeRequest(s *jsonscan.Scanner) {
	for name := range s.Members() {
		switch string(name) {
		case "method":
			e.request.Method = bytes.TrimSpace(s.Text())
		case "url":
			e.request.Target = bytes.TrimSpace(s.Text())
		case "headers":
			e.request.Headers = appendHeaders(e.request.Headers, s)
		}
	}
}

func (e *entry) decodeResponse(s *jsonscan.Scanner) {
	for name := range s.Members() {
		switch string(name) {
		case "status":
			e.request.Status = document.Status(s.Text())
		case "headers":
			e.request.ReplyHeaders = appendHeaders(e.request.ReplyHeaders, s)
		case "content":
			e.content.decode(s)
		default:
			e.decodeMark(s, name)
		}
	}
}

func appendHeaders(headers []event.Header, s *jsonscan.Scanner) []event.Header {
	if s.Kind() == jsonscan.Object { // as home-made exporters write them
		for name := range s.Members() {
			headers = document.AppendHeader(headers, name, s.Text())
		}
		return headers
	}
	for range s.Elements() {
		var name, value []byte
		for member := range s.Members() {
			switch string(member) {
			case "name":
				name = s.Text()
			case "value":
				value = s.Text()
			}
		}
		headers = document.AppendHeader(headers, name, value)
	}
	return headers
}

// blockedEarly are Chromium's errors for a call that it refused to send. With
// ERR_BLOCKED_BY_RESPONSE and ERR_BLOCKED_BY_ORB, it refused only the reply.
var blockedEarly = []string{"net::ERR_BLOCKED_BY_CLIENT", "net::ERR_BLOCKED_BY_CSP", "net::ERR_BLOCKED_BY_ADMINISTRATOR"}

// decodeMark reads the browsers' own members that tell of a call that was not sent.
func (e *entry) decodeMark(s *jsonscan.Scanner, name []byte) {
	switch string(name) {
	case "_fromCache", "_fetchType", "_serviceWorkerResponseSource": // Chrome, Safari, Chrome
		switch string(s.Text()) {
		case "memory", "disk", "true", "Memory Cache", "Disk Cache", "cache-storage", "http-cache":
			e.cached = true
		}
	case "_error", "_failureText": // Chrome, Playwright
		failure := s.Text()
		e.blocked = e.blocked || slices.ContainsFunc(blockedEarly, func(code string) bool { return bytes.HasPrefix(failure, []byte(code)) })
	}
}

// markedNotSent errs towards sent. A 304 or 429 came from the server, though the body may be the cache's.
func (e *entry) markedNotSent() bool {
	status := e.request.Status
	if status == http.StatusTemporaryRedirect { // Chrome's own, from http to https
		return e.cached || document.Header(e.request.ReplyHeaders, "non-authoritative-reason") != nil
	}
	return e.cached && status != http.StatusNotModified && status != http.StatusTooManyRequests || e.blocked && status == 0
}

// instant reports a 200 that took no time and came from no server: Firefox's
// only sign of a cache hit. Other tools write the same for calls that they sent.
func (e *entry) instant() bool {
	return string(e.elapsed) == "0" && !e.hasServer && e.request.Status == http.StatusOK
}

// milliseconds returns 0 for what is unknown, which HAR spells -1.
func milliseconds(text []byte) time.Duration {
	number, ok := timestamp.ParseDecimal(text)
	if nanoseconds, fits := number.Shift(6); ok && fits {
		return time.Duration(nanoseconds)
	}
	return 0
}
