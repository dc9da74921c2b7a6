package analyzer

import (
	"context"

	"github.com/mopicheck/mopicheck/ingest/event"
)

// Call is one in-scope call with its predicted outcome. One that is no GET is
// context: it is allowed, and has no tier.
type Call struct {
	event.Event
	User, Account, Tier, Route string
	Conditional                bool
	Outcome                    Outcome
	Wait                       int // the predicted Retry-After of a 429, in seconds
}

// Calls yields every call of a store, object by object and within each in replay order.
func Calls(ctx context.Context, store *event.Store, options Options, yield func(*Call) error) error {
	grouper, replayer := grouper{options: &options}, newReplayer(options.Policy)
	return store.Objects(ctx, func(events []event.Event) error {
		o := grouper.group(events)
		for _, s := range o.sequences {
			replayer.replay(s)
		}
		next := map[*sequence]int{}
		for i, s := range o.of {
			row := Call{Event: events[i], Account: events[i].Caller.Account, Outcome: Allowed}
			if s == nil {
				row.User, row.Route = options.key(&events[i], nil).User.String(), options.Policy.Match(row.Path).Path
			} else {
				c := &s.calls[next[s]]
				next[s]++
				row.User, row.Account, row.Tier, row.Route = s.key.User.String(), s.account, s.tier.Name, s.match.Path
				row.Conditional, row.Outcome = c.facts&conditional != 0, replayer.outcome(c)
				if row.Outcome == Throttled {
					row.Wait = int(c.wait)
				}
			}
			if err := yield(&row); err != nil {
				return err
			}
		}
		return nil
	})
}
