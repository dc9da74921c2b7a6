package report

import (
	"fmt"
	"io"
	"strings"

	"github.com/mopicheck/mopicheck/analyzer"
	"github.com/mopicheck/mopicheck/ingest/event"
)

const (
	maxMarkdownBytes = 1_000_000 // GitHub drops a step's summary that is over 1 MiB
	maxMarkdownRows  = 100       // in each list
)

// jobSummary writes Markdown for the summary of a CI job.
type jobSummary struct {
	w       io.Writer
	options Options
	rows    int
}

func writeMarkdown(w io.Writer, r *analyzer.Result, options Options) error {
	gaps, throttled, others := parted(r.Findings)
	fits := func(report []byte) bool { return len(report) <= maxMarkdownBytes }
	return writeFitting(w, maxMarkdownRows, fits, func(w io.Writer, rows int) error {
		s := &jobSummary{w, options, rows}
		fmt.Fprintf(w, "## mopicheck: %s\n\n%s\n", markdownText(verdictWord(r.Verdict)), markdownText(sentence(strings.TrimSuffix(headline(r), "."))))
		for _, note := range runNotes(r) {
			fmt.Fprintln(w, markdownText(note))
		}
		summarySection(s, "Not judged", "", "gap", gaps, s.gap)
		summarySection(s, "Sequences that would get 429", sequenceTableHead, "sequence", throttled, s.sequence)
		summarySection(s, "What to do", "", "cause", r.Causes, s.cause)
		summarySection(s, "Other findings", "", "finding", others, s.finding)
		summarySection(s, "Waived", "", "finding", r.Waived, s.waived)
		summarySection(s, "Assumed", "", "assumption", r.Assumptions, s.assumption)
		summarySection(s, "Warnings", "", "warning", allWarnings(r), func(warning string) string { return "- warning: " + markdownText(warning) })
		summarySection(s, "Read", "", "file", r.Inputs, s.input)
		return nil
	})
}

// summarySection writes a list, or a table if it has a head, and says what it leaves out.
func summarySection[T any](s *jobSummary, title, head, noun string, all []T, row func(T) string) {
	if len(all) == 0 {
		return
	}
	fmt.Fprintf(s.w, "\n### %s\n\n%s", title, head)
	for _, item := range all[:min(len(all), s.rows)] {
		fmt.Fprintln(s.w, row(item))
	}
	if len(all) > s.rows {
		fmt.Fprintf(s.w, "\n%s\n", strings.TrimSpace(leftOut(len(all)-s.rows, noun)))
	}
}

func (s *jobSummary) place(at analyzer.Location) string {
	at.Path, _ = repoFile(at.Path, s.options)
	return markdownCode(at.String())
}

func (s *jobSummary) gap(f *analyzer.Finding) string {
	return "- " + s.place(f.Location) + ": " + markdownText(f.Message+".") + " " + markdownText(f.Fix)
}

const sequenceTableHead = "| 429s | Calls | Every | GET | User | Assumes | First 429 |\n|--:|--:|--:|---|---|---|---|\n"

func (s *jobSummary) sequence(f *analyzer.Finding) string {
	cells := []string{number(f.Throttled), number(f.Calls), seconds(f.Polling.IntervalSeconds), markdownCode(shortPath(&f.Example, f.Route)),
		markdownCode(whose(&f.Example)), markdownText(strings.Join(f.Assumptions, ", ")), s.place(f.Location)}
	for i, cell := range cells {
		cells[i] = strings.ReplaceAll(cell, "|", `\|`)
	}
	return "| " + strings.Join(cells, " | ") + " |"
}

func (s *jobSummary) cause(c analyzer.Cause) string {
	text := "- " + markdownCode(c.Route) + " " + markdownText(c.Cadence)
	if c.Program != "" {
		text += " from " + markdownCode(c.Program)
	}
	return fmt.Sprintf("%s, with %s throttled: %s", text, counted(c.Throttled, "call"), markdownText(c.Fix))
}

func (s *jobSummary) finding(f *analyzer.Finding) string {
	text := "- " + markdownCode(f.Rule) + " (" + markdownText(string(f.Severity)) + "): GET " + markdownCode(shortPath(&f.Example, f.Route))
	if f.Count > 1 {
		text += " and " + counted(f.Count-1, "more sequence")
	}
	return text + ", at " + s.place(f.Location) + ". " + markdownText(sentence(f.Message)) + " " + markdownText(f.Fix)
}

func (s *jobSummary) waived(f analyzer.Finding) string {
	text := "- " + markdownCode(f.Rule)
	if !isGap(&f) {
		text += " on " + markdownCode(f.Route)
	}
	text += " at " + s.place(f.Location)
	if f.Waiver != nil {
		text += ": " + markdownText(waiverText(f.Waiver))
	}
	return text
}

func (s *jobSummary) assumption(a analyzer.Assumption) string {
	return "- " + markdownCode(a.Name) + ": " + markdownText(a.Meaning) + " To settle it: " + markdownText(a.Settle)
}

func (s *jobSummary) input(input event.Input) string {
	return "- " + s.place(analyzer.Location{Path: input.Path}) + ": " + markdownText(inputText(&input))
}
