package report

import (
	"cmp"
	"slices"
	"time"

	"github.com/mopicheck/mopicheck/analyzer"
	"github.com/mopicheck/mopicheck/rules"
)

const (
	htmlMostCalls = 40
	// The axis stretches to hold the whole window, but to no more than so many
	// times the calls' own span, so that a burst stays apart.
	htmlMostStretch = 4
)

// htmlTimeline is one sequence's calls on a time axis, in a lane for each outcome.
type htmlTimeline struct {
	Calls  []htmlCall
	Times  []htmlTick
	Window *htmlWindow
}

type htmlCall struct {
	analyzer.Sample
	X           htmlPercent
	Kind, Label string
	Sent        string
	Place       string
}

// htmlWindow is the window in which the first 429 falls.
type htmlWindow struct {
	X, Width htmlPercent
	Period   string
}

var htmlOutcomes = map[analyzer.Outcome]struct{ kind, label string }{
	analyzer.Allowed:     {"allowed", "allowed"},
	analyzer.NotModified: {"unchanged", "304 unchanged"},
	analyzer.Throttled:   {"throttled", "429 refused"},
}

// newHTMLTimeline returns nil where the result kept none.
func newHTMLTimeline(f *analyzer.Finding, reading rules.Window) *htmlTimeline {
	samples := f.Polling.Timeline[:min(len(f.Polling.Timeline), htmlMostCalls)]
	if len(samples) == 0 {
		return nil
	}
	first, last := samples[0].Time.Unix(), samples[len(samples)-1].Time.Unix()
	from, to := first, max(first, last)+1
	opens, closes, found := htmlWindowOf(samples, time.Duration(f.Polling.WindowSeconds)*time.Second, reading)
	if found {
		room := (to - from) * htmlMostStretch
		to = max(to, min(closes.Unix()+1, from+room))
		from = min(from, max(opens.Unix(), to-room))
	}
	place := func(t time.Time) htmlPercent {
		return htmlPercentOf(float64(t.Unix()-from)+float64(t.Nanosecond())/1e9, float64(to-from))
	}
	timeline := &htmlTimeline{Times: htmlTimeTicks(from, to-from)}
	if found {
		timeline.Window = &htmlWindow{place(opens), max(place(closes)-place(opens), 0.3), period(opens, closes)}
	}
	for _, s := range samples {
		outcome := htmlOutcomes[s.Outcome]
		at := analyzer.Location{Path: cmp.Or(s.Path, f.Location.Path), Line: s.Line}
		timeline.Calls = append(timeline.Calls, htmlCall{s, place(s.Time), outcome.kind, cmp.Or(outcome.label, "unknown"), s.Time.UTC().Format(time.DateTime + ".000"), at.String()})
	}
	return timeline
}

// htmlWindowOf works back from the first 429: under every reading, its Retry-After ends with the window.
func htmlWindowOf(samples []analyzer.Sample, length time.Duration, reading rules.Window) (opens, closes time.Time, found bool) {
	at := slices.IndexFunc(samples, func(s analyzer.Sample) bool { return s.Outcome == analyzer.Throttled })
	if at < 0 || length <= 0 {
		return opens, closes, false
	}
	refused := samples[at]
	opens = refused.Time.Add(time.Duration(refused.RetryAfter)*time.Second - length)
	// Retry-After is rounded up. A fixed window opens on a whole second, and the others with a call.
	opener := slices.IndexFunc(samples[:at], func(s analyzer.Sample) bool {
		return s.Time.After(opens.Add(-time.Second)) && !s.Time.After(opens)
	})
	if reading == rules.Fixed {
		opens = opens.Truncate(time.Second)
	} else if opener >= 0 {
		opens = samples[opener].Time
	}
	return opens, opens.Add(length), true
}
