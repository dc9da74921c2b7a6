package analyzer

import "slices"

// conclude takes a result whose Findings are all of them, waived or not, and
// works out what follows: order, waivers, totals, causes and the verdict.
func (r *Result) conclude(baseline *Baseline) {
	all := joinGroups(slices.DeleteFunc(r.Findings, func(f Finding) bool { return f.ID == nothingInScopeID }))
	// Where evidence is unread, that is the likelier cause, and already bars a pass.
	unread := func(f Finding) bool { return f.Rule == IncompleteCoverage && f.Waiver == nil }
	if r.Summary.InScope == 0 && !r.Gate.AllowEmpty && !slices.ContainsFunc(all, unread) {
		all = append(all, nothingInScope(r))
	}
	sortFindings(all)
	dropLaterTimelines(all)
	if baseline != nil {
		r.Warnings = append(r.Warnings, baseline.apply(all)...)
	}
	r.total(all)

	r.Waived = nil
	for i := range r.Gate.Ignores {
		r.Gate.Ignores[i].Waived = 0
	}
	for _, f := range all {
		if f.Waiver == nil {
			continue
		}
		r.Waived = append(r.Waived, f)
		if n := f.Waiver.Ignore; n > 0 && n <= len(r.Gate.Ignores) {
			r.Gate.Ignores[n-1].Waived += f.Count
		}
	}
	r.Findings = slices.DeleteFunc(all, func(f Finding) bool { return f.Waiver != nil })
	r.Causes = causes(r.Findings)

	r.Verdict = Pass
	for i := range r.Findings {
		if f := &r.Findings[i]; r.Fails(f) {
			r.Verdict = Fail
			break
		} else if f.Rule == IncompleteCoverage {
			r.Verdict = NotProven
		}
	}
}

// Fails reports whether a finding is one that fails the run.
func (r *Result) Fails(f *Finding) bool {
	return f.Waiver == nil && f.Rule != IncompleteCoverage && f.Severity.AtLeast(r.Gate.FailOn)
}

// sortFindings moves each finding once, since they are large.
func sortFindings(findings []Finding) {
	order := make([]*Finding, len(findings))
	for i := range findings {
		order[i] = &findings[i]
	}
	slices.SortFunc(order, compareFindings)
	sorted := make([]Finding, len(findings))
	for i, f := range order {
		sorted[i] = *f
	}
	copy(findings, sorted)
}

// joinGroups makes one finding of those that passes or shards made for one cause.
func joinGroups(findings []Finding) []Finding {
	joined, places := findings[:0], map[string]int{}
	for _, f := range findings {
		if f.Polling != nil {
			joined = append(joined, f)
			continue
		}
		at, known := places[f.ID]
		if !known {
			places[f.ID] = len(joined)
			joined = append(joined, f)
		} else if f.Rule != IncompleteCoverage {
			joined[at].join(&f)
		}
	}
	return joined
}

func (f *Finding) join(other *Finding) {
	f.cover(other.First, other.Last)
	f.Count += other.Count
	f.Calls += other.Calls
	f.Peak = max(f.Peak, other.Peak)
	f.Assumptions = union(f.Assumptions, other.Assumptions)
	if compareExamples(&other.Example, &f.Example) < 0 {
		f.Example, f.Fix = other.Example, other.Fix
	}
	f.addExamples(other.Examples...)
}

// total counts what only the findings together can tell.
func (r *Result) total(findings []Finding) {
	s := &r.Summary
	s.ThrottledSequences, s.ThrottledCertain, s.ThrottledWaived = 0, 0, 0
	users, resting := map[string]bool{}, map[string]int64{}
	for i := range findings {
		f := &findings[i]
		for _, name := range f.Assumptions {
			resting[name] += f.Throttled
		}
		if f.Polling == nil {
			continue
		}
		s.ThrottledSequences++
		users[f.User] = true
		if len(f.Assumptions) == 0 {
			s.ThrottledCertain += f.Throttled
		}
		if f.Waiver != nil {
			s.ThrottledWaived += f.Throttled
		}
	}
	s.ThrottledUsers = int64(len(users))
	r.Assumptions = nil
	for _, assumption := range assumptions {
		if throttled, named := resting[assumption.Name]; named {
			assumption.Throttled = throttled
			r.Assumptions = append(r.Assumptions, assumption)
		}
	}
}
