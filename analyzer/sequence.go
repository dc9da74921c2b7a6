package analyzer

import (
	"math"
	"slices"
	"strings"

	"github.com/mopicheck/mopicheck/ingest/event"
	"github.com/mopicheck/mopicheck/rules"
)

// call is a GET with what the replay found out about it.
type call struct {
	*event.Event
	wait  int32 // Retry-After if it is over the threshold, else 0
	facts facts
}

// facts are what the recording shows of a call's condition.
type facts uint8

const (
	conditional facts = 1 << iota
	unchanged         // it would get 304 if allowed
	changed           // a 304 would hide a change
)

// sequence is the identical GETs of one user.
type sequence struct {
	key     rules.Key
	match   rules.Match
	tier    rules.Tier
	ownTier bool
	account string
	reading rules.Reading
	calls   []call
	// throttled counts its 429s.
	throttled int64
}

// object is the calls for one object, parted into sequences.
type object struct {
	events    []event.Event
	sequences []*sequence
	// of gives each event's sequence; nil where it is no GET.
	of []*sequence
}

// grouper parts events into sequences. It reuses its memory from object to object.
type grouper struct {
	options *Options
	object
	spare    []*sequence
	byKey    map[rules.Key]*sequence
	byParts  map[parts]*sequence
	headers  map[event.Headers]string // those that count, by all
	lastPath string
	match    rules.Match
}

// parts are shared among events, so equal pointers spare working a key out again.
type parts struct {
	target *event.Target
	caller *event.Caller
}

func (g *grouper) group(events []event.Event) *object {
	g.spare = append(g.spare, g.sequences[:min(len(g.sequences), 1024)]...)
	g.object = object{events, g.sequences[:0], slices.Grow(g.of[:0], len(events))[:len(events)]}
	g.byKey, g.byParts = nil, nil
	var previous parts
	var s *sequence
	hasConditions := false
	for i := range events {
		e := &events[i]
		if e.Method != "GET" {
			g.of[i] = nil
			continue
		}
		if current := (parts{e.Target, e.Caller}); current != previous {
			s, previous = g.sequenceOf(e), current
		}
		g.of[i] = s
		s.calls = append(s.calls, call{Event: e})
		hasConditions = hasConditions || e.IfNoneMatch != "" || e.Status == 304
	}
	for _, s := range g.sequences {
		named := max(0, slices.IndexFunc(s.calls, func(c call) bool { return c.Account != "" }))
		account, ownTier := g.options.accountOf(s.key.User, s.calls[named].Event)
		s.account, s.tier, s.ownTier = account.Name, account.Tier, ownTier
		s.reading = g.options.reading(s.tier.Limit)
	}
	if hasConditions {
		g.readConditions()
	}
	return &g.object
}

func (g *grouper) sequenceOf(e *event.Event) *sequence {
	// Most objects have one sequence, and need no maps.
	if len(g.sequences) == 0 {
		return g.newSequence(g.key(e))
	}
	if g.byKey == nil {
		g.byKey, g.byParts = map[rules.Key]*sequence{g.sequences[0].key: g.sequences[0]}, map[parts]*sequence{}
	}
	s := g.byParts[parts{e.Target, e.Caller}]
	if s != nil {
		return s
	}
	key := g.key(e)
	if s = g.byKey[key]; s == nil {
		s = g.newSequence(key)
		g.byKey[key] = s
	}
	if len(g.byParts) < 1<<14 {
		g.byParts[parts{e.Target, e.Caller}] = s
	}
	return s
}

// key works each block of headers out once, since few differ.
func (g *grouper) key(e *event.Event) rules.Key {
	if counted, known := g.headers[e.Headers]; known {
		key := g.options.key(e, nil)
		key.Headers = counted
		return key
	}
	if g.headers == nil || len(g.headers) >= 256 {
		g.headers = map[event.Headers]string{}
	}
	key := g.options.key(e, e.Headers.All())
	g.headers[e.Headers] = key.Headers
	return key
}

func (g *grouper) newSequence(key rules.Key) *sequence {
	var s *sequence
	if n := len(g.spare); n > 0 {
		s, g.spare = g.spare[n-1], g.spare[:n-1]
	} else {
		s = new(sequence)
	}
	if key.Path != g.lastPath {
		g.lastPath, g.match = key.Path, g.options.Policy.Match(key.Path)
	}
	*s = sequence{key: key, match: g.match, calls: s.calls[:0]}
	g.sequences = append(g.sequences, s)
	return s
}

