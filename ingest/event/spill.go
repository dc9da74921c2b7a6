package event

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/apache/arrow/go/v17/arrow/ipc"
)

// Each level of spilling splits objects by the next bits of their hash.
const (
	spillBits       = 6
	spillPartitions = 1 << spillBits
	maxSpillDepth   = 3
)

// spill is a temporary file of Arrow streams, each of one partition's events.
// A stream holds one batch, so that its dictionaries stand alone.
type spill struct {
	file     *os.File
	unlinked bool
	size     int64
	streams  [spillPartitions][]extent
}

type extent struct{ offset, length int64 }

func newSpill() (*spill, error) {
	file, err := os.CreateTemp("", "mopicheck-*.arrows") // mode 0600
	if err != nil {
		return nil, err
	}
	// Where an open file can be removed, not even a kill leaves it behind.
	return &spill{file: file, unlinked: os.Remove(file.Name()) == nil}, nil
}

func (s *Store) spillTable() (err error) {
	defer func() {
		if err != nil {
			err = fmt.Errorf("cannot spill events to %s: %w; free some space there, point TMPDIR at another disk or raise --memory-limit", os.TempDir(), err)
		}
	}()
	if s.spill == nil {
		if s.spill, err = newSpill(); err != nil {
			return err
		}
	}
	index, reader := s.table.indexed(), newTableReader(s.table)
	var pending columns
	var partition int
	write := func(batch *Batch) error { return s.spill.write(partition, batch) }
	for _, object := range s.table.byHash() {
		next := int(object.hash << (spillBits * s.depth) >> (64 - spillBits))
		for _, row := range index.rowsOf(object.id) {
			if next != partition || pending.full(spillRows) {
				if err := pending.flush(write); err != nil {
					return err
				}
				partition = next
			}
			e := reader.event(row)
			pending.appendEvent(&e)
		}
	}
	s.table = &table{spec: s.table.spec}
	return pending.flush(write)
}

func (s *spill) write(partition int, batch *Batch) error {
	buffered := bufio.NewWriterSize(s.file, 64<<10)
	stream := ipc.NewWriter(buffered, ipc.WithSchema(schema))
	writeErr, closeErr := stream.Write(batch.record), stream.Close()
	// The buffer keeps the disk's own error, which says more than Arrow's wrapping of it.
	if err := cmp.Or(buffered.Flush(), writeErr, closeErr); err != nil {
		return err
	}
	end, err := s.file.Seek(0, io.SeekCurrent)
	s.streams[partition] = append(s.streams[partition], extent{s.size, end - s.size})
	s.size = end
	return err
}

func (s *spill) load(ctx context.Context, partition int, add func(*Batch) error) error {
	for _, at := range s.streams[partition] {
		stream, err := ipc.NewReader(bufio.NewReader(io.NewSectionReader(s.file, at.offset, at.length)))
		if err == nil && !stream.Next() {
			err = errors.Join(io.ErrUnexpectedEOF, stream.Err())
		}
		if err != nil {
			return fmt.Errorf("cannot read spilled events back from %s: %w", os.TempDir(), err)
		}
		err = errors.Join(add(view(stream.Record()).withDigests()), ctx.Err())
		stream.Release()
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *spill) close() error {
	err := s.file.Close()
	if !s.unlinked {
		err = errors.Join(err, os.Remove(s.file.Name()))
	}
	return err
}
