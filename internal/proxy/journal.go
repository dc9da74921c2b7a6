package proxy

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"sync"
	"time"

	"github.com/mopicheck/mopicheck/ingest/event"
)

// maxWarnings bounds the different warnings that a run keeps for its report.
const maxWarnings = 20

// journal takes finished calls into the store and the recording.
type journal struct {
	spec *event.Spec

	mu     sync.Mutex
	events *converter
	har    *harWriter // nil without a recording, and after it has failed
	line   int64      // of the last call in the recording; without one, its number
	input  event.Input
	err    error // the store's
}

func (j *journal) wantsBody(c *call) bool {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.events.WantsBody(&c.request)
}

// add returns an error only when it is the first of its kind.
func (j *journal) add(c *call) error {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.line++
	c.request.Line = j.line
	e, err := j.events.convert(&c.request)
	switch {
	case j.err != nil:
		return nil
	case err != nil:
		j.err = err
	case j.har != nil:
		if err = j.har.add(newHAREntry(c, j.keptBody(e))); err == nil {
			return nil
		}
		if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
			err = pathErr.Err
		}
		err = fmt.Errorf("the recording ends here, since it cannot be written: %w", err)
		j.input.Gaps = append(j.input.Gaps, event.Gap{Line: j.line, Cause: err.Error(), Next: "free some space, and record again"})
	}
	if j.har != nil {
		j.har.abandon()
		j.har = nil
	}
	return err
}

// keptBody spells the fields that ingest took from a reply's body.
func (j *journal) keptBody(e *event.Event) []byte {
	if e == nil {
		return nil
	}
	body := jsonObject{}
	if e.State != "" {
		body.set(j.spec.StateField, e.State)
	}
	if e.Code != "" {
		body.set(j.spec.CodeField, e.Code)
	}
	if e.RetryAfter > 0 {
		body.set(j.spec.RetryField, e.RetryAfter)
	}
	if len(body) == 0 {
		return nil
	}
	return body.encode()
}

// warn keeps a warning for the report, and reports whether it is new.
func (j *journal) warn(text string) bool {
	j.mu.Lock()
	defer j.mu.Unlock()
	switch warnings := j.input.Warnings; {
	case slices.Contains(warnings, text):
		return false
	case len(warnings) < maxWarnings:
		j.input.Warnings = append(j.input.Warnings, text)
	case len(warnings) == maxWarnings:
		j.input.Warnings = append(j.input.Warnings, "further warnings are only in the proxy's output")
	}
	return true
}

func (j *journal) account() (event.Input, error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	input, tally := j.input, j.events.Tally()
	input.Requests, input.Gets, input.InScope = tally.Requests, tally.Gets, tally.InScope
	if tally.Requests > 0 {
		input.First, input.Last = time.UnixMicro(tally.First).UTC(), time.UnixMicro(tally.Last).UTC()
	}
	if j.har != nil {
		input.Bytes = j.har.end + int64(len(harEnd))
	}
	return input, j.err
}
