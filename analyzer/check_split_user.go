package analyzer

import (
	"fmt"
	"slices"

	"github.com/mopicheck/mopicheck/internal/plural"
	"github.com/mopicheck/mopicheck/rules"
)

var splitUser = check{
	Rule: Rule{
		Name: "split-user", Severity: Warning,
		Summary: "Calls pass only if several tokens or addresses are several users.",
		Finds: "The calls for one object are replayed again with tokens and addresses merged, and more are throttled. " +
			"It is a warning where tokens differ, and an error where only addresses do. It adds nothing to the throttled totals.",
		Why:     "One user often looks like several, since tokens expire and workers run on many hosts. The vendor counts the user.",
		Example: "Twelve workers take turns to fetch one agreement every 10 s. Each address alone is far below the limit.",
		Fix:     "Join the tokens or addresses of one user in the config's `users` map, or run with `--user-by none`. If they are different users, give them different names there.",
	},
	object: checkSplitUser,
}

func checkSplitUser(r reporter, o *object) {
	anonymous := func(s *sequence) (rules.Key, bool) {
		key := s.key
		source := key.User.Source
		key.User = rules.User{}
		return key, s.match.HasID && (source == rules.FromToken || source == rules.FromClient || source == rules.Unknown)
	}
	for _, sequences := range cluster(o.sequences, anonymous) {
		tokenless := slices.DeleteFunc(slices.Clone(sequences), func(s *sequence) bool { return s.key.User.Source == rules.FromToken })
		if len(tokenless) > 1 && r.reportMerged(tokenless, Error, "addresses") {
			continue
		}
		if len(tokenless) == 0 {
			r.reportMerged(sequences, Warning, "tokens")
		} else if len(tokenless) < len(sequences) {
			r.reportMerged(sequences, Warning, "tokens and addresses")
		}
	}
}

func (r reporter) reportMerged(sequences []*sequence, severity Severity, what string) bool {
	all, extra, at := r.replayMerged(sequences)
	if extra <= 0 {
		return false
	}
	r.report(hit{sequence: all, at: at, affected: extra, severity: severity, describe: func() (string, string) {
		return fmt.Sprintf("if these %d %s are one user, %s would get 429", len(sequences), what, plural.Of(extra, "more call")), r.check.Fix
	}})
	return true
}

// replayMerged replays several sequences as one. It returns how many more 429s
// that gives, and the first call that only the merging throttles.
func (r *replayer) replayMerged(sequences []*sequence) (all *sequence, extra int64, at *call) {
	all = merged(sequences)
	apart, before := all.throttled, make([]bool, len(all.calls))
	for i := range all.calls {
		before[i] = r.isThrottled(&all.calls[i])
	}
	r.replay(all)
	for i := range all.calls {
		if !before[i] && r.isThrottled(&all.calls[i]) {
			return all, all.throttled - apart, &all.calls[i]
		}
	}
	return all, 0, nil
}
