package analyzer

import (
	"cmp"

	"github.com/mopicheck/mopicheck/rules"
)

// replayer runs calls through a limiter, for one goroutine.
type replayer struct {
	limiter rules.Limiter
	// quiet is set under a policy that answers 304 to conditional calls over the threshold.
	quiet bool
}

func newReplayer(policy *rules.Policy) replayer {
	return replayer{quiet: policy.ETag.OverThreshold == 304}
}

// replay decides each call of a sequence under its own reading.
func (r *replayer) replay(s *sequence) {
	r.limiter.Reset(s.reading)
	s.throttled = 0
	for i := range s.calls {
		c := &s.calls[i]
		c.wait = int32(r.limiter.Call(c.Time))
		if r.isThrottled(c) {
			s.throttled++
		}
	}
}

func (r *replayer) isThrottled(c *call) bool {
	return c.wait > 0 && (!r.quiet || c.facts&conditional == 0)
}

func (r *replayer) outcome(c *call) Outcome {
	switch {
	case r.isThrottled(c):
		return Throttled
	case c.wait > 0 || c.facts&unchanged != 0:
		return NotModified
	default:
		return Allowed
	}
}

// excess counts the calls over a threshold.
type excess struct{ all, conditional, changed int64 }

// over replays calls under another reading, and leaves them as they are.
func (r *replayer) over(calls []call, reading rules.Reading) (found excess) {
	if len(calls) <= reading.Limit.Calls {
		return found
	}
	r.limiter.Reset(reading)
	for i := range calls {
		if c := &calls[i]; r.limiter.Call(c.Time) > 0 {
			found.all++
			found.conditional += int64(c.facts & conditional)
			if c.facts&changed != 0 {
				found.changed++
			}
		}
	}
	return found
}

// count returns how many of calls would get 429 under a reading.
func (r *replayer) count(calls []call, reading rules.Reading) int64 {
	found := r.over(calls, reading)
	if r.quiet {
		return found.all - found.conditional
	}
	return found.all
}

func withLimit(reading rules.Reading, limit rules.Limit) rules.Reading {
	reading.Limit = limit
	return reading
}

func withWindow(reading rules.Reading, window rules.Window) rules.Reading {
	reading.Window = window
	return reading
}

func compareCalls(a, b call) int {
	if a.Time != b.Time {
		return cmp.Compare(a.Time, b.Time)
	}
	return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line))
}
