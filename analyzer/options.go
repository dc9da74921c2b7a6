package analyzer

import (
	"cmp"
	"iter"
	"maps"
	"slices"
	"time"

	"github.com/mopicheck/mopicheck/ingest/event"
	"github.com/mopicheck/mopicheck/rules"
)

// Options say how to judge. Only Policy is required.
type Options struct {
	Policy *rules.Policy
	Tier   rules.Tier // if it has no name, the policy's strictest
	// AccountOf, if set, gives a sequence its account, from its user and its first
	// call that names one, or else its first call. Several goroutines call it.
	AccountOf    func(user rules.User, call *event.Event) Account
	Window       rules.Window // Sliding if empty
	RetryPenalty bool
	Users        rules.Users

	AccountCreated time.Time // zero if unknown
	Gate           Gate
}

// Account is whose a sequence is. Without a name it has the recorded one, and
// without a tier that of the options.
type Account struct {
	Name string
	Tier rules.Tier
}

func (o *Options) tier() rules.Tier {
	if o.Tier.Name == "" {
		return o.Policy.Strictest()
	}
	return o.Tier
}

func (o *Options) reading(limit rules.Limit) rules.Reading {
	return rules.Reading{Limit: limit, Window: cmp.Or(o.Window, rules.Sliding), Penalty: o.RetryPenalty}
}

func (o *Options) policyUsed() PolicyUsed {
	policy, tier := o.Policy, o.tier()
	return PolicyUsed{
		Name: policy.Name, Tier: tier.Name, Limit: tier.Limit.Calls, IntervalSeconds: seconds(tier.Limit.Interval),
		Window: o.reading(tier.Limit).Window, RetryPenalty: o.RetryPenalty, TierAssumed: o.Tier.Name == "",
		Title: policy.Title, Vendor: policy.Vendor, Sources: policy.Sources, Scope: slices.Concat(policy.Hosts, policy.BasePaths),
	}
}

func seconds(d time.Duration) int { return int(d / time.Second) }

// Spec returns what ingest must keep and mask for a policy's calls to be judged.
func Spec(policy *rules.Policy) *event.Spec {
	stateful := map[string]bool{}
	for _, collection := range policy.Collections {
		if len(collection.FinalStates) > 0 {
			stateful[collection.Name] = true
		}
	}
	identity, reply := policy.Identity, policy.ThrottledReply
	return &event.Spec{
		Hosts: slices.Clone(policy.Hosts), BasePaths: policy.BasePaths,
		TokenHeaders: identity.TokenHeaders, UserHeader: identity.UserHeader,
		SecretParameters: identity.SecretParameters, TokenPrefixes: identity.TokenPrefixes,
		StateCollections: slices.Sorted(maps.Keys(stateful)), StateField: policy.StateField,
		CodeField: reply.CodeField, RetryField: reply.RetryField, ReasonHeader: reply.SystemLoad.Header,
	}
}

// Identify returns the key of a call's sequence and the reading that decides
// it. Replay and a live proxy both go by it.
func (o *Options) Identify(e *event.Event) (rules.Key, rules.Reading) {
	key := o.key(e, e.Headers.All())
	account, _ := o.accountOf(key.User, e)
	return key, o.reading(account.Tier.Limit)
}

func (o *Options) key(e *event.Event, headers iter.Seq2[string, string]) rules.Key {
	return o.Policy.Identify(rules.Call{
		Caller: rules.Caller{APIUser: e.APIUser, Token: e.Token, Login: e.Login, Client: e.Client, Field: e.UserField},
		Host:   e.Host, Path: e.Path, Query: e.Query, Headers: headers,
	}, &o.Users)
}

func (o *Options) accountOf(user rules.User, e *event.Event) (account Account, ownTier bool) {
	if o.AccountOf != nil {
		account = o.AccountOf(user, e)
	}
	account.Name = cmp.Or(account.Name, e.Account)
	if ownTier = account.Tier.Name != ""; !ownTier {
		account.Tier = o.tier()
	}
	return account, ownTier
}
