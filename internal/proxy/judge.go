package proxy

import (
	"maps"
	"net/http"
	"sync"
	"time"

	"github.com/mopicheck/mopicheck/analyzer"
	"github.com/mopicheck/mopicheck/ingest/event"
	"github.com/mopicheck/mopicheck/rules"
)

// sweepEvery is how often idle sequences are forgotten.
const sweepEvery = 10 * time.Second

// Verdict is the decision on a call over the threshold.
type Verdict struct {
	Call       *event.Event
	User       rules.User
	Status     int // 429, or 304 where the policy answers conditional calls so
	RetryAfter int // seconds
}

// clock follows the monotonic reading, so that setting the system's time moves no window.
type clock struct {
	now   func() time.Time
	start time.Time
}

func (c clock) micros() int64 { return c.start.UnixMicro() + c.now().Sub(c.start).Microseconds() }

// judge gives each call its time and decides it, in one step, so that the
// order of the recorded times is the order of the decisions.
type judge struct {
	options *analyzer.Options
	clock   clock

	mu            sync.Mutex
	events        *converter
	limiters      map[rules.Key]*rules.Limiter
	last, sweptAt int64
}

// decide sets the call's time and event, and returns nil unless it is over the threshold.
func (j *judge) decide(c *call) *Verdict {
	j.mu.Lock()
	defer j.mu.Unlock()
	// A replay orders equal times by their place in the file, which is the order of the replies.
	j.last = max(j.clock.micros(), j.last+1)
	c.request.Time = j.last
	j.sweep()
	c.event, _ = j.events.convert(&c.request) // it has no store that could fail
	if c.event == nil || c.event.Method != http.MethodGet {
		return nil
	}
	key, reading := j.options.Identify(c.event)
	limiter := j.limiters[key]
	if limiter == nil {
		limiter = rules.NewLimiter(reading)
		j.limiters[key] = limiter
	}
	wait := limiter.Call(j.last)
	if wait == 0 {
		return nil
	}
	verdict := &Verdict{Call: c.event, User: key.User, Status: http.StatusTooManyRequests, RetryAfter: wait}
	if c.event.IfNoneMatch != "" && j.options.Policy.ETag.OverThreshold == http.StatusNotModified {
		verdict.Status = http.StatusNotModified
	}
	return verdict
}

func (j *judge) sweep() {
	if j.last-j.sweptAt >= sweepEvery.Microseconds() {
		j.sweptAt = j.last
		maps.DeleteFunc(j.limiters, func(_ rules.Key, limiter *rules.Limiter) bool { return limiter.Idle(j.last) })
	}
}

// converter runs single requests through the builder that readers of files use.
type converter struct {
	*event.Builder
	latest *event.Event
}

// newConverter returns a converter that also adds its events to store, if there is one.
func newConverter(spec *event.Spec, file string, store *event.Store) *converter {
	c := new(converter)
	c.Builder = event.NewBuilder(spec, event.Recording{File: file}, func(batch *event.Batch) error {
		c.latest = new(batch.Event(0))
		if store == nil {
			return nil
		}
		return store.Add(batch)
	})
	return c
}

// convert returns nil for a request out of scope.
func (c *converter) convert(r *event.Request) (*event.Event, error) {
	c.latest = nil
	c.Add(r)
	err := c.Flush()
	return c.latest, err
}
