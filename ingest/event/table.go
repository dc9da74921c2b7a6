package event

import (
	"unsafe"

	"github.com/zeebo/xxh3"
)

// table holds events in memory. A batch's dictionaries are local to it, so
// keeping the batches would keep each URL and token once per batch. The table
// interns each part of an event once, and a row is the numbers of its parts.
type table struct {
	spec   *Spec
	chunks [][]row // of chunkRows each, so that growing copies nothing
	rows   int

	origins, targets, callers, replies part
	objects                            numbering

	objectOf    []uint32 // by target
	targetOf    []uint32 // by object: its first
	rowsIn      []uint32 // by object
	packed, key []byte   // scratch
	block       block
	index       *objectIndex
}

const chunkRows = 1 << 13

type row struct {
	time, line                             int64
	duration                               int32
	object, origin, target, caller, answer uint32
}

func (t *table) row(i uint32) *row { return &t.chunks[i/chunkRows][i%chunkRows] }

// extend adds at least one row and at most so many, for the caller to fill.
func (t *table) extend(most int) []row {
	if t.rows == len(t.chunks)*chunkRows {
		t.chunks = append(t.chunks, make([]row, chunkRows))
	}
	rows := t.chunks[t.rows/chunkRows][t.rows%chunkRows:]
	rows = rows[:min(len(rows), most)]
	t.rows, t.index = t.rows+len(rows), nil
	return rows
}

func (t *table) add(b *Batch) {
	for start := 0; start < b.Len(); start += t.block.rows {
		rows := t.extend(min(blockRows, b.Len()-start))
		t.block.Batch, t.block.start, t.block.rows = b, start, len(rows)
		t.addBlock(&t.block, rows)
	}
	t.block.Batch = nil
}

func (t *table) addBlock(b *block, rows []row) {
	for i := range rows {
		rows[i].time, rows[i].line, rows[i].duration = b.time[b.start+i], b.line[b.start+i], b.duration[b.start+i]
	}

	b.sum(colFile, colFile)
	b.addNumbers(b.originNumbers)
	for i, id := range b.intern(&t.origins, func(at int) []byte { return le.AppendUint64(t.pack(b, colFile, colFile, at), b.originNumbers(at)) }) {
		rows[i].origin = id
	}

	b.sum(colAPIUser, colUserAgent)
	for i, id := range b.intern(&t.callers, func(at int) []byte { return t.pack(b, colAPIUser, colUserAgent, at) }) {
		rows[i].caller = id
	}

	b.sum(colIfNoneMatch, colReason)
	b.addNumbers(b.replyNumbers)
	for i, id := range b.intern(&t.replies, func(at int) []byte {
		return le.AppendUint64(t.pack(b, colIfNoneMatch, colReason, at), b.replyNumbers(at))
	}) {
		rows[i].answer = id
	}

	b.sum(colMethod, colQuery)
	b.addFilesJudgedAlone()
	for i, id := range b.intern(&t.targets, func(at int) []byte { return t.newTarget(b, at) }) {
		rows[i].target, rows[i].object = id, t.objectOf[id]
		t.rowsIn[rows[i].object]++
	}
}

// newTarget packs a target with the file that it is judged alone in, if any, and notes its object.
func (t *table) newTarget(b *block, at int) []byte {
	var file []byte
	if b.alone[at] != 0 {
		file = b.text[colFile].at(at)
	}
	t.packed = packField(t.pack(b, colMethod, colQuery, at), file)
	t.noteObject(t.packed)
	return t.packed
}

// noteObject is called once for each target, in the order of their numbers.
func (t *table) noteObject(target []byte) {
	if t.objectOf == nil {
		t.objectOf, t.targetOf, t.rowsIn = []uint32{0}, []uint32{0}, []uint32{0}
	}
	t.key = t.appendObjectKey(t.key[:0], target)
	object, isNew := t.objects.number(digestOf(t.key, colPath))
	if isNew {
		t.targetOf, t.rowsIn = append(t.targetOf, uint32(len(t.objectOf))), append(t.rowsIn, 0)
	}
	t.objectOf = append(t.objectOf, object)
}

func (t *table) appendObjectKey(dst, target []byte) []byte {
	var path []byte
	for col := colMethod; col <= colQuery; col++ {
		var field []byte
		if field, target = cutField(target); col == colPath {
			path = field
		}
	}
	return append(append(dst, target...), t.spec.ObjectPath(path)...)
}

// objectKey returns what names an object in any table, in the buffer that it is given.
func (t *table) objectKey(buffer []byte, object uint32) []byte {
	return t.appendObjectKey(buffer[:0], t.targets.value(t.targetOf[object]))
}

// objectHash is the same in every run.
func (t *table) objectHash(object uint32) uint64 {
	t.key = t.objectKey(t.key, object)
	return xxh3.Hash(t.key)
}

func (t *table) pack(b *block, from, to, at int) []byte {
	t.packed = t.packed[:0]
	for col := from; col <= to; col++ {
		t.packed = packField(t.packed, b.text[col].at(at))
	}
	return t.packed
}

// size returns the bytes that the table takes once it is indexed.
func (t *table) size() int64 {
	const perRow, perTarget, perObject = int64(unsafe.Sizeof(row{})) + 4, 8, 32
	return t.origins.size() + t.targets.size() + t.callers.size() + t.replies.size() + t.objects.size() +
		perRow*int64(t.rows) + perTarget*int64(t.targets.count) + perObject*int64(t.objects.count)
}
