package report

import (
	"cmp"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/mopicheck/mopicheck/analyzer"
	"github.com/mopicheck/mopicheck/ingest/event"
)

// With more throttled sequences than this, the report leads with their causes.
const manySequences = 10

func writeTable(w io.Writer, r *analyzer.Result, options Options) error {
	t := newTerminal(w, options)
	gaps, throttled, others := parted(r.Findings)
	t.verdict(r.Verdict, headline(r))
	if recorded := recordedPeriod(r); recorded != "" {
		t.text(0, "Recorded "+recorded+".")
	}
	t.text(0, tierNote(r))
	t.gaps(gaps)
	if len(throttled) > manySequences {
		t.causes(r.Causes)
	}
	if len(throttled) > 0 {
		t.sequences(r, throttled)
		t.worst(throttled[0])
	}
	t.otherFindings(others)
	t.waived(r.Waived)
	t.assumptions(r)
	t.inputs(r)
	t.advice(r, throttled)
	return t.err
}

// recordedPeriod goes by the files' own dates, which --assume-interval does not replace.
func recordedPeriod(r *analyzer.Result) string {
	var first, last time.Time
	for _, input := range r.Inputs {
		if input.InScope == 0 || input.First.IsZero() {
			continue
		}
		if first.IsZero() || input.First.Before(first) {
			first = input.First
		}
		if input.Last.After(last) {
			last = input.Last
		}
	}
	// Where calls in scope span less, as with --since, theirs is the period that was judged.
	if s := &r.Summary; !s.First.Before(first) && !s.Last.After(last) {
		return period(s.First, s.Last)
	}
	return period(first, last)
}

func (t *terminal) gaps(gaps []*analyzer.Finding) {
	if len(gaps) == 0 {
		return
	}
	t.heading("Not judged")
	for _, f := range topOf(t, gaps) {
		t.item(gapText(f))
	}
	t.more(len(gaps), "gap")
}

// gapText returns the place, cause and next step of a gap in coverage.
func gapText(f *analyzer.Finding) string {
	return strings.TrimSpace(strings.TrimPrefix(f.Location.String()+": ", ": ") + f.Message + ". " + f.Fix)
}

func (t *terminal) causes(causes []analyzer.Cause) {
	t.heading("What to fix first")
	var rows [][]string
	for _, c := range topOf(t, causes) {
		rows = append(rows, []string{number(c.Throttled), number(c.Sequences), c.Route, cmp.Or(c.Program, "-"), c.Cadence,
			seconds(float64(c.SafeIntervalSeconds)), number(c.AfterFix.Throttled)})
	}
	t.table([]column{{title: "429s", numeric: true}, {title: "Sequences", numeric: true, spare: true}, {title: "Route", least: 20}, {title: "Client", least: 12, spare: true},
		{title: "Cadence"}, {title: "Slow to", numeric: true, spare: true}, {title: "429s left", numeric: true, spare: true}}, rows)
	t.more(len(causes), "cause")
}

func (t *terminal) sequences(r *analyzer.Result, throttled []*analyzer.Finding) {
	t.heading("Sequences that would get 429")
	var rows [][]string
	for _, f := range topOf(t, throttled) {
		user := f.User
		if f.Account != "" {
			user = f.Account + " " + user
		}
		place := analyzer.Location{Path: path.Base(f.Location.Path), Line: f.Location.Line}.String()
		if len(r.Inputs) == 1 && r.Inputs[0].Path == f.Location.Path {
			place = itoa(f.Location.Line)
		}
		rows = append(rows, []string{number(f.Throttled), number(f.Calls), seconds(f.Polling.IntervalSeconds), shortIDs(shortPath(&f.Example, f.Route)),
			user, cmp.Or(strings.Join(f.Assumptions, ","), "-"), place})
	}
	t.table([]column{{title: "429s", numeric: true}, {title: "Calls", numeric: true}, {title: "Every", numeric: true, spare: true}, {title: "GET", least: 22},
		{title: "User", least: 16, spare: true}, {title: "Assumes", spare: true}, {title: "Line", least: 14, spare: true}}, rows)
	t.more(len(throttled), "sequence")
}

// shortIDs cuts long ids, so that a row has room for the words around them.
func shortIDs(target string) string {
	path, query, hasQuery := strings.Cut(Printable(target), "?")
	segments := strings.Split(path, "/")
	for i, segment := range segments {
		if len(segment) > 26 {
			segments[i] = "…" + strings.ToValidUTF8(segment[len(segment)-8:], "")
		}
	}
	if path = strings.Join(segments, "/"); hasQuery {
		return path + "?" + query
	}
	return path
}

