package report

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/dustin/go-humanize"

	"github.com/mopicheck/mopicheck/analyzer"
	"github.com/mopicheck/mopicheck/internal/plural"
)

// The wording that several formats share.

func buffered(w io.Writer, write func(io.Writer) error) error {
	buffer := bufio.NewWriterSize(w, 64<<10)
	err := write(buffer)
	return cmp.Or(buffer.Flush(), err)
}

// Printable spells out what a terminal or a CI runner would act on, or that
// would reorder or hide text: control and format characters, and invalid UTF-8.
func Printable(text string) string {
	hidden := func(r rune) bool { return !unicode.IsGraphic(r) || r == unicode.ReplacementChar }
	if !strings.ContainsFunc(text, hidden) {
		return text
	}
	var out strings.Builder
	for _, r := range text {
		if unicode.IsGraphic(r) {
			out.WriteRune(r)
		} else {
			out.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	return out.String()
}

func number(n int64) string { return humanize.Comma(n) }

func counted(n int64, noun string) string { return plural.Of(n, noun) }

// seconds returns "0.5 s", "20 s" or "1,200 s".
func seconds(s float64) string {
	if s >= 10 {
		return number(int64(s+0.5)) + " s"
	}
	return strconv.FormatFloat(s, 'g', 2, 64) + " s"
}

// limitText returns "3 per minute" or "3 per 3 minutes".
func limitText(calls, intervalSeconds int) string {
	interval := counted(int64(intervalSeconds), "second")
	if intervalSeconds%60 == 0 {
		interval = counted(int64(intervalSeconds/60), "minute")
	}
	return fmt.Sprintf("%d per %s", calls, strings.TrimPrefix(interval, "1 "))
}

// period returns "2026-04-01 09:00:00 to 09:04:22 UTC", or "" if there is none.
func period(first, last time.Time) string {
	if first.IsZero() {
		return ""
	}
	first, last = first.UTC(), last.UTC()
	end := last.Format(time.DateTime)
	if first.Format(time.DateOnly) == last.Format(time.DateOnly) {
		end = last.Format(time.TimeOnly)
	}
	return first.Format(time.DateTime) + " to " + end + " UTC"
}

// verdictWord returns "PASS", "FAIL" or "NOT PROVEN".
func verdictWord(verdict analyzer.Verdict) string {
	return strings.ToUpper(strings.ReplaceAll(string(verdict), "-", " "))
}

func tierText(r *analyzer.Result) string {
	text := fmt.Sprintf("on tier %s (%s)", r.Policy.Tier, limitText(r.Policy.Limit, r.Policy.IntervalSeconds))
	switch r.Summary.OwnTierSequences {
	case 0:
		return text
	case r.Summary.Sequences:
		return "on each account's own tier"
	default:
		return "on each account's own tier, or else " + text
	}
}

// headline is the sentence that follows the verdict. It keeps certain 429s apart from assumed ones.
func headline(r *analyzer.Result) string {
	s := &r.Summary
	var text string
	switch {
	case s.InScope == 0:
		text = "no call to the API was found"
	case s.Judged == 0:
		text = "no GET is among the " + counted(s.InScope, "call") + " to the API"
	case s.Throttled == 0:
		text = fmt.Sprintf("0 of %s would get 429 %s", counted(s.Judged, "GET"), tierText(r))
	default:
		text = fmt.Sprintf("%s of %s would get 429 %s, in %s of %s: %s", number(s.Throttled), counted(s.Judged, "GET"), tierText(r),
			counted(s.ThrottledSequences, "sequence"), counted(s.ThrottledUsers, "user"), certainty(s))
	}
	if s.ThrottledWaived == s.Throttled && s.Throttled > 0 {
		text += "; all are waived"
	} else if s.ThrottledWaived > 0 {
		text += "; " + number(s.ThrottledWaived) + " of them waived"
	}
	var failing []string
	for i := range r.Findings {
		if f := &r.Findings[i]; r.Fails(f) && !slices.Contains(failing, f.Rule) {
			failing = append(failing, f.Rule)
		}
	}
	switch {
	case len(failing) > 0 && !slices.Contains(failing, analyzer.PollingThreshold):
		text += ", but the run fails on " + strings.Join(failing, " and ")
	case len(failing) == 0 && s.Throttled > s.ThrottledWaived:
		text += "; that is below --fail-on " + string(r.Gate.FailOn)
	}
	if slices.ContainsFunc(r.Findings, func(f analyzer.Finding) bool { return isGap(&f) }) && s.InScope > 0 {
		text += "; part of the evidence could not be judged"
	}
	return text + "."
}

func certainty(s *analyzer.Summary) string {
	switch assumed := s.Throttled - s.ThrottledCertain; {
	case assumed == 0:
		return "all for certain"
	case s.ThrottledCertain == 0:
		return "all on assumptions"
	default:
		return fmt.Sprintf("%s for certain, %s on assumptions", number(s.ThrottledCertain), number(assumed))
	}
}

// tierNote says that the tier was assumed and what the others would give, or returns "".
func tierNote(r *analyzer.Result) string {
	if !r.Policy.TierAssumed || r.Summary.OwnTierSequences == r.Summary.Sequences {
		return ""
	}
	text := "No --tier given, so the strictest is assumed"
	for _, group := range tierGroups(r) {
		if group.Limit != r.Policy.Limit || group.IntervalSeconds != r.Policy.IntervalSeconds {
			text += fmt.Sprintf("; on %s, %s would get 429", group.Tier, number(group.Throttled))
		}
	}
	return text + "."
}

// tierGroups joins the tiers that have one limit, as in "enterprise/global".
func tierGroups(r *analyzer.Result) []analyzer.TierCount {
	var groups []analyzer.TierCount
	for _, tier := range r.Comparison.Tiers {
		at := slices.IndexFunc(groups, func(g analyzer.TierCount) bool {
			return g.Limit == tier.Limit && g.IntervalSeconds == tier.IntervalSeconds
		})
		if at < 0 {
			groups = append(groups, tier)
		} else {
			groups[at].Tier += "/" + tier.Tier
		}
	}
	return groups
}

func isGap(f *analyzer.Finding) bool { return f.Rule == analyzer.IncompleteCoverage }

// parted sorts findings into gaps in coverage, throttled sequences and the rest.
func parted(findings []analyzer.Finding) (gaps, throttled, others []*analyzer.Finding) {
	for i := range findings {
		switch f := &findings[i]; {
		case isGap(f):
			gaps = append(gaps, f)
		case f.Polling != nil:
			throttled = append(throttled, f)
		default:
			others = append(others, f)
		}
	}
	return gaps, throttled, others
}

// shortPath returns an example's path without its base path, with its query.
func shortPath(e *analyzer.Example, route string) string {
	segments := strings.Split(strings.TrimRight(e.Path, "/"), "/")
	path := "/" + strings.Join(segments[max(0, len(segments)-strings.Count(route, "/")):], "/")
	if e.Query != "" {
		path += "?" + e.Query
	}
	return path
}

// whose returns an example's user, with the account if there is one.
func whose(e *analyzer.Example) string {
	if e.Account == "" {
		return e.User
	}
	return e.User + " (account " + e.Account + ")"
}

// assumptionsInWords spells out what a finding assumes and how to settle it.
func assumptionsInWords(r *analyzer.Result, f *analyzer.Finding) []string {
	var words []string
	for _, assumption := range r.Assumptions {
		if slices.Contains(f.Assumptions, assumption.Name) {
			words = append(words, assumption.Name+": "+assumption.Meaning+" "+assumption.Settle)
		}
	}
	return words
}

// allWarnings returns what a result warns of, each file's first.
func allWarnings(r *analyzer.Result) []string {
	var warnings []string
	for _, input := range r.Inputs {
		for _, warning := range input.Warnings {
			warnings = append(warnings, input.Path+": "+warning)
		}
	}
	return append(warnings, r.Notices()...)
}
