package event

import (
	"context"
	"errors"
	"sync"
)

// maxTableText keeps a table's dictionaries within their 32-bit offsets.
const maxTableText = 1536 << 20

// Store takes batches in any order and yields their events one object at a time.
type Store struct {
	limit int64
	depth int // how often these events have been partitioned

	mu          sync.Mutex
	table       *table
	spill       *spill
	events      int64
	first, last int64
}

// Visitor is given the events of one object, in replay order: the calls for one
// collection and id, and for one file where that is judged alone. Hosts are not
// parted, so a call recorded once with its host and once without meets its twin.
// The slice is reused after it returns; the parts that events point to are not.
type Visitor func(events []Event) error

// NewStore returns a store that spills to temporary files to keep the process
// within memoryLimit bytes. With 0 it spills only where it must.
func NewStore(spec *Spec, memoryLimit int64) *Store {
	return &Store{limit: memoryLimit, table: &table{spec: spec}, first: NoTime, last: NoTime}
}

// Add copies a batch into the store. It may be called from several goroutines.
func (s *Store) Add(batch *Batch) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.table.textSize() > maxTableText {
		return errors.New("the calls for one object hold more than 1.5 GiB of distinct text; cut the period with --since and --until")
	}
	s.table.add(batch)
	if s.events == 0 && batch.Len() > 0 {
		s.first = batch.time[0]
	}
	s.events += int64(batch.Len())
	for _, time := range batch.time {
		s.first, s.last = min(s.first, time), max(s.last, time)
	}
	// The rest of the limit is for readers, the result and the garbage collector.
	full := s.limit > 0 && s.table.size() > s.limit*2/5 || s.table.textSize() > maxTableText*2/3 || s.table.rows > 1<<31-spillRows-1
	if full && s.depth < maxSpillDepth && s.table.objects.len() > 2 {
		return s.spillTable()
	}
	return nil
}

// Len returns the number of events.
func (s *Store) Len() int64 { return s.events }

// Period returns the times of the first and last event, or NoTime.
func (s *Store) Period() (first, last int64) { return s.first, s.last }

// Objects gives each object to one of the visitors, each of which runs in its own
// goroutine. A single visitor sees them in an order that depends on the events
// alone. It may be called again, but not beside itself or Add.
func (s *Store) Objects(ctx context.Context, visitors ...Visitor) error {
	if s.spill == nil {
		return s.table.visit(ctx, visitors)
	}
	if err := s.spillTable(); err != nil {
		return err
	}
	for partition := range spillPartitions {
		inner := NewStore(s.table.spec, s.limit)
		inner.depth = s.depth + 1
		err := s.spill.load(ctx, partition, inner.Add)
		if err == nil {
			err = inner.Objects(ctx, visitors...)
		}
		if err := errors.Join(err, inner.Close()); err != nil {
			return err
		}
	}
	return nil
}

// Close removes the store's temporary files.
func (s *Store) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.spill == nil {
		return nil
	}
	err := s.spill.close()
	s.spill = nil
	return err
}
