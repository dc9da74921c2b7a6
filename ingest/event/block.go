package event

const blockRows = 256

// block is some rows of a batch, whose parts it identifies a column at a time.
type block struct {
	*Batch
	start, rows int
	keys        [blockRows]digest
	ids         [blockRows]uint32
}

// sum sets each row's key to the digest of its values in a range of columns.
func (b *block) sum(from, to int) {
	keys := b.keys[:b.rows]
	clear(keys)
	for col := from; col <= to; col++ {
		text := &b.text[col]
		if len(text.digests) < 2 { // all empty
			continue
		}
		for i, index := range text.indices[b.start:][:len(keys)] {
			keys[i] = keys[i].plus(text.digests[index])
		}
	}
}

func (b *block) addNumbers(numbersAt func(at int) uint64) {
	var last uint64
	var key digest
	for i := range b.rows {
		if numbers := numbersAt(b.start + i); numbers != last || i == 0 {
			var bytes [8]byte
			le.PutUint64(bytes[:], numbers)
			last, key = numbers, digestOf(bytes[:], textColumns)
		}
		b.keys[i] = b.keys[i].plus(key)
	}
}

func (b *block) addFilesJudgedAlone() {
	files := &b.text[colFile]
	for i, alone := range b.alone[b.start:][:b.rows] {
		if index := files.indices[b.start+i]; alone != 0 && index != 0 {
			b.keys[i] = b.keys[i].plus(files.digests[index])
		}
	}
}

// intern returns the number of each row's key. It adds what pack returns for a new one.
func (b *block) intern(p *part, pack func(at int) []byte) []uint32 {
	keys, ids := b.keys[:b.rows], b.ids[:b.rows]
	// This loop has no branch to guess wrong, so the processor fetches the scattered slots side by side.
	if mask := uint64(len(p.slots) - 1); len(p.slots) > 0 {
		for i, key := range keys {
			ids[i] = p.slots[key.low&mask].number
		}
	}
	for i, key := range keys {
		var isNew bool
		if ids[i], isNew = p.number(key); isNew {
			p.add(pack(b.start + i))
		}
	}
	return ids
}
