package ingest

import (
	"bytes"
	"errors"
	"io"
	"unicode/utf8"

	"github.com/mopicheck/mopicheck/ingest/event"
	"github.com/mopicheck/mopicheck/ingest/internal/source"
)

// unopenedArchives could hide any recording, so they are never merely ignored.
var unopenedArchives = []struct{ magic, name string }{
	{"PK\x03\x04", "zip archive or a workbook"},
	{"\xfd7zXZ\x00", "xz archive"},
	{"7z\xbc\xaf\x27\x1c", "7z archive"},
	{"\x04\x22\x4d\x18", "lz4 archive"},
	{"\x1f\x8b", "gzip archive under more layers of compression than the limit of 3"},
}

// judgeUnknown decides what a file in no known format means: it returns either
// the reason to ignore it, or the gap that it leaves.
func judgeUnknown(f *file, s *stream, spec *event.Spec) (ignored string, gap error) {
	for _, archive := range unopenedArchives {
		if bytes.HasPrefix(s.head, []byte(archive.magic)) {
			return "", &source.Problem{
				Cause: "the file is a " + archive.name + ", which mopicheck does not open",
				Next:  "unpack it or save it as CSV, or leave it out with --exclude",
			}
		}
	}
	mentions, err := mentionsAPI(s.asText(), spec)
	firstLine, _, _ := bytes.Cut(bytes.TrimSpace(s.text), []byte("\n"))
	switch {
	case err != nil:
		return "", err
	case len(firstLine) == 0 && len(s.head) < source.HeadSize:
		return "empty", nil
	case !mentions && !f.named:
		return "no recording", nil
	}
	cause := "unknown format"
	if mentions {
		cause += ", and it mentions the API"
	}
	if !utf8.Valid(firstLine[:min(len(firstLine), 4)]) || bytes.IndexByte(firstLine, 0) >= 0 {
		cause += "; it is not text"
	} else {
		cause += "; its first line is: " + spec.Excerpt(firstLine)
	}
	next := "describe a text log with --log-format, name the columns or keys of CSV or JSON with --field time=…,url=…, or give --input-format"
	if !f.named {
		next += "; if it is no recording, leave it out with --exclude"
	}
	return "", &source.Problem{Line: 1, Cause: cause, Next: next}
}

func mentionsAPI(text io.Reader, spec *event.Spec) (bool, error) {
	const overlap = 512 // longer than any host or base path
	window := make([]byte, 64<<10)
	for kept := 0; ; {
		n, err := text.Read(window[kept:])
		n += kept
		if spec.Mentions(window[:n]) {
			return true, nil
		}
		if errors.Is(err, io.EOF) {
			return false, nil
		} else if err != nil {
			return false, err
		}
		kept = copy(window, window[max(0, n-overlap):n])
	}
}
