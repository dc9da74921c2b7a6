package analyzer

import "fmt"

var nearThreshold = check{
	Rule: Rule{
		Name: "near-threshold", Severity: Warning,
		Summary: "A sequence is allowed, but a tenth less spacing would throttle it.",
		Finds:   "No call is throttled, but one is when every gap between the calls is a tenth shorter.",
		Why:     "Timers drift, and the network bunches calls up. The vendor counts by when they arrive.",
		Example: "With 3 calls allowed a minute, a loop that polls every 20 s.",
		Fix:     "Leave more room between identical calls.",
	},
	sequence: checkNearThreshold,
}

func checkNearThreshold(r reporter, s *sequence) {
	limit := s.reading.Limit
	shortest := shortestSpan(s.calls, limit.Calls)
	if s.throttled > 0 || shortest/10*9 >= limit.Interval.Microseconds() {
		return
	}
	var tight faults
	r.limiter.Reset(s.reading)
	start := s.calls[0].Time
	for i, c := range s.calls {
		if c.wait = int32(r.limiter.Call(start + (c.Time-start)*9/10)); r.isThrottled(&c) {
			tight.add(&s.calls[i])
		}
	}
	if tight.count == 0 {
		return
	}
	r.report(hit{sequence: s, at: tight.first, affected: tight.count, describe: func() (string, string) {
		return fmt.Sprintf("%d calls span %s where the window is %s; with a tenth less spacing, %d would get 429", limit.Calls+1, span(micros(shortest)), span(limit.Interval), tight.count),
			fmt.Sprintf("Keep identical calls at least %s apart.", span(roomyInterval(limit)))
	}})
}
