package analyzer

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/mopicheck/mopicheck/ingest/event"
)

// overlaps finds pairs of files that seem to hold the same calls, as two hops
// of one proxy chain or overlapping rotations do.
type overlaps map[filePair]*overlap

type filePair struct{ a, b string }

type overlap struct {
	twins       int64 // calls that stand in both
	first, last int64
}

const (
	twinSlack    = 300_000 // microseconds between hops, beside the clocks' ticks
	twinLookback = 16      // calls
	shownPairs   = 10
)

func (o overlaps) look(events []event.Event) {
	if !slices.ContainsFunc(events, func(e event.Event) bool { return e.Origin != events[0].Origin }) {
		return
	}
	paired := make([]bool, len(events))
	for i := range events {
		e := &events[i]
		for j := max(0, i-twinLookback); j < i; j++ {
			other := &events[j]
			if paired[j] || !areTwins(other, e) {
				continue
			}
			paired[i], paired[j] = true, true
			o.note(filePair{min(e.File, other.File), max(e.File, other.File)}, overlap{1, other.Time, e.Time})
			break
		}
	}
}

func areTwins(earlier, later *event.Event) bool {
	differ := func(a, b string) bool { return a != b && a != "" && b != "" }
	return later.Time-earlier.Time <= int64(max(earlier.Resolution, later.Resolution))+twinSlack &&
		earlier.File != later.File && earlier.Method == later.Method && earlier.Path == later.Path &&
		!differ(earlier.Query, later.Query) && !differ(earlier.Token, later.Token)
}

func (o overlaps) note(pair filePair, found overlap) {
	if known := o[pair]; known != nil {
		*known = overlap{known.twins + found.twins, min(known.first, found.first), max(known.last, found.last)}
	} else {
		o[pair] = &found
	}
}

func (o overlaps) add(other overlaps) {
	for pair, found := range other {
		o.note(pair, *found)
	}
}

// warn names the pairs in whose common period most calls have a twin. Busy
// files have a few by chance, so that period's calls are counted in a second pass.
func (o overlaps) warn(ctx context.Context, store *event.Store, result *Result) error {
	maps.DeleteFunc(o, func(_ filePair, found *overlap) bool { return found.twins < 2 })
	pairs := slices.SortedFunc(maps.Keys(o), func(x, y filePair) int {
		return cmp.Or(cmp.Compare(o[y].twins, o[x].twins), cmp.Compare(x.a, y.a), cmp.Compare(x.b, y.b))
	})
	if pairs = pairs[:min(len(pairs), 10*shownPairs)]; len(pairs) == 0 {
		return nil
	}
	type side struct {
		*overlap
		calls int64
	}
	sides, byFile := make([]side, 2*len(pairs)), map[string][]*side{}
	for i, pair := range pairs {
		for j, file := range []string{pair.a, pair.b} {
			sides[2*i+j].overlap = o[pair]
			byFile[file] = append(byFile[file], &sides[2*i+j])
		}
	}
	err := store.Objects(ctx, func(events []event.Event) error {
		for i := range events {
			for _, s := range byFile[events[i].File] {
				if time := events[i].Time; time >= s.first && time <= s.last {
					s.calls++
				}
			}
		}
		return nil
	})
	shown := 0
	for i, pair := range pairs {
		if twins := o[pair].twins; twins*10 >= min(sides[2*i].calls, sides[2*i+1].calls)*7 && shown < shownPairs {
			shown++
			result.Warnings = append(result.Warnings, fmt.Sprintf(
				"%s and %s seem to hold the same calls (%d of them), which would double the count; check only one of the two, or use --per-file", pair.a, pair.b, twins))
		}
	}
	return err
}
