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

	origins, targets, callers, replies part

	objects      dictionary
	objectOf     []uint32 // by target
	objectCounts []uint32 // by object
	key          []byte   // scratch
	index        *objectIndex
}

const chunkRows = 1 << 13

type row struct {
	time, line                             int64
	duration                               int32
	object, origin, target, caller, answer uint32
}

// part interns one part of an event, such as its Caller, as packed bytes.
type part struct {
	dictionary
	// recent maps one batch's dictionary indices to the part that they spell.
	recent []recentPart
	batch  uint32
}

type recentPart struct {
	low, high uint64
	id, batch uint32
}

func (p *part) beginBatch(rows int) {
	if size := len(p.recent); size < rows {
		for size = 16; size < rows; {
			size *= 2
		}
		p.recent = make([]recentPart, size)
	}
	p.batch++
}

// find returns the slot for a combination of indices, and whether it holds its id.
func (p *part) find(spread, low, high uint64) (*recentPart, bool) {
	r := &p.recent[spread&uint64(len(p.recent)-1)]
	if r.low == low && r.high == high && r.batch == p.batch {
		return r, true
	}
	*r = recentPart{low: low, high: high, batch: p.batch}
	return r, false
}

func mix(low, high uint64) uint64 {
	const golden = 0x9e3779b97f4a7c15
	return (low*golden ^ high) * golden >> 40
}

// four joins the indices of four neighbouring text columns.
func (b *Batch) four(col, i int) uint64 {
	t := b.text[col : col+4]
	return uint64(t[0].indices[i]) | uint64(t[1].indices[i])<<16 | uint64(t[2].indices[i])<<32 | uint64(t[3].indices[i])<<48
}

func (b *Batch) pack(dst []byte, from, to, i int) []byte {
	for col := from; col <= to; col++ {
		dst = packField(dst, b.text[col].at(i))
	}
	return dst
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

func (t *table) add(b *Batch) {
	t.index = nil
	for _, p := range []*part{&t.origins, &t.targets, &t.callers, &t.replies} {
		p.beginBatch(b.Len())
	}
	for i := range b.Len() {
		if t.rows == len(t.chunks)*chunkRows {
			t.chunks = append(t.chunks, make([]row, chunkRows))
		}
		target := t.target(b, i)
		object := t.objectOf[target]
		t.objectCounts[object]++
		*t.row(uint32(t.rows)) = row{b.time[i], b.line[i], b.duration[i], object, t.origin(b, i), target, t.caller(b, i), t.answer(b, i)}
		t.rows++
	}
}

func (t *table) row(i uint32) *row { return &t.chunks[i/chunkRows][i%chunkRows] }

func (t *table) origin(b *Batch, i int) uint32 {
	file := uint64(b.text[colFile].indices[i])
	numbers := uint64(uint32(b.resolution[i])) | uint64(uint8(b.lost[i]))<<32 | uint64(uint8(b.alone[i]))<<40
	r, known := t.origins.find(mix(file, numbers), file, numbers)
	if !known {
		t.key = le.AppendUint64(b.pack(t.key[:0], colFile, colFile, i), numbers)
		r.id = t.origins.intern(t.key)
	}
	return r.id
}

func unpackOrigin(p packed) *Origin {
	file := p.text()
	numbers := le.Uint64([]byte(p))
	return &Origin{File: file, Resolution: int32(numbers), Lost: Loss(numbers >> 32), Alone: numbers>>40 != 0}
}

func (t *table) target(b *Batch, i int) uint32 {
	var aloneIn uint64
	if b.alone[i] != 0 {
		aloneIn = 1 + uint64(b.text[colFile].indices[i])
	}
	indices := b.four(colMethod, i)
	// Paths are numbered as they first appear, so using that number keeps neighbours near in memory.
	r, known := t.targets.find(indices>>32+indices>>48*7919, indices, aloneIn)
	if known {
		return r.id
	}
	var file []byte
	if aloneIn != 0 {
		file = b.text[colFile].at(i)
	}
	t.key = packField(b.pack(t.key[:0], colMethod, colQuery, i), file)
	r.id = t.targets.intern(t.key)
	if len(t.objectOf) == 0 {
		t.objectOf, t.objectCounts = append(t.objectOf, 0), append(t.objectCounts, 0)
	}
	if int(r.id) == len(t.objectOf) {
		t.key = append(packField(t.key[:0], file), t.spec.ObjectPath(b.text[colPath].at(i))...)
		object := t.objects.intern(t.key)
		t.objectOf = append(t.objectOf, object)
		if int(object) == len(t.objectCounts) {
			t.objectCounts = append(t.objectCounts, 0)
		}
	}
	return r.id
}

func unpackTarget(p packed) *Target { return &Target{p.text(), p.text(), p.text(), p.text()} }

func (t *table) caller(b *Batch, i int) uint32 {
	low, high := b.four(colAPIUser, i), b.four(colAccount, i)
	r, known := t.callers.find(low+low>>16+low>>32+low>>48+mix(0, high), low, high)
	if !known {
		t.key = b.pack(t.key[:0], colAPIUser, colUserAgent, i)
		r.id = t.callers.intern(t.key)
	}
	return r.id
}

func unpackCaller(p packed) *Caller {
	return &Caller{p.text(), p.text(), p.text(), p.text(), p.text(), p.text(), Headers(p.text()), p.text()}
}

func (t *table) answer(b *Batch, i int) uint32 {
	numbers := uint64(uint32(b.retryAfter[i])) | uint64(uint16(b.status[i]))<<32
	low, high := b.four(colIfNoneMatch, i), numbers|uint64(b.text[colReason].indices[i])<<48
	r, known := t.replies.find(mix(low, high), low, high)
	if !known {
		t.key = le.AppendUint64(b.pack(t.key[:0], colIfNoneMatch, colReason, i), numbers)
		r.id = t.replies.intern(t.key)
	}
	return r.id
}

func unpackReply(p packed) *Reply {
	reply := &Reply{IfNoneMatch: p.text(), ETag: p.text(), State: p.text(), Code: p.text(), Reason: p.text()}
	numbers := le.Uint64([]byte(p))
	reply.RetryAfter, reply.Status = int32(numbers), int16(numbers>>32)
	return reply
}

// textSize returns the bytes held for distinct parts.
func (t *table) textSize() int64 {
	return int64(t.origins.size()) + int64(t.targets.size()) + int64(t.callers.size()) + int64(t.replies.size()) + int64(t.objects.size())
}

// size returns the bytes that the table takes once it is indexed.
func (t *table) size() int64 {
	const perRow, perObject = int64(unsafe.Sizeof(row{})) + 4, 32
	return t.textSize() + perRow*int64(t.rows) + perObject*int64(len(t.objectOf))
}
