package report

import (
	"cmp"

	"github.com/mopicheck/mopicheck/analyzer"
)

// htmlLead is the verdict, for a reader who stops there.
type htmlLead struct {
	Tone, Word, Title string
	Headline          string
	Tier, TierNote    string
	Period            string
	Gaps, Enforcement htmlList
	WaivedGaps        int64
}

type htmlEnforcement struct{ Environment, Status, Text string }

// No status may read as "not affected".
var htmlStatuses = map[string]string{"enforced": "enforced", "no-date-announced": "no date announced, but still at risk"}

func (p *htmlPage) lead(gaps []*analyzer.Finding) htmlLead {
	var statuses []htmlEnforcement
	for _, e := range p.Enforcement {
		statuses = append(statuses, htmlEnforcement{e.Environment, cmp.Or(htmlStatuses[e.Status], "may already be enforced"), e.Text})
	}
	lead := htmlLead{
		Tone: "warning", Word: verdictWord(p.Verdict), Title: htmlTitle(p.Result), Headline: htmlCapital(headline(p.Result)),
		Tier: tierText(p.Result), TierNote: tierNote(p.Result), Period: recordedPeriod(p.Result),
		Gaps: htmlRows(p, "gap", htmlLeadLimit, gaps), Enforcement: htmlRows(p, "enforcement", htmlShortLimit, statuses),
	}
	waivedGaps, _, _ := parted(p.Waived)
	lead.WaivedGaps = int64(len(waivedGaps))
	switch {
	case p.Verdict == analyzer.Fail:
		lead.Tone = "error"
	case p.Verdict == analyzer.Pass && p.Summary.Throttled == 0 && p.Summary.Judged > 0 && lead.WaivedGaps == 0:
		// A pass by waiver, by --fail-on or of nothing is not painted as an all-clear.
		lead.Tone = "good"
	}
	return lead
}

func htmlTitle(r *analyzer.Result) string {
	switch s := &r.Summary; {
	case s.Throttled > 0:
		return counted(s.Throttled, "call") + " would be refused"
	case s.Judged == 0:
		return "There was no call to judge"
	case r.Verdict == analyzer.Fail:
		return "The traffic has faults to fix"
	case r.Verdict == analyzer.Pass:
		return "No recorded call would be refused"
	default:
		return "The evidence is incomplete"
	}
}

// htmlCauses is what to fix, and what all the fixes together achieve.
type htmlCauses struct {
	htmlList
	Total         analyzer.Cause
	LeftThrottled int64
}

type htmlCause struct {
	*analyzer.Cause
	Rank         int
	AllThrottled int64
	Worst        int // the rank of its worst sequence; 0 if that is not listed
}

// causes needs p.Sequences.
func (p *htmlPage) causes() htmlCauses {
	all := p.Result.Causes
	var causes htmlCauses
	for _, c := range all {
		causes.Total.Calls += c.Calls
		causes.Total.Throttled += c.Throttled
		causes.Total.AfterFix.Sent += c.AfterFix.Sent
		causes.Total.AfterFix.Throttled += c.AfterFix.Throttled
	}
	rows := make([]htmlCause, len(all))
	for i := range all {
		rows[i] = htmlCause{&all[i], i + 1, causes.Total.Throttled, p.Sequences.ranks[all[i].Example]}
	}
	causes.htmlList = htmlRows(p, "cause", htmlCauseLimit, rows)
	for _, c := range all[causes.Shown:] {
		causes.LeftThrottled += c.Throttled
	}
	return causes
}
