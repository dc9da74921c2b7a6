package analyzer

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/mopicheck/mopicheck/rules"
)

// PollingThreshold names the rule of throttled sequences.
const PollingThreshold = "polling-threshold"

var pollingThreshold = check{
	Rule: Rule{
		Name: PollingThreshold, Severity: Error,
		Summary: "Identical GETs repeat faster than the policy allows.",
		Finds:   "One user sends the same GET more often than the tier's limit. There is one finding for each such sequence.",
		Why:     "Each call over the limit gets 429 in place of its data, even if it carries If-None-Match.",
		Example: "With 3 calls allowed a minute, a loop that fetches one agreement every 7 s has 18 of its 30 calls throttled.",
		Fix:     "Subscribe to a webhook, or keep identical calls the safe interval apart, for instance with a cache that all workers share. After a 429, wait for Retry-After.",
	},
	sequence: func(r reporter, s *sequence) {
		if s.throttled > 0 {
			r.findings = append(r.findings, r.throttledFinding(s))
			r.timelines.trim(r.findings)
		}
	},
}

func (r reporter) throttledFinding(s *sequence) Finding {
	first := slices.IndexFunc(s.calls, func(c call) bool { return r.isThrottled(&c) })
	at, limit := &s.calls[first], s.reading.Limit
	between := gaps(s.calls, &r.scratch)
	usual := micros(between[len(between)/2])
	detail := &Polling{
		Limit: limit.Calls, WindowSeconds: seconds(limit.Interval), IntervalSeconds: math.Round(usual.Seconds()*1000) / 1000,
		SafeIntervalSeconds: seconds(limit.SafeInterval()), Clients: countClients(s), Client: at.Client, UserAgent: at.UserAgent,
		ByWindow: map[rules.Window]int64{}, ByTier: map[string]int64{}, AfterFix: r.spacedOut(s, limit.SafeInterval()),
	}
	if !r.quiet {
		detail.Conditional = r.over(s.calls, s.reading).conditional
	}
	for _, window := range rules.Windows() {
		detail.ByWindow[window] = r.count(s.calls, withWindow(s.reading, window))
	}
	for _, tier := range r.options.Policy.Tiers {
		detail.ByTier[tier.Name] = r.count(s.calls, withLimit(s.reading, tier.Limit))
	}
	if r.timelines.wants(s.throttled) {
		detail.Timeline = r.timeline(s, first)
	}

	f := r.newFinding(s, r.options.Gate.severity(&r.check.Rule), r.ignoreOf(s, at))
	f.include(s)
	f.Example = s.example(at, s.throttled, fmt.Sprintf("%d of %d identical calls would get 429: they are usually %s apart, with up to %d in %s where the limit is %d",
		s.throttled, len(s.calls), span(usual), f.Peak, span(limit.Interval), limit.Calls))
	f.ID = digest(f.Rule, string(s.key.User.Source), s.key.User.Name, s.key.Host, s.key.Path, s.key.Query, s.key.Headers, f.AloneIn)
	f.Throttled, f.Polling, f.Assumptions, f.Fix = s.throttled, detail, r.throttleAssumptions(s, detail.ByWindow), pollingFix(s, detail.Clients)
	return f
}

func countClients(s *sequence) int {
	clients := map[string]bool{}
	for i, c := range s.calls {
		if c.Client != "" && (i == 0 || c.Caller != s.calls[i-1].Caller) {
			clients[c.Client] = true
		}
	}
	return len(clients)
}

// spacedOut replays a sequence without the calls that come sooner than interval after the last one sent.
func (r *replayer) spacedOut(s *sequence, interval time.Duration) (after Effect) {
	r.limiter.Reset(s.reading)
	next := s.calls[0].Time
	for _, c := range s.calls {
		if c.Time >= next {
			next = c.Time + interval.Microseconds()
			after.Sent++
			if r.limiter.Call(c.Time) > 0 {
				after.Throttled++
			}
		}
	}
	return after
}

// roomyInterval is the least whole spacing that is still clean when it shrinks by a tenth.
func roomyInterval(limit rules.Limit) time.Duration {
	limit.Interval = limit.Interval * 10 / 9
	return limit.SafeInterval()
}

func pollingFix(s *sequence, clients int) string {
	limit := s.reading.Limit
	fix := fmt.Sprintf("Keep identical calls at least %s apart (%s leaves room for jitter)", span(limit.SafeInterval()), span(roomyInterval(limit)))
	collection := s.match.Collection
	if collection != nil && collection.Webhook != "" {
		fix += ", or replace the polling with the " + collection.Webhook + " webhook"
	}
	fix += "."
	if clients > 1 {
		fix += " Several clients share this user, so slowing each alone is not enough: give them one cache."
	}
	if collection != nil && len(collection.BusyStates) > 0 {
		if at := slices.IndexFunc(s.calls, func(c call) bool { return slices.Contains(collection.BusyStates, c.State) }); at >= 0 {
			fix += " The limit also holds while waiting for " + s.calls[at].State + " to end."
		}
	}
	return fix
}