func (t *terminal) worst(f *analyzer.Finding) {
	t.heading("The worst sequence")
	t.item("GET " + f.URL())
	t.item(fmt.Sprintf("by %s on tier %s, first throttled at %s", whose(&f.Example), f.Tier, f.Location))
	samples := f.Polling.Timeline
	if len(samples) < 2 {
		return
	}
	first, last := samples[0].Time, samples[len(samples)-1].Time
	marks := []byte(strings.Repeat("-", min(t.width-4, 88)))
	at := -1
	for i, sample := range samples {
		// Calls too close to draw apart move right, as long as the later ones still fit.
		exact := int(float64(len(marks)-1) * float64(sample.Time.Sub(first)) / float64(max(last.Sub(first), 1)))
		if at = min(max(at+1, exact), len(marks)-len(samples)+i); at >= 0 {
			marks[at] = map[analyzer.Outcome]byte{analyzer.Allowed: 'o', analyzer.NotModified: '=', analyzer.Throttled: 'X'}[sample.Outcome]
		}
	}
	fmt.Fprintf(t.w, "  %s\n", strings.ReplaceAll(string(marks), "X", t.paint(red, "X")))
	fmt.Fprintf(t.w, "  %s%*s\n", first.Format(time.TimeOnly), len(marks)-len(time.TimeOnly), last.Format(time.TimeOnly))
	legend := "o allowed, = 304, X 429."
	if int64(len(samples)) < f.Calls {
		legend += fmt.Sprintf(" These are %d of its %s.", len(samples), counted(f.Calls, "call"))
	}
	if f.Polling.Conditional > 0 {
		legend += " " + number(f.Polling.Conditional) + " of its 429s would go to conditional calls."
	}
	t.text(2, legend+fmt.Sprintf(" Worst burst: %s in %s.", counted(f.Peak, "call"), seconds(float64(f.Polling.WindowSeconds))))
}

func (t *terminal) otherFindings(findings []*analyzer.Finding) {
	if len(findings) == 0 {
		return
	}
	t.heading("Other findings")
	for _, f := range topOf(t, findings) {
		title := fmt.Sprintf("%s %s: GET %s", f.Severity, f.Rule, shortIDs(shortPath(&f.Example, f.Route)))
		if f.Count > 1 {
			title += " and " + counted(f.Count-1, "more sequence")
		}
		t.item(title + ", at " + f.Location.String())
		t.text(4, sentence(f.Message)+" "+f.Fix)
	}
	t.more(len(findings), "finding")
}

func sentence(text string) string {
	if text == "" || text[0] >= 0x80 {
		return text
	}
	return strings.ToUpper(text[:1]) + text[1:] + "."
}

func (t *terminal) waived(findings []analyzer.Finding) {
	if len(findings) == 0 {
		return
	}
	t.heading("Waived")
	var lines []string
	counts := map[string]int64{}
	for _, f := range findings {
		line := f.Rule + " on " + cmp.Or(f.Route, f.Location.Path)
		if f.Waiver != nil {
			line += ": " + waiverText(f.Waiver)
		}
		if counts[line] == 0 {
			lines = append(lines, line)
		}
		counts[line] += f.Count
	}
	for _, line := range topOf(t, lines) {
		t.item(number(counts[line]) + " × " + line)
	}
	t.more(len(lines), "cause")
}

func (t *terminal) assumptions(r *analyzer.Result) {
	if len(r.Assumptions) == 0 {
		return
	}
	t.heading("Assumed")
	for _, a := range r.Assumptions {
		name := a.Name
		if a.Throttled > 0 {
			name += " (" + counted(a.Throttled, "call") + ")"
		}
		t.item(name + ": " + a.Meaning + " To settle it: " + a.Settle)
	}
}

func (t *terminal) inputs(r *analyzer.Result) {
	t.heading("Read")
	for _, input := range topOf(t, r.Inputs) {
		t.item(input.Path + ": " + inputText(&input))
	}
	t.more(len(r.Inputs), "file")
	warnings := allWarnings(r)
	for _, warning := range topOf(t, warnings) {
		t.item("warning: " + warning)
	}
	t.more(len(warnings), "warning")
}

func inputText(input *event.Input) string {
	if input.Ignored != "" {
		return "ignored (" + input.Ignored + ")"
	}
	text := fmt.Sprintf("%s, %s, %s in scope, %s skipped", input.Format, counted(input.Requests, "request"), number(input.InScope), number(input.Skipped))
	if input.NotSent > 0 {
		text += ", " + number(input.NotSent) + " never sent (cached or blocked)"
	}
	if input.OutsidePeriod > 0 {
		text += ", " + number(input.OutsidePeriod) + " outside the period"
	}
	return text
}

func (t *terminal) advice(r *analyzer.Result, throttled []*analyzer.Finding) {
	if len(throttled) == 0 {
		return
	}
	t.heading("What to do")
	var fixes []string
	routes := map[string][]string{}
	for _, c := range r.Causes {
		if routes[c.Fix] == nil {
			fixes = append(fixes, c.Fix)
		}
		if !slices.Contains(routes[c.Fix], c.Route) {
			routes[c.Fix] = append(routes[c.Fix], c.Route)
		}
	}
	for _, fix := range topOf(t, fixes) {
		t.item(strings.Join(routes[fix], ", ") + ": " + fix)
	}
	t.more(len(fixes), "suggestion")
	if c := r.Comparison; c.Conditional.Throttled > 0 && c.Release != "" {
		t.item(fmt.Sprintf("ETags do not help: %s over the limit got a quiet 304 before %s.", counted(c.Conditional.Throttled, "conditional call"), c.Release))
	}
	for _, status := range r.Enforcement {
		t.item(status.Environment + ": " + status.Text)
	}
	t.item("To replay this traffic with a fix, run `mopicheck whatif` on the same files.")
}
