package eventfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/mopicheck/mopicheck/ingest/event"
	"github.com/mopicheck/mopicheck/ingest/internal/column"
	"github.com/mopicheck/mopicheck/ingest/internal/source"
)

const (
	maxBuffered = 512 << 20 // of Parquet from a pipe, since its index comes last
	maxGaps     = 1000      // that are reported one by one

	convertAgain = "write it again with mopicheck convert"
)

// Formats lists what this package reads.
var Formats = []source.Format{
	format("parquet", column.IsParquet, openParquet),
	format("arrow", column.IsArrow, func(in *source.Input) (column.Table, error) { return column.OpenArrow(in) }),
}

func format(name string, sniff func([]byte) bool, open func(*source.Input) (column.Table, error)) source.Format {
	return source.Format{
		Name: name, Binary: true,
		Sniff: func(head []byte, _ *source.Options) bool { return sniff(head) },
		Read: func(in *source.Input) error {
			table, err := open(in)
			if err == nil {
				err = read(in, table)
			}
			if _, explained := errors.AsType[*source.Problem](err); err == nil || explained {
				return err
			}
			return &source.Problem{Cause: in.Spec.Excerpt([]byte(err.Error())), Next: "copy it again, or " + convertAgain}
		},
	}
}

func openParquet(in *source.Input) (column.Table, error) {
	if in.File != nil {
		return column.OpenParquet(in.File)
	}
	content, err := io.ReadAll(io.LimitReader(in, maxBuffered+1))
	if err != nil {
		return nil, err
	}
	if len(content) > maxBuffered {
		return nil, &source.Problem{
			Cause: fmt.Sprintf("Parquet from a pipe or a compressed file is over the limit of %d MiB", maxBuffered>>20),
			Next:  "save it as a plain file and name that",
		}
	}
	return column.OpenParquet(io.NewSectionReader(bytes.NewReader(content), 0, int64(len(content))))
}

type reader struct {
	in      *source.Input
	builder *event.Builder
	found   []int // the columns that the file has, in the order of its cells
	missing []int
	kinds   [columnCount]column.Kind

	row        row
	rows, gaps int64
	assembler  assembler
}

func read(in *source.Input, table column.Table) error {
	r := reader{in: in, builder: in.NewBuilder(), assembler: assembler{spec: in.Spec}}
	names := table.Names()
	var places []int
	for col, field := range fields {
		place := slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, field.Name) })
		switch {
		case col == colObject: // it follows from host and path
		case place < 0:
			r.missing = append(r.missing, col)
		default:
			r.found, places, r.kinds[col] = append(r.found, col), append(places, place), kindOf(field)
		}
	}
	// A file with a version may be of a newer one, with other columns: its first row tells.
	if slices.Contains(r.missing, colVersion) {
		return r.checkColumns()
	}
	return table.Scan(places, r.readRow)
}

func (r *reader) checkColumns() error {
	var needed, optional []string
	for _, col := range r.missing {
		if col <= colPath {
			needed = append(needed, fields[col].Name)
		} else {
			optional = append(optional, fields[col].Name)
		}
		r.assembler.lost |= map[int]event.Loss{colHeaders: event.LostHeaders, colQuery: event.LostQuery}[col]
	}
	if len(needed) > 0 {
		return &source.Problem{
			Cause: "this is no event file, since it lacks these columns: " + strings.Join(needed, ", "),
			Next:  "write one with mopicheck convert, or export these rows as CSV or JSON Lines",
		}
	}
	if len(optional) > 0 {
		r.in.Warn("missing columns were taken to be empty: " + strings.Join(optional, ", "))
	}
	if r.in.Options.AssumeInterval > 0 {
		r.in.Warn("--assume-interval does not apply to an event file; give it to mopicheck convert")
	}
	return nil
}

func (r *reader) readRow(cells []column.Cell) error {
	r.rows++
	if version := cells[0]; version.Kind != column.Number || version.Number != schemaVersion {
		return r.versionProblem(version)
	}
	if r.rows == 1 {
		if err := r.checkColumns(); err != nil {
			return err
		}
	}
	for i, col := range r.found {
		if cells[i].Kind != column.Null && cells[i].Kind != r.kinds[col] {
			return &source.Problem{Line: r.rows, Cause: "the column " + fields[col].Name + " is not of the type " + fields[col].Type.Name(), Next: "cast it, or " + convertAgain}
		}
		r.row[col] = cells[i]
		r.row[col].Text = bounded(cells[i].Text)
	}
	if r.row[colFile].Text == "" {
		r.row[colFile].Text, r.row[colLine].Number = r.in.Recording.File, r.rows
	}
	switch {
	case r.row[colGap].Text != "":
		r.gap(r.storedGap())
	case r.row[colTime].Kind == column.Null || r.row[colMethod].Text == "" || r.row[colPath].Text == "":
		r.gap(source.Problem{Line: r.rows, Cause: "the row is neither a gap nor a call with time, method and path", Next: convertAgain})
	default:
		r.builder.AddEvent(r.assembler.event(&r.row))
	}
	r.row[colFile] = column.Cell{}
	return nil
}

func (r *reader) versionProblem(version column.Cell) error {
	if version.Kind == column.Number && version.Number > schemaVersion {
		return &source.Problem{
			Line: r.rows, Cause: fmt.Sprintf("its schema_version is %d, and this mopicheck reads only up to %d", version.Number, schemaVersion),
			Next: "upgrade mopicheck, or convert the recordings with this one",
		}
	}
	return &source.Problem{Line: r.rows, Cause: "the row has no valid schema_version", Next: convertAgain}
}

func (r *reader) storedGap() source.Problem {
	place := r.row[colFile].Text
	if line := r.row[colLine].Number; line > 0 {
		place = fmt.Sprintf("%s:%d", place, line)
	}
	return source.Problem{Cause: "it was converted from an incomplete recording, " + place + ": " + r.row[colGap].Text, Next: strings.Clone(r.row[colGapNext].Text)}
}

func (r *reader) gap(gap source.Problem) {
	switch r.gaps++; {
	case r.gaps <= maxGaps:
		r.in.Gap(gap)
	case r.gaps == maxGaps+1:
		r.in.Gap(source.Problem{Line: r.rows, Cause: fmt.Sprintf("it has more than the %d gaps that are listed", maxGaps), Next: "mend those first"})
	}
}
