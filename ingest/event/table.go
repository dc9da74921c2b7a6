package event

import (
	"encoding/binary"
	"unsafe"
)

// table holds events in memory. A batch's dictionaries are local to it, so
// keeping the batches would keep each URL and token once per batch. The table
// interns each part of an event once, and a row is the numbers of its parts.
type table struct {
	spec   *Spec
	chunks [][]row // of chunkRows each, so that growing copies nothing
	rows   int

	origins, targets, callers, replies, objects part

	objectOf []uint32 // by target
	rowsIn   []uint32 // by object
	packed   []byte   // scratch
	block    block
	index    *objectIndex
}

const chunkRows = 1 << 13

type row struct {
	time, line                             int64
	duration                               int32
	object, origin, target, caller, answer uint32
}

// part interns one part of an event, such as its Caller, as packed bytes.
type part struct {
	texts
	numbering
}

func (p *part) size() int64 {
	return int64(cap(p.data)) + 4*int64(cap(p.offsets)) + int64(unsafe.Sizeof(slot{}))*int64(len(p.slots))
}

func (t *table) row(i uint32) *row { return &t.chunks[i/chunkRows][i%chunkRows] }

func (t *table) add(b *Batch) {
	t.index = nil
	for start := 0; start < b.Len(); {
		if t.rows == len(t.chunks)*chunkRows {
			t.chunks = append(t.chunks, make([]row, chunkRows))
		}
		rows := t.chunks[t.rows/chunkRows][t.rows%chunkRows:]
		rows = rows[:min(len(rows), blockRows, b.Len()-start)]
		t.block.Batch, t.block.start, t.block.rows = b, start, len(rows)
		t.addBlock(&t.block, rows)
		t.rows, start = t.rows+len(rows), start+len(rows)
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

// newTarget packs a target, and notes its object.
func (t *table) newTarget(b *block, at int) []byte {
	var file []byte
	if b.alone[at] != 0 {
		file = b.text[colFile].at(at)
	}
	t.packed = append(packField(t.packed[:0], file), t.spec.ObjectPath(b.text[colPath].at(at))...)
	if t.objectOf == nil {
		t.objectOf, t.rowsIn = []uint32{0}, []uint32{0}
	}
	object, isNew := t.objects.number(digestOf(t.packed, colPath))
	if isNew {
		t.objects.add(t.packed)
		t.rowsIn = append(t.rowsIn, 0)
	}
	t.objectOf = append(t.objectOf, object)
	return t.pack(b, colMethod, colQuery, at)
}

func (t *table) pack(b *block, from, to, at int) []byte {
	t.packed = t.packed[:0]
	for col := from; col <= to; col++ {
		t.packed = packField(t.packed, b.text[col].at(at))
	}
	return t.packed
}

func packField(dst, field []byte) []byte {
	return append(binary.AppendUvarint(dst, uint64(len(field))), field...)
}

// packed is a part's bytes, from which its fields are taken in order.
type packed string

func (p *packed) text() string {
	length, n := binary.Uvarint([]byte((*p)[:min(len(*p), binary.MaxVarintLen32)]))
	field := (*p)[n : n+int(length)]
	*p = (*p)[n+int(length):]
	return string(field)
}

func (b *Batch) originNumbers(at int) uint64 {
	return uint64(uint32(b.resolution[at])) | uint64(uint8(b.lost[at]))<<32 | uint64(uint8(b.alone[at]))<<40
}

func unpackOrigin(p packed) *Origin {
	file := p.text()
	numbers := le.Uint64([]byte(p))
	return &Origin{File: file, Resolution: int32(numbers), Lost: Loss(numbers >> 32), Alone: numbers>>40 != 0}
}

func unpackTarget(p packed) *Target { return &Target{p.text(), p.text(), p.text(), p.text()} }

func unpackCaller(p packed) *Caller {
	return &Caller{p.text(), p.text(), p.text(), p.text(), p.text(), p.text(), Headers(p.text()), p.text()}
}

func (b *Batch) replyNumbers(at int) uint64 {
	return uint64(uint32(b.retryAfter[at])) | uint64(uint16(b.status[at]))<<32
}

func unpackReply(p packed) *Reply {
	reply := &Reply{IfNoneMatch: p.text(), ETag: p.text(), State: p.text(), Code: p.text(), Reason: p.text()}
	numbers := le.Uint64([]byte(p))
	reply.RetryAfter, reply.Status = int32(numbers), int16(numbers>>32)
	return reply
}

// textSize returns the bytes held for distinct parts.
func (t *table) textSize() int64 {
	return t.origins.size() + t.targets.size() + t.callers.size() + t.replies.size() + t.objects.size()
}

// size returns the bytes that the table takes once it is indexed.
func (t *table) size() int64 {
	const perRow, perObject = int64(unsafe.Sizeof(row{})) + 4, 32
	return t.textSize() + perRow*int64(t.rows) + perObject*int64(len(t.objectOf))
}
