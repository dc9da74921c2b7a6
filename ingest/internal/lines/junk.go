package lines

import (
	"bytes"

	"github.com/mopicheck/mopicheck/ingest/internal/source"
)

// findJunk looks for what a crash or a bad disk leaves in place of lines: a
// stretch of zeros or of random bytes. It would hide the calls that stood there
// even from a search for the API's name.
func findJunk(chunk Chunk) *source.Problem {
	const around, mostControls = 128, 8
	text := chunk.Rest
	if chunk.Line == 0 { // a file rotated by truncation starts with NULs
		text = bytes.TrimLeft(text, "\x00")
	}
	for at := 0; ; at++ {
		next := bytes.IndexByte(text[at:], 0)
		if next < 0 {
			return nil
		}
		at += next
		controls := 0
		for _, c := range text[max(at-around, 0):min(at+around, len(text))] {
			if c < ' ' && c != '\t' && c != '\n' && c != '\r' && c != '\x1b' {
				controls++
			}
		}
		if controls > mostControls {
			return &source.Problem{
				Line:  chunk.Line + 1 + int64(bytes.Count(text[:at], []byte{'\n'})),
				Cause: "the file is damaged: it has binary data in place of text",
				Next:  "copy it again, or remove those bytes if no call is missing there",
			}
		}
	}
}
