package event

import (
	"bytes"
	"cmp"
	"context"
	"slices"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
)

// objectIndex groups a table's rows by object.
type objectIndex struct {
	rows   []uint32
	ends   []uint32 // by object; its rows start where those of the one before it end
	hashed []hashedObject
}

type hashedObject struct {
	hash uint64
	id   uint32
}

func (t *table) indexed() *objectIndex {
	if t.index != nil {
		return t.index
	}
	t.index = &objectIndex{rows: make([]uint32, t.rows), ends: make([]uint32, len(t.rowsIn))}
	rows, next := t.index.rows, t.index.ends
	for id := 1; id < len(next); id++ {
		next[id] = next[id-1] + t.rowsIn[id-1]
	}
	for i := range uint32(t.rows) {
		object := t.row(i).object
		rows[next[object]] = i
		next[object]++
	}
	return t.index
}

func (x *objectIndex) rowsOf(object uint32) []uint32 { return x.rows[x.ends[object-1]:x.ends[object]] }

// byHash returns the objects in an order that does not depend on how batches
// arrived or whether they spilled.
func (t *table) byHash() []hashedObject {
	index := t.indexed()
	if index.hashed != nil {
		return index.hashed
	}
	index.hashed = make([]hashedObject, 0, t.objects.count)
	for id := uint32(1); id <= t.objects.count; id++ {
		index.hashed = append(index.hashed, hashedObject{t.objectHash(id), id})
	}
	slices.SortFunc(index.hashed, func(a, b hashedObject) int {
		if a.hash != b.hash {
			return cmp.Compare(a.hash, b.hash)
		}
		return bytes.Compare(t.objectKey(nil, a.id), t.objectKey(nil, b.id))
	})
	return index.hashed
}

// visit shares the table's objects out among visitors.
func (t *table) visit(ctx context.Context, visitors []Visitor, inOrder bool) error {
	index, objects := t.indexed(), int(t.objects.count)
	// Objects that arrived together have their rows close together, which is faster.
	objectAt := func(i int) uint32 { return uint32(i + 1) }
	if inOrder {
		order := t.byHash()
		objectAt = func(i int) uint32 { return order[i].id }
	}
	block := min(1024, 1+objects/(64*max(len(visitors), 1)))
	var taken atomic.Int64
	group, ctx := errgroup.WithContext(ctx)
	for _, visitor := range visitors {
		group.Go(func() error {
			reader := newTableReader(t)
			for ctx.Err() == nil {
				start := int(taken.Add(int64(block))) - block
				if start >= objects {
					return nil
				}
				for i := start; i < min(start+block, objects); i++ {
					if err := visitor(reader.object(index.rowsOf(objectAt(i)))); err != nil {
						return err
					}
				}
			}
			return ctx.Err()
		})
	}
	return group.Wait()
}

// tableReader turns rows back into events, for one goroutine.
type tableReader struct {
	table   *table
	origins partCache[Origin]
	targets partCache[Target]
	callers partCache[Caller]
	replies partCache[Reply]
	events  []Event
}

// partCache lets events share an unpacked part.
type partCache[T any] struct {
	from   *part
	unpack func(packed) *T
	slots  []cachedPart[T]
}

type cachedPart[T any] struct {
	id    uint32
	value *T
}

func newPartCache[T any](from *part, slots int, unpack func(packed) *T) partCache[T] {
	return partCache[T]{from, unpack, make([]cachedPart[T], slots)}
}

func (c *partCache[T]) get(id uint32) *T {
	slot := &c.slots[int(id)&(len(c.slots)-1)]
	if slot.id != id {
		*slot = cachedPart[T]{id, c.unpack(packed(c.from.value(id)))}
	}
	return slot.value
}

func newTableReader(t *table) *tableReader {
	return &tableReader{
		table:   t,
		origins: newPartCache(&t.origins, 1<<8, unpackOrigin),
		targets: newPartCache(&t.targets, 1<<8, unpackTarget),
		callers: newPartCache(&t.callers, 1<<13, unpackCaller),
		replies: newPartCache(&t.replies, 1<<10, unpackReply),
	}
}

func (r *tableReader) event(i uint32) Event {
	row := r.table.row(i)
	return Event{row.time, row.line, row.duration, r.origins.get(row.origin), r.targets.get(row.target), r.callers.get(row.caller), r.replies.get(row.answer)}
}

// object returns one object's events in replay order: by time, file name and place in the file.
func (r *tableReader) object(rows []uint32) []Event {
	// A tight loop lets the processor fetch the scattered rows side by side.
	ascending, previous := true, int64(NoTime)
	for _, i := range rows {
		time := r.table.row(i).time
		ascending = ascending && time > previous
		previous = time
	}
	if !ascending {
		slices.SortFunc(rows, r.compare)
	}
	r.events = slices.Grow(r.events[:0], len(rows))
	for _, i := range rows {
		r.events = append(r.events, r.event(i))
	}
	return r.events
}

func (r *tableReader) compare(i, j uint32) int {
	a, b := r.table.row(i), r.table.row(j)
	if a.time != b.time {
		return cmp.Compare(a.time, b.time)
	}
	if a.origin != b.origin {
		if byFile := cmp.Compare(r.origins.get(a.origin).File, r.origins.get(b.origin).File); byFile != 0 {
			return byFile
		}
	}
	return cmp.Or(cmp.Compare(a.line, b.line), cmp.Compare(i, j))
}