// each yields the object's GETs in replay order.
func (o *object) each(yield func(*sequence, *call) bool) {
	next := make(map[*sequence]int, len(o.sequences))
	for _, s := range o.of {
		if s == nil {
			continue
		}
		if !yield(s, &s.calls[next[s]]) {
			return
		}
		next[s]++
	}
}

// readConditions holds each condition against the resource's last recorded ETag, whoever saw it.
func (o *object) readConditions() {
	type resource struct{ host, path, query string }
	etags := map[resource]string{}
	for s, c := range o.each {
		at := resource{s.key.Host, s.key.Path, s.key.Query}
		answered := c.Status != 0 && c.Status != 429
		if c.ETag != "" && (c.Status/100 == 2 || c.Status == 304) {
			etags[at] = c.ETag
		}
		switch last := etags[at]; {
		case c.Status == 304:
			c.facts = conditional | unchanged
		case c.IfNoneMatch == "":
		case rules.MatchesETag(c.IfNoneMatch, last) && (c.Status != 200 || c.ETag != ""):
			c.facts = conditional
			if !answered && s.match.Conditional {
				c.facts |= unchanged
			}
		case last != "" || c.Status == 200 && s.match.Conditional:
			c.facts = conditional | changed
		default:
			c.facts = conditional
		}
	}
}

// shortestSpan returns the least time that n+1 neighbouring calls take. They
// are clean under every reading of n per W exactly if that is W or more.
func shortestSpan(calls []call, n int) int64 {
	shortest := int64(math.MaxInt64)
	for i := n; i < len(calls); i++ {
		shortest = min(shortest, calls[i].Time-calls[i-n].Time)
	}
	return shortest
}

func surelyClean(calls []call, limit rules.Limit) bool {
	return shortestSpan(calls, limit.Calls) >= limit.Interval.Microseconds()
}

// peak returns the most calls in any span of a length.
func peak(calls []call, length int64) int64 {
	most, from := 0, 0
	for i, c := range calls {
		for c.Time-calls[from].Time >= length {
			from++
		}
		most = max(most, i-from+1)
	}
	return int64(most)
}

// gaps returns the times between neighbouring calls, shortest first, in scratch.
func gaps(calls []call, scratch *[]int64) []int64 {
	out := slices.Grow((*scratch)[:0], len(calls))
	for i := 1; i < len(calls); i++ {
		out = append(out, calls[i].Time-calls[i-1].Time)
	}
	slices.Sort(out)
	*scratch = out
	return out
}

func (s *sequence) queryNames() []string {
	if s.key.Query == "" {
		return nil
	}
	var names []string
	for pair := range strings.SplitSeq(s.key.Query, "&") {
		name, _, paired := strings.Cut(pair, "=")
		// A bare number, as in "?1775000000", is a value, and would be new in every run.
		if !paired && strings.ContainsAny(name, "0123456789") {
			name = "*"
		}
		names = append(names, name)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (s *sequence) aloneIn(gate *Gate) string {
	if first := s.calls[0]; first.Alone {
		return gate.stablePath(first.File)
	}
	return ""
}

// merged returns one sequence of the calls of several, with the first one's key and tier.
func merged(several []*sequence) *sequence {
	all := *several[0]
	all.calls, all.throttled = nil, 0
	for _, s := range several {
		all.calls = append(all.calls, s.calls...)
		all.throttled += s.throttled
	}
	slices.SortFunc(all.calls, compareCalls)
	return &all
}

// cluster parts sequences by a key, in order of first appearance, and keeps the
// parts that have more than one. Those for which key says false are left out.
func cluster[K comparable](sequences []*sequence, key func(*sequence) (K, bool)) [][]*sequence {
	if len(sequences) < 2 {
		return nil
	}
	var clusters [][]*sequence
	index := map[K]int{}
	for _, s := range sequences {
		k, ok := key(s)
		if !ok {
			continue
		}
		at, known := index[k]
		if !known {
			at, index[k] = len(clusters), len(clusters)
			clusters = append(clusters, nil)
		}
		clusters[at] = append(clusters[at], s)
	}
	return slices.DeleteFunc(clusters, func(c []*sequence) bool { return len(c) < 2 })
}
