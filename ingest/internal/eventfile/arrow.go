package eventfile

import (
	"cmp"
	"io"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
	"github.com/apache/arrow/go/v17/arrow/ipc"
	"github.com/apache/arrow/go/v17/arrow/memory"

	"github.com/mopicheck/mopicheck/ingest/internal/column"
)

type arrowWriter struct {
	records *ipc.FileWriter
	sink    *sink
	started bool
}

func newArrowWriter(w *sink) (*arrowWriter, error) {
	records, err := ipc.NewFileWriter(w, ipc.WithSchema(schema), ipc.WithZstd())
	return &arrowWriter{records: records, sink: w}, err
}

func (w *arrowWriter) Write(record arrow.Record) error {
	w.started = true
	return w.records.Write(record)
}

func (w *arrowWriter) Close() error {
	if !w.started { // the schema is written with the first batch
		if err := w.Write(array.NewRecordBuilder(memory.DefaultAllocator, schema).NewRecord()); err != nil {
			return err
		}
	}
	_, err := io.WriteString(w.sink, column.ArrowEnd(w.sink.checksum))
	return cmp.Or(err, w.records.Close())
}
