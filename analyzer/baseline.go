package analyzer

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/mopicheck/mopicheck/internal/plural"
)

const baselineVersion = 1

const baselineGain = "write it again to keep the gain"

// Baseline is the findings that a team has accepted for now. It holds causes,
// not runs: no id, token or time.
type Baseline struct {
	Version  int             `json:"version"`
	Findings []BaselineEntry `json:"findings"`
}

// BaselineEntry is one cause and how bad it may be.
type BaselineEntry struct {
	Rule      string   `json:"rule"`
	Route     string   `json:"route"`
	Query     []string `json:"query,omitempty"`
	File      string   `json:"file,omitzero"`
	Severity  Severity `json:"severity"`
	Sequences int64    `json:"sequences"`
	Peak      int64    `json:"peak"`
}

func (e *BaselineEntry) fingerprint() string { return fingerprint(e.Rule, e.Route, e.Query, e.File) }

// baselineEntries sums findings up by cause. Gaps and ignored findings have no place in a baseline.
func baselineEntries(lists ...[]Finding) map[string]*BaselineEntry {
	entries := map[string]*BaselineEntry{}
	for _, findings := range lists {
		for i := range findings {
			f := &findings[i]
			if !f.inBaselines() {
				continue
			}
			entry := entries[f.Fingerprint]
			if entry == nil {
				entry = &BaselineEntry{Rule: f.Rule, Route: f.Route, Query: f.QueryNames, File: f.AloneIn, Severity: f.Severity}
				entries[f.Fingerprint] = entry
			}
			entry.Sequences += f.Count
			entry.Peak = max(entry.Peak, f.Peak)
			if f.Severity.AtLeast(entry.Severity) {
				entry.Severity = f.Severity
			}
		}
	}
	return entries
}

func (f *Finding) inBaselines() bool {
	return f.Rule != IncompleteCoverage && (f.Waiver == nil || f.Waiver.Ignore == 0)
}

// NewBaseline returns the baseline that accepts a result's findings.
func NewBaseline(r *Result) *Baseline {
	b := &Baseline{Version: baselineVersion}
	for entry := range maps.Values(baselineEntries(r.Findings, r.Waived)) {
		b.Findings = append(b.Findings, *entry)
	}
	slices.SortFunc(b.Findings, func(x, y BaselineEntry) int {
		return cmp.Or(cmp.Compare(x.File, y.File), cmp.Compare(x.Rule, y.Rule), cmp.Compare(x.Route, y.Route), slices.Compare(x.Query, y.Query))
	})
	return b
}

// Write writes the baseline as JSON with one cause on a line, for review in a diff.
func (b *Baseline) Write(w io.Writer) error {
	lines := make([]string, len(b.Findings))
	for i, entry := range b.Findings {
		line, err := json.Marshal(entry, jsontext.SpaceAfterColon(true), jsontext.SpaceAfterComma(true), jsontext.AllowInvalidUTF8(true))
		if err != nil {
			return err
		}
		lines[i] = "\n    " + string(line)
	}
	_, err := fmt.Fprintf(w, "{\n  \"version\": %d,\n  \"findings\": [%s\n  ]\n}\n", b.Version, strings.Join(lines, ","))
	return err
}

// ReadBaseline reads what Write wrote.
func ReadBaseline(r io.Reader) (*Baseline, error) {
	var b Baseline
	if err := readJSON(r, &b); err != nil {
		return nil, fmt.Errorf("not a baseline: %w", err)
	}
	if b.Version == 0 {
		return nil, errors.New("not a baseline: it has no version")
	} else if b.Version != baselineVersion {
		return nil, fmt.Errorf("baseline version %d is not known; this mopicheck reads version %d", b.Version, baselineVersion)
	}
	return &b, nil
}

// apply waives the causes that are no worse than the baseline has them, and
// returns a warning for each that is.
func (b *Baseline) apply(findings []Finding) (warnings []string) {
	now, waivers := baselineEntries(findings), map[string]*Waiver{}
	gone := 0
	for i := range b.Findings {
		known := &b.Findings[i]
		switch found := now[known.fingerprint()]; {
		case found == nil:
			gone++
		case found.Sequences > known.Sequences || found.Peak > known.Peak || !known.Severity.AtLeast(found.Severity):
			warnings = append(warnings, fmt.Sprintf("%s on %s is worse than its baseline: %s with a peak of %d (%s), against %d with %d (%s)",
				known.Rule, known.Route, plural.Of(found.Sequences, "sequence"), found.Peak, found.Severity, known.Sequences, known.Peak, known.Severity))
		default:
			waivers[known.fingerprint()] = &Waiver{Reason: "in the baseline", Baseline: known}
		}
	}
	for i := range findings {
		if f := &findings[i]; f.inBaselines() {
			f.Waiver = waivers[f.Fingerprint]
		}
	}
	if gone > 0 {
		warnings = append(warnings, "the baseline holds "+plural.Of(int64(gone), "cause")+" that this run does not have; "+baselineGain)
	}
	return warnings
}
