package har

import "io"

// ahead reads on a goroutine of its own. Entries are parsed one after another,
// and reading, decompressing and hashing a file take as long as parsing it.
type ahead struct {
	full, empty chan []byte
	block, rest []byte
	err         error // set before full is closed
}

// readAhead starts reading r. Nothing else may read r until stop has returned.
func readAhead(r io.Reader) *ahead {
	const blocks, blockSize = 4, 256 << 10
	a := &ahead{full: make(chan []byte, blocks), empty: make(chan []byte, blocks)}
	for range blocks {
		a.empty <- nil
	}
	go func() {
		defer close(a.full)
		for block := range a.empty {
			if block == nil {
				block = make([]byte, 0, blockSize)
			}
			for block = block[:0]; len(block) < blockSize && a.err == nil; {
				var n int
				n, a.err = r.Read(block[len(block):blockSize])
				block = block[:len(block)+n]
			}
			if a.full <- block; a.err != nil {
				return
			}
		}
	}()
	return a
}

func (a *ahead) Read(p []byte) (int, error) {
	if len(a.rest) == 0 {
		if a.block != nil {
			a.empty <- a.block
		}
		if a.block = <-a.full; a.block == nil {
			return 0, a.err
		}
		a.rest = a.block
	}
	n := copy(p, a.rest)
	a.rest = a.rest[n:]
	return n, nil
}

func (a *ahead) stop() {
	close(a.empty)
	for open := true; open; {
		_, open = <-a.full
	}
}
