package event

import (
	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
)

// A run is some rows of a table as a record batch. Its dictionaries hold the
// parts as the table packed them, so spilling takes nothing apart.
const (
	runOrigin = iota
	runTarget
	runCaller
	runReply
	runTime
	runLine
	runDuration

	runParts = runReply + 1
	runRows  = 1 << 15 // the indices fit in 16 bits
)

var partType = &arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Uint16, ValueType: arrow.BinaryTypes.Binary}

var runSchema = arrow.NewSchema([]arrow.Field{
	runOrigin:   {Name: "origin", Type: partType},
	runTarget:   {Name: "target", Type: partType},
	runCaller:   {Name: "caller", Type: partType},
	runReply:    {Name: "reply", Type: partType},
	runTime:     schema.Field(colTime),
	runLine:     schema.Field(colLine),
	runDuration: schema.Field(colDuration),
}, nil)

func (t *table) parts() [runParts]*part {
	return [runParts]*part{&t.origins, &t.targets, &t.callers, &t.replies}
}

// runPacker makes runs of a table's rows. Its buffers serve run after run.
type runPacker struct {
	table      *table
	rows       []row
	parts      [runParts]runPart
	time, line []int64
	duration   []int32
}

// runPart renumbers those values of a part that a run uses.
type runPart struct {
	from    *part
	indexOf []uint16 // by number; 0 if not in the run
	numbers []uint32 // of the values in the run
	words   texts
	indices []uint16
}

func newRunPacker(t *table) *runPacker {
	p := &runPacker{table: t}
	for col, from := range t.parts() {
		p.parts[col] = runPart{from: from, indexOf: make([]uint16, from.count+1)}
	}
	return p
}

// add returns how many bytes the dictionary grew by.
func (p *runPart) add(number uint32) (grown int) {
	if p.indexOf[number] == 0 {
		value := p.from.value(number)
		p.words.add(value)
		p.numbers = append(p.numbers, number)
		p.indexOf[number], grown = uint16(len(p.numbers)), len(value)
	}
	p.indices = append(p.indices, p.indexOf[number])
	return grown
}

func (p *runPart) reset() {
	for _, number := range p.numbers {
		p.indexOf[number] = 0
	}
	p.numbers, p.indices = p.numbers[:0], p.indices[:0]
	p.words.reset()
}

// pack returns a run of the first of the rows, which holds until the next call.
func (p *runPacker) pack(rows []uint32) arrow.Record {
	p.rows, p.time, p.line, p.duration = p.rows[:0], p.time[:0], p.line[:0], p.duration[:0]
	for col := range p.parts {
		p.parts[col].reset()
	}
	// A tight loop lets the processor fetch the scattered rows side by side.
	for _, i := range rows[:min(len(rows), runRows)] {
		p.rows = append(p.rows, *p.table.row(i))
	}
	for i, bytes := 0, 0; i < len(p.rows) && bytes < batchBytes; i++ {
		r := &p.rows[i]
		p.time, p.line, p.duration = append(p.time, r.time), append(p.line, r.line), append(p.duration, r.duration)
		bytes += p.parts[runOrigin].add(r.origin) + p.parts[runTarget].add(r.target) + p.parts[runCaller].add(r.caller) + p.parts[runReply].add(r.answer)
	}
	var arrays []arrow.Array
	for col := range p.parts {
		arrays = append(arrays, dictionaryArray(partType, p.parts[col].indices, &p.parts[col].words))
	}
	for _, values := range [][]byte{arrow.GetBytes(p.time), arrow.GetBytes(p.line), arrow.GetBytes(p.duration)} {
		arrays = append(arrays, numberArray(runSchema.Field(len(arrays)).Type, len(p.time), values))
	}
	return array.NewRecord(runSchema, arrays, int64(len(p.time)))
}

// addRun digests a part otherwise than add does, so one table takes either runs or batches.
func (t *table) addRun(run arrow.Record) {
	var indices [runParts][]uint16
	var numbers [runParts][]uint32
	for col, into := range t.parts() {
		column := run.Column(col).(*array.Dictionary)
		words := column.Dictionary().(*array.Binary)
		indices[col], numbers[col] = valuesOf[uint16](column.Indices()), make([]uint32, words.Len())
		for index := 1; index < words.Len(); index++ {
			value := words.Value(index)
			var isNew bool
			if numbers[col][index], isNew = into.number(digestOf(value, col)); isNew {
				into.add(value)
				if col == runTarget {
					t.noteObject(value)
				}
			}
		}
	}
	time, line, duration := valuesOf[int64](run.Column(runTime)), valuesOf[int64](run.Column(runLine)), valuesOf[int32](run.Column(runDuration))
	for at := 0; at < len(time); {
		rows := t.extend(len(time) - at)
		for i := range rows {
			number := func(col int) uint32 { return numbers[col][indices[col][at]] }
			object := t.objectOf[number(runTarget)]
			rows[i] = row{time[at], line[at], duration[at], object, number(runOrigin), number(runTarget), number(runCaller), number(runReply)}
			t.rowsIn[object]++
			at++
		}
	}
}
