package event

import (
	"bytes"
	"cmp"
	"context"
	"slices"
	"sync/atomic"

	"github.com/zeebo/xxh3"
	"golang.org/x/sync/errgroup"
)

// objectIndex groups a table's rows by object. Objects are in order of their
// hash, which does not depend on how batches arrived or whether they spilled.
type objectIndex struct {
	objects []indexedObject
	rows    []uint32
}

type indexedObject struct {
	hash    uint64
	id, end uint32 // its rows end here, and start where the object before it ends
}

func (t *table) indexed() *objectIndex {
	if t.index != nil {
		return t.index
	}
	index := &objectIndex{objects: make([]indexedObject, 0, t.objects.count), rows: make([]uint32, t.rows)}
	for id := uint32(1); id <= t.objects.count; id++ {
		index.objects = append(index.objects, indexedObject{hash: xxh3.Hash(t.objects.value(id)), id: id})
	}
	slices.SortFunc(index.objects, func(a, b indexedObject) int {
		if a.hash != b.hash {
			return cmp.Compare(a.hash, b.hash)
		}
		return bytes.Compare(t.objects.value(a.id), t.objects.value(b.id))
	})
	// next holds each object's count of rows, and then where its next row goes.
	next, end := make([]uint32, t.objects.len()), uint32(0)
	for i := range uint32(t.rows) {
		next[t.row(i).object]++
	}
	for i := range index.objects {
		object := &index.objects[i]
		next[object.id], end = end, end+next[object.id]
		object.end = end
	}
	for i := range uint32(t.rows) {
		object := t.row(i).object
		index.rows[next[object]] = i
		next[object]++
	}
	t.index = index
	return index
}

func (x *objectIndex) rowsOf(i int) []uint32 {
	if i == 0 {
		return x.rows[:x.objects[0].end]
	}
	return x.rows[x.objects[i-1].end:x.objects[i].end]
}

// visit shares the table's objects out among visitors.
func (t *table) visit(ctx context.Context, visitors []Visitor) error {
	const block = 64
	index := t.indexed()
	var taken atomic.Int64
	group, ctx := errgroup.WithContext(ctx)
	for _, visitor := range visitors {
		group.Go(func() error {
			reader := newTableReader(t)
			for ctx.Err() == nil {
				start := int(taken.Add(block) - block)
				if start >= len(index.objects) {
					return nil
				}
				for i := start; i < min(start+block, len(index.objects)); i++ {
					if err := visitor(reader.object(index.rowsOf(i))); err != nil {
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
	from   *texts
	unpack func(packed) *T
	slots  []cachedPart[T]
}

type cachedPart[T any] struct {
	id    uint32
	value *T
}

func newPartCache[T any](from *part, slots int, unpack func(packed) *T) partCache[T] {
	return partCache[T]{&from.texts, unpack, make([]cachedPart[T], slots)}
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
