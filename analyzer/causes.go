package analyzer

import (
	"cmp"
	"math"
	"slices"
	"time"
)

// Cause is the throttled sequences that are probably one loop in one program.
type Cause struct {
	Route   string `json:"route"`
	Program string `json:"program"` // the user agent, else the client's address, else empty
	Cadence string `json:"cadence"` // such as "every 7 s"

	Sequences int64 `json:"sequences"`
	Users     int64 `json:"users"`
	Calls     int64 `json:"calls"`
	Throttled int64 `json:"throttled"`

	Fix                 string `json:"fix"`
	SafeIntervalSeconds int    `json:"safe_interval_seconds"`
	AfterFix            Effect `json:"after_fix"`
	Example             string `json:"example"` // the id of its worst finding
}

// causes groups sorted findings, worst cause first.
func causes(findings []Finding) []Cause {
	type key struct {
		route, program, cadence string
		safeInterval            int
	}
	type user struct {
		cause int
		name  string
	}
	var all []Cause
	places, users := map[key]int{}, map[user]bool{}
	for i := range findings {
		f := &findings[i]
		if f.Polling == nil {
			continue
		}
		k := key{f.Route, cmp.Or(f.Polling.UserAgent, f.Polling.Client), cadence(f.Polling.IntervalSeconds), f.Polling.SafeIntervalSeconds}
		at, known := places[k]
		if !known {
			at, places[k] = len(all), len(all)
			all = append(all, Cause{Route: k.route, Program: k.program, Cadence: k.cadence, SafeIntervalSeconds: k.safeInterval, Example: f.ID})
		}
		cause := &all[at]
		cause.Sequences++
		cause.Calls += f.Calls
		cause.Throttled += f.Throttled
		cause.AfterFix.Sent += f.Polling.AfterFix.Sent
		cause.AfterFix.Throttled += f.Polling.AfterFix.Throttled
		// Fixes for one cause differ only by added cautions, and the group needs them.
		if len(f.Fix) > len(cause.Fix) {
			cause.Fix = f.Fix
		}
		if !users[user{at, f.User}] {
			users[user{at, f.User}] = true
			cause.Users++
		}
	}
	slices.SortStableFunc(all, func(a, b Cause) int { return cmp.Compare(b.Throttled, a.Throttled) })
	return all
}

// cadence rounds an interval so that one loop's jitter does not split its group.
func cadence(interval float64) string {
	step := 1.0
	switch {
	case interval < 0.75:
		return "in bursts"
	case interval > 90:
		step = 30
	case interval > 15:
		step = 5
	}
	return "every " + span(time.Duration(min(math.Round(interval/step)*step, 1e9))*time.Second)
}
