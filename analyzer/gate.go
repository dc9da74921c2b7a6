package analyzer

import (
	"cmp"
	"fmt"
	"path"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/mopicheck/mopicheck/rules"
)

// Gate says which findings count, and what they must reach to fail a run.
type Gate struct {
	FailOn     Severity // Error if empty
	AllowEmpty bool     // no call in scope is a pass
	Strict     bool     // a skipped record is a gap in coverage
	MaxAge     time.Duration
	Now        time.Time // for MaxAge and expiries; the clock's if zero

	Severities map[string]Severity // by rule
	Ignores    []Ignore
	Baseline   *Baseline
	// StablePath, if set, spells a recording's path the same from any working
	// directory, for fingerprints, baselines and ignores.
	StablePath func(path string) string
}

// Ignore waives the findings that match all of its selectors. Only one that
// names the rule waives a gap in coverage.
type Ignore struct {
	Rule    string    `json:"rule,omitzero"`
	Route   string    `json:"route,omitzero"` // as findings spell it, or a glob
	User    string    `json:"user,omitzero"`
	File    string    `json:"file,omitzero"` // a glob
	Reason  string    `json:"reason"`
	Expires time.Time `json:"expires,omitzero"` // the last day on which it holds
}

// GateUsed is the gate that a result was judged by.
type GateUsed struct {
	FailOn     Severity       `json:"fail_on"`
	AllowEmpty bool           `json:"allow_empty"`
	Ignores    []IgnoreStatus `json:"ignores"`
}

// IgnoreStatus is what became of an ignore.
type IgnoreStatus struct {
	Ignore
	Expired bool  `json:"expired"`
	Waived  int64 `json:"waived"` // sequences and gaps
}

func (g *Gate) now() time.Time {
	if g.Now.IsZero() {
		return time.Now()
	}
	return g.Now
}

func (g *Gate) stablePath(path string) string {
	if g.StablePath == nil {
		return path
	}
	return g.StablePath(path)
}

func (g *Gate) used() GateUsed {
	used := GateUsed{FailOn: cmp.Or(g.FailOn, Error), AllowEmpty: g.AllowEmpty}
	for _, ignore := range g.Ignores {
		used.Ignores = append(used.Ignores, IgnoreStatus{Ignore: ignore, Expired: g.expired(&ignore)})
	}
	return used
}

func (g *Gate) expired(ignore *Ignore) bool {
	return !ignore.Expires.IsZero() && !g.now().Before(ignore.Expires.AddDate(0, 0, 1))
}

func (g *Gate) severity(rule *Rule) Severity { return g.severityOr(rule.Name, "", rule.Severity) }

func (g *Gate) severityOr(rule string, ofHit, ofRule Severity) Severity {
	return cmp.Or(g.Severities[rule], ofHit, ofRule)
}

// ignoreFor returns the number, from 1, of the first ignore that holds and matches; else 0.
func (g *Gate) ignoreFor(rule, route, user, file string) int {
	for i := range g.Ignores {
		ignore := &g.Ignores[i]
		if (ignore.Rule == rule || ignore.Rule == "" && rule != IncompleteCoverage) &&
			(ignore.Route == "" || matchesRoute(ignore.Route, route)) &&
			(ignore.User == "" || rules.UserKey(ignore.User) == rules.UserKey(user)) &&
			(ignore.File == "" || doublestar.MatchUnvalidated(ignore.File, g.stablePath(file))) && !g.expired(ignore) {
			return i + 1
		}
	}
	return 0
}

// matchesRoute lets {id} stand for any name of a variable, and takes * and ** as a glob does.
func matchesRoute(pattern, route string) bool {
	blank := func(text string) string {
		segments := strings.Split(path.Clean("/"+text), "/")
		for i, segment := range segments {
			if strings.HasPrefix(segment, "{") {
				segments[i] = ":"
			}
		}
		return strings.Join(segments, "/")
	}
	return route != "" && doublestar.MatchUnvalidated(blank(pattern), blank(route))
}

func (g *Gate) waiver(ignore int) *Waiver {
	if ignore == 0 {
		return nil
	}
	return &Waiver{Reason: g.Ignores[ignore-1].Reason, Expires: g.Ignores[ignore-1].Expires, Ignore: ignore}
}

// Notices returns the result's warnings and one for each expired or unused ignore.
func (r *Result) Notices() []string {
	notices := append([]string(nil), r.Warnings...)
	for i, status := range r.Gate.Ignores {
		selectors := strings.Join(strings.Fields(strings.Join([]string{status.Rule, status.Route, status.User, status.File}, " ")), " ")
		switch {
		case status.Expired:
			notices = append(notices, fmt.Sprintf("ignore %d (%s) expired on %s and waives nothing; fix its cause or renew it", i+1, selectors, status.Expires.Format(time.DateOnly)))
		case status.Waived == 0:
			notices = append(notices, fmt.Sprintf("ignore %d (%s) is unused; remove it if its cause is fixed", i+1, selectors))
		}
	}
	return notices
}
