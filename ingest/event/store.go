package event

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/apache/arrow/go/v17/arrow"
	"golang.org/x/sync/errgroup"
)

const (
	maxTableRows = 1<<31 - runRows - 1
	// maxLanes is how many spilled partitions are in memory at once.
	maxLanes = 8
)

// Store takes batches in any order and yields their events one object at a time.
type Store struct {
	spec  *Spec
	limit int64
	depth int // how often these events have been partitioned

	mu          sync.Mutex
	table       *table
	spilled     bool
	events      int64
	first, last int64

	// spilling is taken under mu and held beyond it: one table fills while the one before it is written.
	spilling sync.Mutex
	spill    *spill
	lost     error // why a table did not reach the file
}

// Visitor is given the events of one object, in replay order: the calls for one
// collection and id, and for one file where that is judged alone. Hosts are not
// parted, so a call recorded once with its host and once without meets its twin.
// The slice is reused after it returns; the parts that events point to are not.
type Visitor func(events []Event) error

// NewStore returns a store that spills to temporary files to keep the process
// within memoryLimit bytes. With 0 it spills only where it must.
func NewStore(spec *Spec, memoryLimit int64) *Store {
	return &Store{spec: spec, limit: memoryLimit, table: &table{spec: spec}, first: NoTime, last: NoTime}
}

// Add copies a batch into the store. It may be called from several goroutines.
func (s *Store) Add(batch *Batch) error {
	s.mu.Lock()
	s.table.add(batch)
	if s.events == 0 && batch.Len() > 0 {
		s.first = batch.time[0]
	}
	s.events += int64(batch.Len())
	for _, time := range batch.time {
		s.first, s.last = min(s.first, time), max(s.last, time)
	}
	return s.unlock(s.isFull())
}

func (s *Store) addRun(run arrow.Record) error {
	s.mu.Lock()
	s.table.addRun(run)
	return s.unlock(s.isFull())
}

func (s *Store) isFull() bool {
	// The rest of the limit is for readers, the result and the garbage collector.
	room := s.limit / 5 * 2
	if s.spilled {
		room = s.limit / 10
	}
	full := s.limit > 0 && s.table.size() > room || s.table.rows > maxTableRows
	return full && s.depth < maxSpillDepth && s.table.objects.count > 1
}

// unlock releases mu and, if asked to, spills the table.
func (s *Store) unlock(spill bool) error {
	if !spill {
		s.mu.Unlock()
		return nil
	}
	full := s.table
	s.table, s.spilled = &table{spec: s.spec}, true
	s.spilling.Lock()
	defer s.spilling.Unlock()
	s.mu.Unlock()
	if s.lost == nil {
		if err := s.write(full); err != nil {
			s.lost = fmt.Errorf("cannot spill events to %s: %w; free some space there, point TMPDIR at another disk or raise --memory-limit", os.TempDir(), err)
		}
	}
	return s.lost
}

func (s *Store) write(full *table) (err error) {
	if s.spill == nil {
		if s.spill, err = newSpill(); err != nil {
			return err
		}
	}
	return s.spill.add(full, s.depth)
}

// Len returns the number of events.
func (s *Store) Len() int64 { return s.events }

// Spilled tells whether the events have outgrown memory.
func (s *Store) Spilled() bool { return s.spilled }

// Period returns the times of the first and last event, or NoTime.
func (s *Store) Period() (first, last int64) { return s.first, s.last }

// Objects gives each object to one of the visitors, each of which runs in its own
// goroutine. A single visitor sees them in an order that depends on the events
// alone. It may be called again, but not beside itself or Add.
func (s *Store) Objects(ctx context.Context, visitors ...Visitor) error {
	return s.visit(ctx, visitors, len(visitors) == 1)
}

func (s *Store) visit(ctx context.Context, visitors []Visitor, inOrder bool) error {
	if !s.spilled || len(visitors) == 0 {
		return s.table.visit(ctx, visitors, inOrder)
	}
	s.mu.Lock()
	if err := s.unlock(true); err != nil {
		return err
	}
	lanes := slices.Collect(slices.Chunk(visitors, (len(visitors)+maxLanes-1)/maxLanes))
	var taken atomic.Int32
	group, ctx := errgroup.WithContext(ctx)
	for _, lane := range lanes {
		group.Go(func() error {
			for partition := int(taken.Add(1)) - 1; partition < spillPartitions; partition = int(taken.Add(1)) - 1 {
				inner := NewStore(s.spec, s.limit/int64(len(lanes)))
				inner.depth = s.depth + 1
				err := s.spill.load(ctx, partition, inner.addRun)
				if err == nil {
					err = inner.visit(ctx, lane, inOrder)
				}
				if err := errors.Join(err, inner.Close()); err != nil {
					return err
				}
			}
			return nil
		})
	}
	return group.Wait()
}

// Close removes the store's temporary files.
func (s *Store) Close() error {
	s.spilling.Lock()
	defer s.spilling.Unlock()
	if s.spill == nil {
		return nil
	}
	err := s.spill.close()
	s.spill, s.lost = nil, os.ErrClosed
	return err
}
