package report

import (
	"cmp"
	"time"

	"github.com/mopicheck/mopicheck/analyzer"
)

const htmlMostExamples = 3

// htmlRest is the other findings, the waivers, and what the result rests on.
type htmlRest struct{ Findings, Waivers, Inputs, Gaps, Warnings, Assumptions, Sources htmlList }

type htmlFinding struct {
	*analyzer.Finding
	Title, Tone string
	Examples    []analyzer.Example
}

// htmlWaived is the findings that one waiver takes off one route or file.
type htmlWaived struct {
	htmlWaiver
	Count, Throttled int64
}

type htmlWaiver struct{ Rule, Subject, Reason, Expires string }

var htmlTones = map[analyzer.Severity]string{analyzer.Error: "error", analyzer.Warning: "warning"}

func (p *htmlPage) rest(gaps, others []*analyzer.Finding) htmlRest {
	titles := map[string]string{}
	for _, rule := range analyzer.Rules() {
		titles[rule.Name] = rule.Summary
	}
	findings := make([]htmlFinding, len(others))
	for i, f := range others {
		findings[i] = htmlFinding{f, cmp.Or(titles[f.Rule], f.Rule), cmp.Or(htmlTones[f.Severity], "note"), f.Examples[:min(len(f.Examples), htmlMostExamples)]}
	}
	return htmlRest{
		Findings:    htmlRows(p, "finding", htmlLongLimit, findings),
		Waivers:     htmlRows(p, "waived", htmlLongLimit, htmlGroupWaived(p.Waived)),
		Inputs:      htmlRows(p, "input", htmlLongLimit, p.Inputs),
		Gaps:        htmlRows(p, "gap", htmlLongLimit, gaps),
		Warnings:    htmlRows(p, "item", htmlLongLimit, allWarnings(p.Result)),
		Assumptions: htmlRows(p, "assumption", htmlShortLimit, p.Assumptions),
		Sources:     htmlRows(p, "item", htmlShortLimit, p.Policy.Sources),
	}
}

func htmlGroupWaived(findings []analyzer.Finding) []htmlWaived {
	var groups []htmlWaived
	places := map[htmlWaiver]int{}
	for i := range findings {
		f := &findings[i]
		key := htmlWaiver{Rule: f.Rule, Subject: cmp.Or(f.Route, f.Location.Path)}
		if f.Waiver != nil {
			if key.Reason = f.Waiver.Reason; !f.Waiver.Expires.IsZero() {
				key.Expires = f.Waiver.Expires.Format(time.DateOnly)
			}
		}
		at, known := places[key]
		if !known {
			at, places[key] = len(groups), len(groups)
			groups = append(groups, htmlWaived{htmlWaiver: key})
		}
		groups[at].Count += f.Count
		groups[at].Throttled += f.Throttled
	}
	return groups
}
