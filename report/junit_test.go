package report_test

import (
	"encoding/xml"
	"strings"
	"testing"

	"github.com/mopicheck/mopicheck/analyzer"
)

type ciCounts struct {
	Tests    int `xml:"tests,attr"`
	Failures int `xml:"failures,attr"`
	Errors   int `xml:"errors,attr"`
}

// ciReadJUnit holds a report to what GitLab and Jenkins read, and returns each test's name and outcome.
func ciReadJUnit(t *testing.T, out []byte) (names, outcomes []string) {
	t.Helper()
	var root struct {
		XMLName xml.Name `xml:"testsuites"`
		ciCounts
		Suite struct {
			ciCounts
			Skipped int    `xml:"skipped,attr"`
			Output  string `xml:"system-err"`
			Cases   []struct {
				Class   string `xml:"classname,attr"`
				Name    string `xml:"name,attr"`
				Outcome struct {
					XMLName xml.Name
					Text    string `xml:",chardata"`
				} `xml:",any"`
			} `xml:"testcase"`
		} `xml:"testsuite"`
	}
	if err := xml.Unmarshal(out, &root); err != nil || len(out) >= 30_000_000 {
		t.Fatalf("not JUnit XML under 30 MB: %d bytes, %v", len(out), err)
	}
	counts, output := map[string]int{}, root.Suite.Output
	for _, test := range root.Suite.Cases {
		outcome := test.Outcome.XMLName.Local
		if test.Outcome.Text == "" {
			t.Errorf("%s has no text, and GitLab shows nothing else", test.Name)
		}
		if outcome == "system-out" {
			outcome, output = "passed", output+test.Outcome.Text
		}
		counts[outcome]++
		names, outcomes = append(names, test.Class+" "+test.Name), append(outcomes, outcome)
	}
	if strings.Contains(output, "[[ATTACHMENT|") {
		t.Error("the output would publish a file")
	}
	want := ciCounts{len(names), counts["failure"], counts["error"]}
	ciEqual(t, "counts", []ciCounts{want, want}, []ciCounts{root.ciCounts, root.Suite.ciCounts})
	ciEqual(t, "skipped", counts["skipped"], root.Suite.Skipped)
	ciDistinct(t, names)
	return names, outcomes
}

func ciViewJUnit(t *testing.T, out []byte) ciView {
	t.Helper()
	names, outcomes := ciReadJUnit(t, out)
	return ciView{outcomes[0] != "passed", names}
}

func TestJUnitOutcomes(t *testing.T) {
	for want, r := range map[string]*analyzer.Result{
		"failure failure error failure skipped skipped": ciFailing(t),
		"error error skipped skipped skipped skipped":   ciJudge(t, ciCalls, analyzer.Gate{FailOn: analyzer.Never}, ciGap),
		"passed skipped skipped skipped skipped":        ciJudge(t, ciCalls, analyzer.Gate{FailOn: analyzer.Never}),
	} {
		_, outcomes := ciReadJUnit(t, ciWrite(t, "junit", r))
		ciEqual(t, string(r.Verdict), want, strings.Join(outcomes, " "))
	}
}
