package event

import (
	"encoding/binary"

	"github.com/zeebo/xxh3"
)

var le = binary.LittleEndian

// dictionary interns byte strings in Arrow's layout, so a batch can point at it
// and the garbage collector has nothing to scan. Index 0 is the empty string.
type dictionary struct {
	data    []byte
	offsets []int32
	slots   []slot // open addressing; the length is a power of two
	last    uint32 // neighbouring calls often repeat a value
}

type slot struct{ hash, index uint32 }

func (d *dictionary) len() int { return max(len(d.offsets)-1, 1) }

func (d *dictionary) size() int { return cap(d.data) + 4*cap(d.offsets) + 8*len(d.slots) }

func (d *dictionary) value(index uint32) []byte {
	if index == 0 {
		return nil
	}
	return d.data[d.offsets[index]:d.offsets[index+1]]
}

// lookup returns 0 for a value that was never interned.
func (d *dictionary) lookup(value []byte) uint32 {
	if len(d.slots) > 0 && string(d.value(d.last)) != string(value) {
		d.last = d.find(value).index
	}
	return d.last
}

func (d *dictionary) intern(value []byte) uint32 {
	if len(value) == 0 {
		return 0
	}
	if string(d.value(d.last)) == string(value) {
		return d.last
	}
	if 2*len(d.offsets) >= len(d.slots) {
		d.grow()
	}
	s := d.find(value)
	if s.index == 0 {
		d.data = append(d.data, value...)
		s.index = uint32(len(d.offsets) - 1)
		d.offsets = append(d.offsets, int32(len(d.data)))
	}
	d.last = s.index
	return s.index
}

// find returns the value's slot, or else the empty one where it belongs.
func (d *dictionary) find(value []byte) *slot {
	hash, mask := uint32(xxh3.Hash(value)), uint32(len(d.slots)-1)
	for at := hash & mask; ; at = (at + 1) & mask {
		if s := &d.slots[at]; s.index == 0 {
			s.hash = hash
			return s
		} else if s.hash == hash && string(d.value(s.index)) == string(value) {
			return s
		}
	}
}

func (d *dictionary) grow() {
	if d.offsets == nil {
		d.offsets = []int32{0, 0}
	}
	old := d.slots
	d.slots = make([]slot, max(16, 2*len(old)))
	mask := uint32(len(d.slots) - 1)
	for _, s := range old {
		if s.index == 0 {
			continue
		}
		at := s.hash & mask
		for d.slots[at].index != 0 {
			at = (at + 1) & mask
		}
		d.slots[at] = s
	}
}

func (d *dictionary) reset() {
	if d.offsets != nil {
		d.data, d.offsets, d.last = d.data[:0], d.offsets[:2], 0
		clear(d.slots)
	}
}
