package eventfile

import (
	"bufio"
	"cmp"
	"hash/crc32"
	"io"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
	"github.com/apache/arrow/go/v17/arrow/memory"

	"github.com/mopicheck/mopicheck/ingest/event"
	"github.com/mopicheck/mopicheck/ingest/internal/column"
	"github.com/mopicheck/mopicheck/ingest/internal/source"
)

// Kind is a form of event file.
type Kind int

// The forms. Both are compressed with zstd.
const (
	Parquet Kind = iota
	Arrow        // the IPC file form
)

// A row group or record batch ends at either bound, however the rows arrived.
const (
	groupRows  = 1 << 16
	groupBytes = 32 << 20
)

type recordWriter interface {
	Write(arrow.Record) error
	Close() error
}

// Writer writes an event file. It serves one goroutine. The same rows in the same order give the same bytes.
type Writer struct {
	spec        *event.Spec
	sink        *sink
	records     recordWriter
	builder     *array.RecordBuilder
	rows, bytes int
}

// NewWriter starts an event file on w, which it never closes.
func NewWriter(w io.Writer, kind Kind, spec *event.Spec) (*Writer, error) {
	writer := &Writer{spec: spec, sink: &sink{buffer: bufio.NewWriter(w)}, builder: array.NewRecordBuilder(memory.DefaultAllocator, schema)}
	var err error
	if kind == Arrow {
		writer.records, err = newArrowWriter(writer.sink)
	} else {
		writer.records, err = newParquetWriter(writer.sink)
	}
	return writer, err
}

// Write appends a copy of each event.
func (w *Writer) Write(batch *event.Batch) error {
	record := batch.Record()
	var cells [columnCount]func(int) column.Cell
	for col := range fields {
		if from := record.Schema().FieldIndices(fields[col].Name); from != nil {
			cells[col] = column.Cells(record.Column(from[0]))
		}
	}
	var r row
	for at := range batch.Len() {
		for col, cell := range cells {
			if cell != nil {
				r[col] = cell(at)
			}
		}
		r[colObject].Text = r[colHost].Text + string(w.spec.ObjectPath([]byte(r[colPath].Text)))
		if err := w.append(&r); err != nil {
			return err
		}
	}
	return nil
}

// WriteGap stores a gap in the named recording as a row, so that the event file cannot pass either.
func (w *Writer) WriteGap(file string, gap source.Problem) error {
	var r row
	r[colFile].Text, r[colLine].Number = file, gap.Line
	r[colGap].Text, r[colGapNext].Text = gap.Cause, gap.Next
	return w.append(&r)
}

// Close writes the rest, and the footer.
func (w *Writer) Close() error {
	return cmp.Or(w.flush(), w.records.Close(), w.sink.buffer.Flush())
}

func (w *Writer) append(r *row) error {
	r[colVersion].Number = schemaVersion
	for col := range r {
		switch cell := &r[col]; builder := w.builder.Field(col).(type) {
		case *array.StringBuilder:
			// Engines refuse a whole file for one bad string, and file names can be any bytes.
			builder.Append(validText(cell.Text))
			w.bytes += len(cell.Text)
		case *array.Int32Builder:
			builder.Append(int32(cell.Number))
		case *array.Int64Builder:
			builder.Append(cell.Number)
		case *array.BooleanBuilder:
			builder.Append(cell.Number != 0)
		case *array.TimestampBuilder:
			if cell.Kind == column.Null {
				builder.AppendNull()
			} else {
				builder.Append(arrow.Timestamp(cell.Number))
			}
		}
	}
	if w.rows++; w.rows < groupRows && w.bytes < groupBytes {
		return nil
	}
	return w.flush()
}

func (w *Writer) flush() error {
	if w.rows == 0 {
		return w.sink.err
	}
	w.rows, w.bytes = 0, 0
	record := w.builder.NewRecord()
	defer record.Release()
	return cmp.Or(w.records.Write(record), w.sink.err)
}

// sink keeps a write error from the libraries, which drop some and panic on others.
type sink struct {
	buffer   *bufio.Writer
	written  int64
	checksum uint32
	err      error
}

func (s *sink) Write(p []byte) (int, error) {
	_, s.err = s.buffer.Write(p)
	s.written, s.checksum = s.written+int64(len(p)), crc32.Update(s.checksum, crc32.IEEETable, p)
	return len(p), nil
}

// Seek serves the IPC file writer, which only ever asks for its position.
func (s *sink) Seek(int64, int) (int64, error) { return s.written, nil }
