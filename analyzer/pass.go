package analyzer

import (
	"slices"

	"github.com/mopicheck/mopicheck/ingest/event"
	"github.com/mopicheck/mopicheck/rules"
)

// pass is one goroutine's share of an analysis.
type pass struct {
	options *Options
	grouper grouper
	replayer
	checks     []*check // those that are switched on
	simulation *simulation

	summary      Summary
	comparer     comparer
	overTime     OverTime
	environments environments
	overlaps     overlaps
	findings     []Finding
	groups       map[groupKey]*Finding
	timelines    timelineBudget
	scratch      []int64
}

func newPass(options *Options, earlier *rules.Policy, store *event.Store) *pass {
	p := &pass{
		options: options, grouper: grouper{options: options}, replayer: newReplayer(options.Policy),
		comparer: newComparer(options.Policy, earlier), overTime: newOverTime(store),
		overlaps: overlaps{}, groups: map[groupKey]*Finding{},
	}
	for _, c := range checks {
		if options.Gate.severity(&c.Rule) != Off {
			p.checks = append(p.checks, c)
		}
	}
	return p
}

func (p *pass) judge(events []event.Event) {
	p.overlaps.look(events)
	o := p.grouper.group(events)
	for _, s := range o.sequences {
		p.replay(s)
		p.tally(s)
		p.comparer.add(&p.replayer, s)
		p.environments.see(p.options.Policy, s.key.Host)
	}
	for _, c := range p.checks {
		if c.object != nil {
			c.object(reporter{p, c}, o)
		}
		if c.sequence != nil {
			for _, s := range o.sequences {
				c.sequence(reporter{p, c}, s)
			}
		}
	}
}

func (p *pass) tally(s *sequence) {
	p.summary.Sequences++
	p.summary.Judged += int64(len(s.calls))
	if s.ownTier {
		p.summary.OwnTierSequences++
	}
	for i := range s.calls {
		c := &s.calls[i]
		switch bucket := p.overTime.at(c.Time); p.outcome(c) {
		case Throttled:
			bucket.Throttled++
			p.summary.Throttled++
		case NotModified:
			bucket.NotModified++
			p.summary.NotModified++
			if c.wait > 0 && c.facts&changed != 0 {
				p.summary.Stale++
			}
		default:
			bucket.Allowed++
		}
	}
}

// result returns what this pass alone has seen, not yet concluded.
func (p *pass) result() *Result {
	findings := slices.Grow(p.findings, len(p.groups))
	for _, group := range p.groups {
		findings = append(findings, *group)
	}
	return &Result{
		SchemaVersion: SchemaVersion, Policy: p.options.policyUsed(), Summary: p.summary, Findings: findings,
		Comparison: p.comparer.Comparison, OverTime: p.overTime, Enforcement: slices.SortedFunc(slices.Values(p.environments.status(p.options)), compareEnforcement),
	}
}
