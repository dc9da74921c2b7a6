package ingest

import (
	"bufio"
	"bytes"
	"compress/bzip2"
	"crypto/sha256"
	"encoding/hex"
	"hash"
	"io"
	"os"
	"slices"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/mopicheck/mopicheck/ingest/internal/source"
)

// The limits on compression: layers around one file, and zstd's window (that of `zstd --long`).
const (
	maxLayers     = 3
	maxZstdWindow = 128 << 20
)

// stream is an open file, decompressed, whose head has been looked at.
type stream struct {
	meter      *meter
	file       *os.File        // nil for standard input
	decoders   []*zstd.Decoder // they read ahead until they are closed
	compressed bool
	head, text []byte // text is head as UTF-8
	content    io.Reader
}

// meter hashes and counts the bytes of a file as they are stored.
type meter struct {
	from   io.Reader
	digest hash.Hash
	bytes  int64
	run    *run
}

func (m *meter) Read(p []byte) (int, error) {
	if err := m.run.ctx.Err(); err != nil {
		return 0, err
	}
	n, err := m.from.Read(p)
	m.digest.Write(p[:n])
	m.bytes += int64(n)
	m.run.config.Progress(m.run.bytesRead.Add(int64(n)), m.run.bytesTotal)
	return n, err
}

// failedReader repeats an error that was met while looking ahead.
type failedReader struct{ err error }

func (r failedReader) Read([]byte) (int, error) { return 0, r.err }

func (r *run) open(f *file) (*stream, error) {
	s := &stream{meter: &meter{from: r.config.Stdin, digest: sha256.New(), run: r}}
	if f.info != nil {
		var err error
		if s.file, err = os.Open(f.path); err != nil {
			return nil, err
		}
		s.meter.from = s.file
	}
	rest := s.decompress(s.meter)
	var err error
	if s.head, err = io.ReadAll(io.LimitReader(rest, source.HeadSize)); err != nil {
		rest = failedReader{err}
	}
	s.content = io.MultiReader(bytes.NewReader(s.head), rest)
	s.text, _, _ = transform.Bytes(toUTF8(), s.head)
	return s, nil
}

func toUTF8() transform.Transformer { return unicode.BOMOverride(transform.Nop) }

func (s *stream) isUTF8() bool { return bytes.Equal(s.text, s.head) }

// asText returns the content as UTF-8.
func (s *stream) asText() io.Reader {
	if s.isUTF8() {
		return s.content // spares two copies of every byte
	}
	return transform.NewReader(s.content, toUTF8())
}

func (s *stream) decompress(content io.Reader) io.Reader {
	for range maxLayers {
		peeker := bufio.NewReaderSize(content, 32<<10)
		magic, err := peeker.Peek(10)
		if err != nil {
			return io.MultiReader(bytes.NewReader(magic), failedReader{err})
		}
		switch {
		case bytes.HasPrefix(magic, []byte{0x1f, 0x8b}):
			content, err = gzip.NewReader(peeker)
		case isZstd(magic):
			var decoder *zstd.Decoder
			if decoder, err = zstd.NewReader(peeker, zstd.WithDecoderMaxWindow(maxZstdWindow)); err == nil {
				content, s.decoders = decoder, append(s.decoders, decoder)
			}
		case bytes.HasPrefix(magic, []byte("BZh")) && (magic[4] == 0x31 || magic[4] == 0x17):
			content = bzip2.NewReader(peeker)
		default:
			return peeker
		}
		s.compressed = true
		if err != nil {
			return failedReader{err}
		}
	}
	return content
}

// isZstd knows a frame and a skippable frame (RFC 8878, section 3.1).
func isZstd(magic []byte) bool {
	return bytes.HasPrefix(magic, []byte{0x28, 0xb5, 0x2f, 0xfd}) || magic[0]&0xf0 == 0x50 && string(magic[1:4]) == "\x2a\x4d\x18"
}

// close returns the file's size and SHA-256, for which it reads what a reader left.
func (s *stream) close() (size int64, digest string) {
	s.stopDecoders()
	if _, err := io.Copy(io.Discard, s.meter); err == nil {
		digest = hex.EncodeToString(s.meter.digest.Sum(nil))
	}
	s.closeFile()
	return s.meter.bytes, digest
}

// abandon closes a file that will be opened again.
func (s *stream) abandon() {
	s.stopDecoders()
	s.meter.run.bytesRead.Add(-s.meter.bytes)
	s.closeFile()
}

func (s *stream) stopDecoders() {
	for _, decoder := range slices.Backward(s.decoders) {
		decoder.Close()
	}
}

func (s *stream) closeFile() {
	if s.file != nil {
		_ = s.file.Close() // it was only read
	}
}
