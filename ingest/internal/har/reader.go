package har

import (
	"bytes"

	"github.com/mopicheck/mopicheck/ingest/event"
	"github.com/mopicheck/mopicheck/ingest/internal/document"
	"github.com/mopicheck/mopicheck/ingest/internal/jsonscan"
	"github.com/mopicheck/mopicheck/ingest/internal/source"
	"github.com/mopicheck/mopicheck/ingest/internal/timestamp"
)

// maxHeld bounds the bytes of entries that wait for the log's creator. Further ones count as sent.
const maxHeld = 16 << 20

type reader struct {
	in      *source.Input
	stream  *jsonscan.Stream
	builder *source.Relay
	skipper document.Skipper
	entry   entry
	body    bodyDecoder

	sawEntries, sawCreator, firefox, warnedOfZone bool

	held      []heldEntry
	heldBytes int
}

// heldEntry is a cache hit if, and only if, the creator turns out to be Firefox.
type heldEntry struct {
	line int64
	raw  []byte
}

func read(in *source.Input) error {
	text := source.ReadAhead(in)
	defer text.Stop()
	r := reader{in: in, stream: jsonscan.NewStream(text), builder: in.NewRelay(), skipper: document.Skipper{In: in}}
	// Archives that were joined into one file are read in turn.
	for more := true; more; more = r.stream.More() {
		line := r.stream.Line()
		r.readArchive()
		if !r.sawEntries && r.stream.Err() == nil {
			return &source.Problem{Line: line, Cause: "what starts here is no HAR, since it has no list log.entries", Next: "export it again as HAR"}
		}
	}
	return document.JSONProblem(r.stream)
}

func (r *reader) readArchive() {
	r.sawEntries, r.sawCreator, r.firefox = false, false, false
	for name := range r.stream.Members() {
		if name != "log" {
			r.readMember(name)
			continue
		}
		for name := range r.stream.Members() {
			r.readMember(name)
		}
	}
	r.sawCreator = true
	var scanner jsonscan.Scanner
	for _, held := range r.held {
		scanner.Reset(held.raw)
		r.entry.decode(&scanner)
		r.add(held.line, held.raw)
	}
	r.held, r.heldBytes = nil, 0
}

func (r *reader) readMember(name string) {
	switch name {
	case "creator":
		r.sawCreator = true
		r.stream.Decode(func(s *jsonscan.Scanner) { r.firefox = bytes.HasPrefix(creatorName(s), []byte("Firefox")) })
	case "entries":
		r.sawEntries = r.stream.Kind() == jsonscan.Array
		decode := r.entry.decode
		for line := range r.stream.Elements() {
			if raw := r.stream.Decode(decode); raw != nil {
				r.add(line, raw)
			}
		}
	}
}

func (r *reader) add(line int64, raw []byte) {
	request := &r.entry.request
	if cause := r.complete(line); cause != "" {
		r.skipper.Skip(line, cause, request.Target, raw)
		return
	}
	instant := r.entry.instant()
	if instant && !r.sawCreator && r.heldBytes+len(raw) <= maxHeld && r.builder.InScope(request) {
		r.held, r.heldBytes = append(r.held, heldEntry{line, bytes.Clone(raw)}), r.heldBytes+len(raw)
		return
	}
	request.NotSent = r.entry.markedNotSent() || instant && r.firefox
	if len(r.entry.content.text) > 0 && r.builder.WantsBody(request) {
		request.Body = r.body.decode(&r.entry.content)
	}
	r.builder.Add(request)
}

// complete fills in the request's time and origin, or says why it is of no use.
func (r *reader) complete(line int64) (cause string) {
	request := &r.entry.request
	stamp, timed := timestamp.Parse(r.entry.started, r.in.Options.Location)
	switch cause = document.Defect(request); {
	case cause != "":
		return cause
	case r.entry.requests > 1:
		return "the entry has two requests"
	case timed:
		request.Time, request.Resolution = stamp.Micros, stamp.Resolution
	case r.in.Options.AssumeInterval > 0:
		request.Time = event.NoTime
	default:
		return "the entry's startedDateTime is missing or is no time"
	}
	if timed && !stamp.Zoned && !r.warnedOfZone {
		r.warnedOfZone = true
		r.in.Warn(document.NoZone(r.in.Options))
	}
	request.Line, request.Duration = line, milliseconds(r.entry.elapsed)
	if len(request.Headers) == 0 {
		request.Lost = event.LostHeaders
	}
	return ""
}
