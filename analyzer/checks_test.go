package analyzer_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/mopicheck/mopicheck/analyzer"
	"github.com/mopicheck/mopicheck/ingest/event"
)

func numbered(calls []get, set func(g *get, n string)) []get {
	return varied(calls, func(i int, g *get) { set(g, fmt.Sprint(i+1)) })
}

type checkCase struct {
	rule, name string
	want       analyzer.Severity // empty where it must not fire
	calls      []get
}

const (
	signed = `{"status":"SIGNED"}`
	open   = `{"status":"OUT_FOR_SIGNATURE"}`
)

var checkCases = []checkCase{
	{"polling-threshold", "four in a minute", analyzer.Error, get{}.every(19.9, 4)},
	{"polling-threshold", "exactly at the limit", "", get{}.every(20, 30)},
	{"polling-threshold", "other methods", "", get{method: "PUT"}.every(1, 30)},

	{"split-user", "twelve addresses in turn", analyzer.Error, varied(get{token: "-"}.every(10, 48), func(i int, g *get) { g.client = fmt.Sprint("10.0.0.", i%12) })},
	{"split-user", "a refreshed token", analyzer.Warning, slices.Concat(get{}.every(5, 2), get{at: 10, token: "two"}.every(5, 2))},
	{"split-user", "named users", "", numbered(get{}.every(5, 6), func(g *get, n string) { g.request = "X-Api-User: userid:" + n })},
	{"split-user", "lists", "", numbered(get{path: "/agreements"}.every(5, 6), func(g *get, n string) { g.token = "t" + n })},

	{"retry-after-ignored", "seconds", analyzer.Error, []get{{status: 429, reply: "Retry-After: 30"}, {at: 29}}},
	{"retry-after-ignored", "a date", analyzer.Error, []get{{status: 429, reply: "Retry-After: Wed, 01 Apr 2026 09:00:30 GMT"}, {at: 29}}},
	{"retry-after-ignored", "the body", analyzer.Error, []get{{status: 429, body: `{"retryAfter":30}`}, {at: 29}}},
	{"retry-after-ignored", "waited", "", []get{{status: 429, reply: "Retry-After: 30"}, {at: 30}}},
	{"retry-after-ignored", "another call", "", []get{{status: 429, reply: "Retry-After: 30"}, {at: 1, path: "/agreements/B2"}}},
	{"retry-after-ignored", "no wait recorded", "", []get{{status: 429}, {at: 1}}},
	{"retry-after-ignored", "a coarse clock", "", []get{{status: 429, reply: "Retry-After: 30"}, {at: 29.5, resolution: time.Second}}},

	{"near-identical", "a cache buster", analyzer.Warning, numbered(get{}.every(5, 6), func(g *get, n string) { g.path = "/agreements/A1?_=" + n })},
	{"near-identical", "a trace header", analyzer.Warning, numbered(get{}.every(5, 6), func(g *get, n string) { g.request = "X-Our-Trace: " + n })},
	{"near-identical", "paging", "", numbered(get{}.every(1, 6), func(g *get, n string) { g.path = "/agreements?cursor=" + n })},
	{"near-identical", "paging with a buster", "", numbered(get{}.every(1, 6), func(g *get, n string) { g.path = "/agreements?cursor=" + n + "&_=" + n })},
	{"near-identical", "slow enough anyway", "", numbered(get{}.every(30, 6), func(g *get, n string) { g.path = "/agreements/A1?_=" + n })},

	{"near-threshold", "every 22 s", analyzer.Warning, get{}.every(22, 6)},
	{"near-threshold", "every 23 s", "", get{}.every(23, 6)},

	{"refetch-after-304", "at once", analyzer.Warning, []get{{request: "If-None-Match: v1", status: 304}, {at: 0.2}}},
	{"refetch-after-304", "the next round", "", []get{{request: "If-None-Match: v1", status: 304}, {at: 30}}},
	{"refetch-after-304", "headers not recorded", "", []get{{status: 304, lost: event.LostHeaders}, {at: 0.2, lost: event.LostHeaders}}},

	{"poll-after-final", "goes on", analyzer.Warning, slices.Concat([]get{{body: open}}, get{at: 30, body: signed}.every(30, 3))},
	{"poll-after-final", "fetches the result", "", []get{{body: open}, {at: 30, body: signed}, {at: 31, path: "/agreements/A1/combinedDocument"}}},
	{"poll-after-final", "still open", "", get{body: open}.every(30, 5)},

	{"etag-unused", "same ETag", analyzer.Note, get{reply: "ETag: v1"}.every(30, 3)},
	{"etag-unused", "changing", "", numbered(get{}.every(30, 3), func(g *get, n string) { g.reply = "ETag: v" + n })},
	{"etag-unused", "no conditional route", "", get{path: "/agreements/A1/auditTrail", reply: "ETag: v1"}.every(30, 3)},

	{"webhook-candidate", "steady", analyzer.Note, get{}.every(120, 20)},
	{"webhook-candidate", "backing off", "", varied(get{}.every(0, 12), func(i int, g *get) { g.at = float64(int(30) << i) })},
	{"webhook-candidate", "no webhook", "", get{path: "/groups/G1"}.every(120, 20)},

	{"static-refetch", "before every call", analyzer.Note, get{path: "/baseUris"}.every(300, 6)},
	{"static-refetch", "hourly", "", get{path: "/users"}.every(3600, 24)},

	{"incomplete-coverage", "no call", analyzer.Warning, nil},
	{"incomplete-coverage", "one call", "", []get{{}}},
}

func TestChecks(t *testing.T) {
	for _, c := range checkCases {
		var got analyzer.Severity
		result := analyze(c.calls, enterprise)
		for _, f := range findingsOf(result, c.rule) {
			got += f.Severity
		}
		if got != c.want {
			t.Errorf("%s, %s: got %q, want %q", c.rule, c.name, got, c.want)
		}
		if c.want == analyzer.Error && result.Verdict != analyzer.Fail {
			t.Errorf("%s, %s: the verdict is %s", c.rule, c.name, result.Verdict)
		}
	}
	for _, rule := range analyzer.Rules() {
		for _, fires := range []bool{true, false} {
			if !slices.ContainsFunc(checkCases, func(c checkCase) bool { return c.rule == rule.Name && (c.want != "") == fires }) {
				t.Errorf("%s has no case in which firing is %t", rule.Name, fires)
			}
		}
	}
}

func TestWarningsAreGroupedByCause(t *testing.T) {
	var calls []get
	for i := range 50 {
		calls = append(calls, get{path: fmt.Sprint("/agreements/N", i)}.every(21, 5)...)
	}
	if found := analyze(calls, enterprise).Findings; len(found) != 1 || found[0].Count != 50 || len(found[0].Examples) != 3 {
		t.Errorf("got %+v, want one finding of 50 sequences with 3 examples", found)
	}
}

func TestEnforcementNeverReadsAsSafe(t *testing.T) {
	for created, want := range map[string]string{"0001-01-01": "unknown", "2026-04-04": "no-date-announced", "2026-04-05": "enforced"} {
		options := enterprise
		options.AccountCreated = must(time.Parse(time.DateOnly, created))
		result := analyze(get{}.every(7, 4), options)
		if got := result.Enforcement; len(got) != 1 || got[0].Status != want || result.Verdict != analyzer.Fail {
			t.Errorf("created %s: %s with %+v, want fail and %s", created, result.Verdict, got, want)
		}
	}
}
