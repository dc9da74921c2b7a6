package analyzer

import "github.com/mopicheck/mopicheck/rules"

// comparer replays each sequence under the tiers, readings and policy that were not chosen.
type comparer struct {
	Comparison
	policy, earlier *rules.Policy
	earlierLimits   map[string]rules.Limit
}

func earlierPolicy(policy *rules.Policy) (*rules.Policy, error) {
	if policy.Earlier == "" {
		return nil, nil
	}
	return rules.Load(policy.Earlier)
}

func newComparer(policy, earlier *rules.Policy) comparer {
	c := comparer{policy: policy, earlier: earlier}
	c.Release = policy.ETag.Since
	for _, tier := range policy.Tiers {
		c.Tiers = append(c.Tiers, TierCount{Tier: tier.Name, Limit: tier.Limit.Calls, IntervalSeconds: seconds(tier.Limit.Interval)})
	}
	for _, penalty := range []bool{false, true} {
		for _, window := range rules.Windows() {
			c.Readings = append(c.Readings, ReadingCount{Window: window, RetryPenalty: penalty})
		}
	}
	if earlier != nil {
		c.Earlier = &EarlierCount{Name: earlier.Name, Title: earlier.Title}
		c.earlierLimits = map[string]rules.Limit{}
		for _, tier := range earlier.Tiers {
			c.earlierLimits[tier.Name] = tier.Limit
		}
	}
	return c
}

func (c *comparer) add(r *replayer, s *sequence) {
	if len(s.calls) == 1 {
		return
	}
	counted, count := s.reading.Limit, s.throttled
	for i, tier := range c.policy.Tiers {
		if tier.Limit != counted {
			counted, count = tier.Limit, r.count(s.calls, withLimit(s.reading, tier.Limit))
		}
		c.Tiers[i].add(countOf(count))
	}
	clean := surelyClean(s.calls, s.reading.Limit)
	if !clean {
		for i, other := range c.Readings {
			c.Readings[i].add(countOf(r.count(s.calls, rules.Reading{Limit: s.reading.Limit, Window: other.Window, Penalty: other.RetryPenalty})))
		}
		c.Conditional.add(countOf(r.over(s.calls, s.reading).conditional))
	}
	if c.earlier == nil {
		return
	}
	limit, listed := c.earlierLimits[s.tier.Name]
	if !listed {
		limit = s.reading.Limit
	}
	if clean && limit == s.reading.Limit {
		return
	}
	found := r.over(s.calls, withLimit(s.reading, limit))
	if c.earlier.ETag.OverThreshold == 304 {
		found.all -= found.conditional
		c.Earlier.Quiet += found.conditional
		c.Earlier.Stale += found.changed
	}
	c.Earlier.add(countOf(found.all))
}

// add needs two comparisons of one shape.
func (c *Comparison) add(other *Comparison) {
	for i := range c.Tiers {
		c.Tiers[i].add(other.Tiers[i].Count)
	}
	for i := range c.Readings {
		c.Readings[i].add(other.Readings[i].Count)
	}
	c.Conditional.add(other.Conditional)
	if c.Earlier != nil {
		c.Earlier.add(other.Earlier.Count)
		c.Earlier.Quiet += other.Earlier.Quiet
		c.Earlier.Stale += other.Earlier.Stale
	}
}
