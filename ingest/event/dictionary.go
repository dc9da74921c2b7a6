package event

import (
	"encoding/binary"
	"math/rand/v2"
	"slices"
	"unsafe"

	"github.com/zeebo/xxh3"
)

var le = binary.LittleEndian

// digest stands for a value, whose bytes are then not compared: fetching them
// from memory would cost more than all else that is done for a call. Among a
// billion values, two share the 96 bits in one run out of 10¹¹.
type digest struct {
	low  uint64
	high uint32
}

// runSeed keeps a recording from being made to collide. No result depends on it.
var runSeed = rand.Uint64()

// digestOf differs from column to column, so that a sum of digests stands for several columns.
func digestOf(value []byte, col int) digest {
	if len(value) == 0 {
		return digest{}
	}
	hash := xxh3.Hash128Seed(value, runSeed+uint64(col)*0x9e3779b97f4a7c15)
	return digest{hash.Lo, uint32(hash.Hi)}
}

func (d digest) plus(other digest) digest { return digest{d.low + other.low, d.high + other.high} }

// numbering gives digests the numbers from 1 up.
type numbering struct {
	slots []slot // open addressing; the length is a power of two
	count uint32
}

type slot struct {
	low          uint64
	high, number uint32
}

// find returns the digest's slot, or else the empty one where it belongs.
func (n *numbering) find(d digest) *slot {
	mask := uint64(len(n.slots) - 1)
	for at := d.low; ; at++ {
		if s := &n.slots[at&mask]; s.low == d.low && s.high == d.high || s.number == 0 {
			return s
		}
	}
}

func (n *numbering) number(d digest) (number uint32, isNew bool) {
	if 5*int(n.count) >= 3*len(n.slots) {
		n.grow()
	}
	s := n.find(d)
	if isNew = s.number == 0; isNew {
		n.count++
		*s = slot{d.low, d.high, n.count}
	}
	return s.number, isNew
}

func (n *numbering) grow() {
	old := n.slots
	n.slots = make([]slot, max(16, 2*len(old)))
	for _, s := range old {
		if s.number != 0 {
			*n.find(digest{s.low, s.high}) = s
		}
	}
}

func (n *numbering) size() int64 { return int64(unsafe.Sizeof(slot{})) * int64(len(n.slots)) }

func (n *numbering) reset() {
	n.count = 0
	clear(n.slots)
}

// texts lists byte strings in Arrow's layout, so a batch can point at it and
// the garbage collector has nothing to scan. Index 0 is the empty string.
type texts struct {
	data    []byte
	offsets []int32
}

func (t *texts) len() int { return max(len(t.offsets)-1, 1) }

func (t *texts) value(index uint32) []byte {
	if index == 0 {
		return nil
	}
	return t.data[t.offsets[index]:t.offsets[index+1]]
}

func (t *texts) add(value []byte) {
	if t.offsets == nil {
		t.offsets = []int32{0, 0}
	}
	if cap(t.data)-len(t.data) < len(value) {
		t.data = slices.Grow(t.data, len(t.data)) // append alone would copy it five times over
	}
	t.data = append(t.data, value...)
	t.offsets = append(t.offsets, int32(len(t.data)))
}

func (t *texts) reset() {
	if t.offsets != nil {
		t.data, t.offsets = t.data[:0], t.offsets[:2]
	}
}

// dictionary interns the values of one column.
type dictionary struct {
	texts
	numbering
	digests []digest // by index

	last      uint32
	lastValue []byte
}

// intern takes a value that is not empty.
func (d *dictionary) intern(value []byte, col int) uint32 {
	if string(d.lastValue) == string(value) {
		return d.last
	}
	key := digestOf(value, col)
	if index := d.lookup(key); index != 0 {
		return index
	}
	return d.insert(value, key)
}

// lookup returns 0 for a value that was never interned.
func (d *dictionary) lookup(key digest) uint32 {
	if d.count == 0 {
		return 0
	}
	return d.remember(d.find(key).number)
}

func (d *dictionary) insert(value []byte, key digest) uint32 {
	if d.digests == nil {
		d.digests = []digest{{}}
	}
	index, _ := d.number(key)
	d.add(value)
	d.digests = append(d.digests, key)
	return d.remember(index)
}

// remember spares a column of few values the hashing of those that repeat.
func (d *dictionary) remember(index uint32) uint32 {
	if d.count < 16 {
		d.last, d.lastValue = index, d.value(index)
	} else if d.lastValue != nil {
		d.lastValue = nil
	}
	return index
}

func (d *dictionary) reset() {
	if d.count > 0 {
		d.digests, d.lastValue = d.digests[:1], nil
		d.texts.reset()
		d.numbering.reset()
	}
}
