package report

import (
	"encoding/base64"
	"html/template"
	"io"
	"strings"

	"github.com/mopicheck/mopicheck/analyzer"
	"github.com/mopicheck/mopicheck/rules"
)

// htmlSequences is the throttled sequences that the page lists, and what it leaves to the CSV.
type htmlSequences struct {
	htmlList
	LeftThrottled int64
	Download      template.HTMLAttr
	Downloadable  int64

	ranks map[string]int // of the listed sequences, by id
}

type htmlSequence struct {
	*analyzer.Finding
	Rank     int
	Target   string
	Timeline *htmlTimeline
	ByTier   string
	ByWindow string
}

func (p *htmlPage) sequences(throttled []*analyzer.Finding) htmlSequences {
	var tiers []string
	for _, tier := range p.Comparison.Tiers[:min(len(p.Comparison.Tiers), htmlShortLimit.rows)] {
		tiers = append(tiers, tier.Tier)
	}
	chosen := htmlChoose(throttled, p.Result.Causes)
	rows := make([]htmlSequence, len(chosen))
	for i, f := range chosen {
		rows[i] = htmlSequence{f, i + 1, shortIDs(shortPath(&f.Example, f.Route)), newHTMLTimeline(f, p.Policy.Window),
			htmlCounts(f.Polling.ByTier, tiers), htmlCounts(f.Polling.ByWindow, rules.Windows())}
	}
	s := htmlSequences{htmlList: htmlRows(p, "sequence", htmlSequenceLimit, rows), ranks: map[string]int{}}
	s.Left = int64(len(throttled)) - s.Shown
	for _, f := range throttled {
		s.LeftThrottled += f.Throttled
	}
	listed := make([]analyzer.Finding, s.Shown)
	for i, f := range chosen[:s.Shown] {
		listed[i], s.ranks[f.ID] = *f, i+1
		s.LeftThrottled -= f.Throttled
	}
	s.Download, s.Downloadable = htmlDownload(listed, p.Assumptions)
	return s
}

// htmlChoose takes the worst sequences, but keeps a place for the worst of each
// cause, which one large cause would otherwise crowd out.
func htmlChoose(throttled []*analyzer.Finding, causes []analyzer.Cause) []*analyzer.Finding {
	reserved := map[string]bool{}
	for _, c := range causes[:min(len(causes), htmlCauseLimit.rows)] {
		reserved[c.Example] = true
	}
	var chosen []*analyzer.Finding
	for _, f := range throttled {
		if reserved[f.ID] || len(chosen)+len(reserved) < htmlSequenceLimit.rows {
			chosen = append(chosen, f)
			delete(reserved, f.ID)
		}
	}
	return chosen
}

// htmlCounts returns "sliding 18, anchored 18, fixed 12".
func htmlCounts[K ~string](counts map[K]int64, order []K) string {
	var parts []string
	for _, name := range order {
		if n, counted := counts[name]; counted {
			parts = append(parts, string(name)+" "+number(n))
		}
	}
	return strings.Join(parts, ", ")
}

// htmlDownload links to the CSV report of as many sequences as fit. A data URL needs no script.
func htmlDownload(findings []analyzer.Finding, assumptions []analyzer.Assumption) (href template.HTMLAttr, rows int64) {
	assumptions = assumptions[:min(len(assumptions), htmlShortLimit.rows)]
	for ; len(findings) > 0; findings = findings[:len(findings)/2] {
		var out htmlAttachment
		if writeCSV(&out, &analyzer.Result{Findings: findings, Assumptions: assumptions}, Options{BOM: true}) == nil {
			return template.HTMLAttr(`href="data:text/csv;charset=utf-8;base64,` + base64.StdEncoding.EncodeToString(out) + `"`), int64(len(findings))
		}
	}
	return "", 0
}

// htmlAttachment takes what is written until it is full.
type htmlAttachment []byte

func (a *htmlAttachment) Write(more []byte) (int, error) {
	if len(*a)+len(more) > htmlDownloadBytes {
		return 0, io.ErrShortWrite
	}
	*a = append(*a, more...)
	return len(more), nil
}
