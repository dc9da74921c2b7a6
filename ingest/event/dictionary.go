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
	hash, mask := uint32(xxh3.Hash(value)), uint32(len(d.slots)-1)
	for at := hash & mask; ; at = (at + 1) & mask {
		s := &d.slots[at]
		if s.index == 0 {
			d.data = append(d.data, value...)
			*s = slot{hash, uint32(len(d.offsets) - 1)}
			d.offsets = append(d.offsets, int32(len(d.data)))
		} else if s.hash != hash || string(d.value(s.index)) != string(value) {
			continue
		}
		d.last = s.index
		return s.index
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
