package event

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/ipc"
)

// Each level of spilling splits objects by the next bits of their hash.
const (
	spillBits       = 6
	spillPartitions = 1 << spillBits
	maxSpillDepth   = 3
)

// spill is a temporary file of Arrow streams, each of one partition's events.
// A stream holds one run, so that its dictionaries stand alone.
type spill struct {
	file     *os.File
	buffered *bufio.Writer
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
	return &spill{file: file, buffered: bufio.NewWriterSize(file, 64<<10), unlinked: os.Remove(file.Name()) == nil}, nil
}

// add writes a table's events, each to its partition at that depth.
func (s *spill) add(t *table, depth int) error {
	packer := newRunPacker(t)
	for partition, rows := range t.partitions(depth) {
		for len(rows) > 0 {
			record := packer.pack(rows)
			if err := s.write(partition, record); err != nil {
				return err
			}
			rows = rows[record.NumRows():]
		}
	}
	return nil
}

// partitions returns the rows of each, in the order of their arrival.
func (t *table) partitions(depth int) (rows [spillPartitions][]uint32) {
	partitionOf := make([]uint8, t.objects.count+1)
	var sizes [spillPartitions]uint32
	for object := uint32(1); object <= t.objects.count; object++ {
		partition := uint8(t.objectHash(object) << (spillBits * depth) >> (64 - spillBits))
		partitionOf[object] = partition
		sizes[partition] += t.rowsIn[object]
	}
	for partition, size := range sizes {
		rows[partition] = make([]uint32, 0, size)
	}
	for i := range uint32(t.rows) {
		partition := partitionOf[t.row(i).object]
		rows[partition] = append(rows[partition], i)
	}
	return rows
}

func (s *spill) write(partition int, record arrow.Record) error {
	stream := ipc.NewWriter(s.buffered, ipc.WithSchema(runSchema))
	writeErr, closeErr := stream.Write(record), stream.Close()
	// The buffer keeps the disk's own error, which says more than Arrow's wrapping of it.
	if err := cmp.Or(s.buffered.Flush(), writeErr, closeErr); err != nil {
		return err
	}
	end, err := s.file.Seek(0, io.SeekCurrent)
	s.streams[partition] = append(s.streams[partition], extent{s.size, end - s.size})
	s.size = end
	return err
}

func (s *spill) load(ctx context.Context, partition int, add func(arrow.Record) error) error {
	for _, at := range s.streams[partition] {
		stream, err := ipc.NewReader(bufio.NewReader(io.NewSectionReader(s.file, at.offset, at.length)))
		if err == nil && !stream.Next() {
			err = errors.Join(io.ErrUnexpectedEOF, stream.Err())
		}
		if err != nil {
			return fmt.Errorf("cannot read spilled events back from %s: %w", os.TempDir(), err)
		}
		err = errors.Join(add(stream.Record()), ctx.Err())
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
