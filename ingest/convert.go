package ingest

import (
	"cmp"
	"context"
	"fmt"
	"io"

	"github.com/mopicheck/mopicheck/ingest/event"
	"github.com/mopicheck/mopicheck/ingest/internal/eventfile"
	"github.com/mopicheck/mopicheck/ingest/internal/source"
)

// WriteEvents writes a store's events, and the gaps of the inputs that they came
// from, as an event file in the format "parquet" or "arrow". [Read] reads it back.
func WriteEvents(ctx context.Context, w io.Writer, format string, spec *event.Spec, store *event.Store, inputs []event.Input) error {
	kind, known := map[string]eventfile.Kind{"parquet": eventfile.Parquet, "arrow": eventfile.Arrow}[format]
	if !known {
		return fmt.Errorf("unknown event format %q; use parquet or arrow", format)
	}
	writer, err := eventfile.NewWriter(w, kind, spec)
	if err != nil {
		return err
	}
	for _, input := range inputs {
		for _, gap := range input.Gaps {
			if err := writer.WriteGap(input.Path, source.Problem(gap)); err != nil {
				return err
			}
		}
	}
	// Going by object makes the bytes the same however the batches arrived.
	// The period is not cut again, since assumed times may lie outside it.
	builder := event.NewBuilder(&event.Spec{Hosts: spec.Hosts, BasePaths: spec.BasePaths}, event.Recording{}, writer.Write)
	err = store.Objects(ctx, func(events []event.Event) error {
		for i := range events {
			builder.AddEvent(&events[i])
		}
		return nil
	})
	return cmp.Or(err, builder.Flush(), writer.Close())
}
