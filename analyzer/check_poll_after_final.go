package analyzer

import (
	"fmt"
	"slices"

	"github.com/mopicheck/mopicheck/rules"
)

var pollAfterFinal = check{
	Rule: Rule{
		Name: "poll-after-final", Severity: Warning,
		Summary: "Polling goes on after the status has become final.",
		Finds: "A recorded reply shows a final status, and that user makes the same call at least twice more, or another call for that object at least three times. " +
			"Fetching the documents once is fine. It needs recorded bodies.",
		Why:     "A finished object does not change, so these calls only use up the limit.",
		Example: "An agreement turns SIGNED, and the loop goes on fetching it.",
		Fix:     "End the loop at a final status.",
	},
	object: checkPollAfterFinal,
}

// viewer is one user of one host.
type viewer struct {
	user rules.User
	host string
}

func (s *sequence) viewer() viewer { return viewer{s.key.User, s.key.Host} }

func (s *sequence) isFinal(state string) bool {
	return s.match.Collection != nil && slices.Contains(s.match.Collection.FinalStates, state)
}

func checkPollAfterFinal(r reporter, o *object) {
	showsFinal := func(s *sequence) bool {
		return slices.ContainsFunc(s.calls, func(c call) bool { return c.State != "" && s.isFinal(c.State) })
	}
	if !slices.ContainsFunc(o.sequences, showsFinal) {
		return
	}
	type late struct {
		faults
		state string
	}
	final, after := map[viewer]string{}, map[*sequence]*late{}
	for s, c := range o.each {
		if c.State != "" && !s.isFinal(c.State) {
			delete(final, s.viewer())
		}
		if state, known := final[s.viewer()]; known {
			if after[s] == nil {
				after[s] = &late{state: state}
			}
			after[s].add(c)
		} else if s.isFinal(c.State) {
			final[s.viewer()] = c.State
		}
	}
	for s, calls := range after {
		if calls.count >= 3 || calls.count == 2 && showsFinal(s) {
			r.report(hit{sequence: s, at: calls.first, affected: calls.count, describe: func() (string, string) {
				return fmt.Sprintf("%d calls came after the status was %s", calls.count, calls.state), r.check.Fix
			}})
		}
	}
}
