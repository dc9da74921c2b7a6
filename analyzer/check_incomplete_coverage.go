package analyzer

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/mopicheck/mopicheck/ingest/event"
	"github.com/mopicheck/mopicheck/internal/plural"
)

// IncompleteCoverage names the rule of evidence that could not be judged. Its
// findings never fail a run; they make one that would pass not proven.
const IncompleteCoverage = "incomplete-coverage"

var incompleteCoverage = check{Rule: Rule{
	Name: IncompleteCoverage, Severity: Warning,
	Summary: "Part of the evidence could not be judged.",
	Finds: "A recording is cut off, damaged or older than `max_age`; a skipped line or unknown file mentions the API; " +
		"TLS to the API has no keys; a client has tunnels to it and no readable call; or no call is in scope at all.",
	Why:     "The calls that could not be read may be the ones that would be throttled, so the run cannot pass. It ends as not proven, with exit status 2.",
	Example: "A proxy log holds only CONNECT lines for the API's host.",
	Fix:     "Take the step that the finding names. To accept a gap, add an ignore for this rule, with a reason; `--allow-empty` accepts only that no call is in scope.",
}}

func coverageFindings(inputs []event.Input, gate *Gate) []Finding {
	var findings []Finding
	for _, input := range inputs {
		gaps := slices.Clip(input.Gaps)
		if gate.Strict && input.Skipped > 0 {
			gaps = append(gaps, event.Gap{Cause: plural.Of(input.Skipped, "record") + " could not be parsed, and --strict allows none", Next: "mend them, or run without --strict"})
		}
		if gate.MaxAge > 0 && input.InScope > 0 && input.Last.Before(gate.now().Add(-gate.MaxAge)) {
			cause := "the recording shows no date, so it may be older than max_age"
			if !input.Last.IsZero() {
				cause = "the recording ends on " + input.Last.Format(time.DateOnly) + " and is older than max_age"
			}
			gaps = append(gaps, event.Gap{Cause: cause, Next: "record it again, since an old recording cannot show a new polling loop"})
		}
		for _, gap := range gaps {
			f := coverageFinding(input.Path, gap)
			f.Waiver = gate.waiver(gate.ignoreFor(IncompleteCoverage, "", "", input.Path))
			findings = append(findings, f)
		}
	}
	return findings
}

func coverageFinding(path string, gap event.Gap) Finding {
	f := Finding{
		Rule: IncompleteCoverage, Severity: Warning, Count: 1,
		ID: digest(IncompleteCoverage, path, strconv.FormatInt(gap.Line, 10), gap.Cause), Fingerprint: fingerprint(IncompleteCoverage, "", nil, path),
		Example: Example{Message: gap.Cause, Location: Location{path, gap.Line}},
	}
	if gap.Next != "" {
		f.Fix = strings.ToUpper(gap.Next[:1]) + gap.Next[1:] + "."
	}
	return f
}

// nothingInScopeID marks the one finding that is about a whole run, and so does not survive a merge.
var nothingInScopeID = digest(IncompleteCoverage, "nothing in scope")

func nothingInScope(r *Result) Finding {
	hosts := slices.DeleteFunc(slices.Clone(r.Policy.Scope), func(s string) bool { return s == "" || s[0] == '/' })
	base := "/"
	if len(hosts) < len(r.Policy.Scope) {
		base = r.Policy.Scope[len(hosts)]
	}
	gap := event.Gap{
		Cause: fmt.Sprintf("no call is in scope: none of the %s went to the API (%s, under a path such as %s)", plural.Of(r.Summary.Requests, "request"), strings.Join(hosts, ", "), base),
		Next:  "check that this is the right recording, add --host for a gateway's name, or accept it with --allow-empty",
	}
	var outside, notSent int64
	for _, input := range r.Inputs {
		outside, notSent = outside+input.OutsidePeriod, notSent+input.NotSent
	}
	switch {
	case outside > 0:
		gap.Cause, gap.Next = "no call is in scope: "+plural.Of(outside, "call")+" to the API lie outside the period", "widen --since and --until, or accept it with --allow-empty"
	case notSent > 0:
		gap.Cause, gap.Next = "no call is in scope: "+plural.Of(notSent, "call")+" to the API never left the client", "record with the cache disabled, or accept it with --allow-empty"
	case r.Summary.Requests == 0:
		gap.Cause, gap.Next = "no call is in scope: no request was read", "check that this is the right recording, or accept it with --allow-empty"
	}
	f := coverageFinding("", gap)
	f.ID = nothingInScopeID
	if len(r.Inputs) > 0 {
		f.Location.Path = r.Inputs[max(0, slices.IndexFunc(r.Inputs, func(in event.Input) bool { return in.Ignored == "" }))].Path
	}
	return f
}
