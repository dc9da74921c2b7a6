package cassette

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"time"

	"github.com/mopicheck/mopicheck/ingest/event"
	"github.com/mopicheck/mopicheck/ingest/internal/document"
	"github.com/mopicheck/mopicheck/ingest/internal/source"
	"github.com/mopicheck/mopicheck/ingest/internal/timestamp"
)

// The limits on a cassette. A parsed value takes some 200 bytes, however short it is.
const (
	maxCassette = 128 << 20
	maxValues   = 1_000_000 // in one interaction
)

var (
	errTooLarge = &source.Problem{Cause: fmt.Sprintf("the cassette is larger than the limit of %d MiB", maxCassette>>20), Next: "split it, or record it without bodies"}
	tooDense    = fmt.Sprintf("an interaction is over the limit of %d values", maxValues)
)

func overLimit(line int64, cause string) *source.Problem {
	return &source.Problem{Line: line, Cause: cause, Next: "remove or shorten that interaction"}
}

// reader gives each call a time and adds it, in the cassette's order.
type reader struct {
	in      *source.Input
	builder *event.Builder
	skipper document.Skipper
	last    timestamp.Stamp
	waiting []*event.Request // for the first time in the cassette
}

func read(in *source.Input) error {
	if in.File != nil && in.File.Size() > maxCassette {
		return errTooLarge
	}
	r := reader{in: in, builder: in.NewBuilder(), skipper: document.Skipper{In: in}, last: timestamp.Stamp{Micros: event.NoTime}}
	defer r.addUntimed()
	text := bufio.NewReaderSize(&cappedReader{Reader: in, left: maxCassette}, 64<<10)
	head, _ := text.Peek(4 << 10) // an error is met again when the text is read
	if head = bytes.TrimSpace(head); len(head) > 0 && (head[0] == '{' || head[0] == '[') {
		return r.readJSON(text)
	}
	return r.readYAML(text)
}

func (r *reader) add(line int64, c *call, raw []byte) {
	request := &c.request
	request.Method, request.Target = bytes.TrimSpace(request.Method), bytes.TrimSpace(request.Target)
	if cause := document.Defect(request); cause != "" {
		r.skipper.Skip(line, cause, request.Target, raw)
		return
	}
	request.Line = line
	if len(request.Headers) == 0 {
		request.Lost = event.LostHeaders
	}
	if r.builder.WantsBody(request) {
		request.Body = c.body()
	}
	stamp, timed := r.sent(c)
	if timed {
		r.last = stamp
	} else {
		request.Lost |= event.LostTime
	}
	r.waiting = append(r.waiting, request)
	if r.last.Micros != event.NoTime {
		r.flush()
	}
}

func (r *reader) flush() {
	for _, request := range r.waiting {
		if request.Lost&event.LostTime != 0 && r.last.Micros != event.NoTime && r.builder.InScope(request) {
			r.warn("some interactions have no time and no Date header, so each was given a neighbour's time")
		}
		request.Time, request.Resolution = r.last.Micros, r.last.Resolution
		r.builder.Add(request)
	}
	r.waiting = nil
}

// addUntimed counts the calls of a cassette with no time at all. The builder
// refuses those in scope with a gap, unless it has an interval to assume.
func (r *reader) addUntimed() {
	if len(r.waiting) > 0 {
		r.warn("the cassette holds no time at all, not even a Date header, so its calls cannot be judged; give their spacing with --assume-interval")
		r.flush()
	}
}

// sent returns when a call was sent, as nearly as its own interaction shows.
func (r *reader) sent(c *call) (timestamp.Stamp, bool) {
	if stamp, ok := timestamp.Parse(c.recordedAt, r.in.Options.Location); ok {
		if !stamp.Zoned {
			r.warn(document.NoZone(r.in.Options))
		}
		return stamp, true
	}
	stamp, ok := timestamp.Parse(document.Header(c.request.ReplyHeaders, "date"), time.UTC)
	if ok && r.builder.InScope(&c.request) {
		r.warn("the cassette holds no request times, so the Date header of each reply was used, which is exact only to the second")
	}
	stamp.Micros -= c.request.Duration.Microseconds()
	return stamp, ok
}

// warn speaks of the recorded times, unless they are replaced anyway.
func (r *reader) warn(message string) {
	if r.in.Options.AssumeInterval == 0 {
		r.in.Warn(message)
	}
}

// cappedReader fails, where io.LimitReader would end as if the file did.
type cappedReader struct {
	io.Reader
	left int
	err  error
}

func (c *cappedReader) Read(p []byte) (n int, err error) {
	if c.err == nil {
		n, c.err = c.Reader.Read(p)
	}
	if c.left -= n; c.left < 0 {
		c.err = errTooLarge
	}
	return n, c.err
}
