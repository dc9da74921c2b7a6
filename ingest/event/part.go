package event

import (
	"encoding/binary"
	"unsafe"
)

// part interns one part of an event, such as its Caller, as packed bytes.
type part struct {
	numbering
	pages     [][]byte // never moved, so that growing copies nothing
	ends      []pageEnd
	pageBytes int64
}

// pageEnd is where a value ends. It starts where the one before it ends, or with its page.
type pageEnd struct{ page, offset uint32 }

const leastPage, largestPage = 1 << 10, 1 << 20

// add keeps the value of the number that was given out last.
func (p *part) add(value []byte) {
	last := len(p.pages) - 1
	if last < 0 || cap(p.pages[last])-len(p.pages[last]) < len(value) {
		size := max(len(value), int(min(leastPage+p.pageBytes, largestPage)))
		p.pages, p.pageBytes, last = append(p.pages, make([]byte, 0, size)), p.pageBytes+int64(size), last+1
	}
	if p.ends == nil {
		p.ends = []pageEnd{{}}
	}
	p.pages[last] = append(p.pages[last], value...)
	p.ends = append(p.ends, pageEnd{uint32(last), uint32(len(p.pages[last]))})
}

func (p *part) value(number uint32) []byte {
	start, end := p.ends[number-1], p.ends[number]
	if start.page != end.page {
		start.offset = 0
	}
	return p.pages[end.page][start.offset:end.offset]
}

func (p *part) size() int64 {
	return p.pageBytes + int64(unsafe.Sizeof(pageEnd{}))*int64(cap(p.ends)) + p.numbering.size()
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

// cutField is text for bytes that are not copied.
func cutField(from []byte) (field, rest []byte) {
	length, n := binary.Uvarint(from)
	return from[n : n+int(length)], from[n+int(length):]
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
