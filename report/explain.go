package report

import (
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/mopicheck/mopicheck/analyzer"
	"github.com/mopicheck/mopicheck/rules"
)

func writeText(w io.Writer, options Options, write func(*terminal)) error {
	return buffered(w, func(w io.Writer) error {
		t := newTerminal(w, options)
		write(t)
		return t.err
	})
}

// WriteTopics lists checks and policies, a line each.
func WriteTopics(w io.Writer, checks []analyzer.Rule, policies []*rules.Policy, options Options) error {
	return writeText(w, options, func(t *terminal) {
		t.text(0, "Run `mopicheck explain NAME` for one of these.")
		t.heading("Checks")
		for _, rule := range checks {
			t.item(fmt.Sprintf("%s (%s): %s", rule.Name, rule.Severity, rule.Summary))
		}
		t.heading("Policies")
		for _, policy := range policies {
			t.item(policy.Name + ": " + policy.Title)
		}
	})
}

// WriteRule describes a check.
func WriteRule(w io.Writer, rule analyzer.Rule, options Options) error {
	return writeText(w, options, func(t *terminal) {
		t.text(0, fmt.Sprintf("%s (%s): %s", rule.Name, rule.Severity, rule.Summary))
		for _, part := range [][2]string{{"What it finds", rule.Finds}, {"Why it matters", rule.Why}, {"Example", rule.Example}, {"Fix", rule.Fix}} {
			t.heading(part[0])
			t.text(2, part[1])
		}
	})
}

// WritePolicy describes a policy, with what the vendor publishes apart from how it is read.
func WritePolicy(w io.Writer, policy *rules.Policy, options Options) error {
	return writeText(w, options, func(t *terminal) {
		t.text(0, policy.Name+": "+policy.Title)
		t.heading("Limits on identical GETs by one user")
		var rows [][]string
		for _, tier := range policy.Tiers {
			rows = append(rows, []string{tier.Name, limitText(tier.Limit.Calls, int(tier.Limit.Interval/time.Second)), seconds(tier.Limit.SafeInterval().Seconds()), strings.Join(tier.Aliases, ", ")})
		}
		t.table([]column{{title: "Tier", least: 8}, {title: "Limit"}, {title: "Safe interval", numeric: true}, {title: "Also called", least: 12, spare: true}}, rows)

		t.heading(policy.Vendor + " publishes")
		t.item(fmt.Sprintf("Over the limit, a call gets 429 with Retry-After; one with If-None-Match gets %d.", policy.ETag.OverThreshold))
		t.item("Hosts: " + strings.Join(policy.Hosts, ", ") + ", and every name under them.")
		t.item("Base paths: " + strings.Join(policy.BasePaths, ", ") + ".")
		for _, environment := range policy.Enforcement.Environments {
			t.item(environment.Name + ": enforced for accounts created from " + environment.AccountsFrom.Format(time.DateOnly) + ".")
		}
		if note := policy.Enforcement.Note; note != "" {
			t.item(sentence(note))
		}

		t.heading("mopicheck's reading")
		t.item("The interval ends at each call, unless --window says otherwise. A throttled call uses no allowance.")
		t.item("The user is the first that was recorded of: " + strings.TrimPrefix(policy.Identity.UserHeader+", the token", ", ") + ", the log's user, the client's address.")
		t.item("Calls are identical if their user, host, path, query and request headers are. Headers that the policy lists as ignored, such as those for tracing, do not count.")
		if len(policy.Sources) > 0 {
			t.heading("Sources")
		}
		for _, source := range policy.Sources {
			t.item(source)
		}
	})
}
