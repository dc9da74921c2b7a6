// Package document holds what the readers of HAR files, flow files and cassettes share,
// and the little that the readers of logs have in common with them.
package document

import (
	"errors"

	"github.com/mopicheck/mopicheck/ingest/internal/jsonscan"
	"github.com/mopicheck/mopicheck/ingest/internal/source"
)

// Skipper counts the entries of a document that are of no use. It shows only
// their URL, since a secret in a list of headers cannot be told from its look.
type Skipper struct {
	In     *source.Input
	gapped bool
}

// Skip counts an entry, whose URL may be empty.
func (s *Skipper) Skip(line int64, cause string, url, entry []byte) {
	s.In.Skip(line, cause, url)
	if !s.gapped && !s.In.Spec.Mentions(url) && s.In.Spec.Mentions(entry) {
		s.gapped = true
		s.In.Gap(source.Problem{Line: line, Cause: "a skipped entry mentions the API: " + cause, Next: "mend it, or record it again"})
	}
}

// CutOff is the problem of a file that ends early.
func CutOff(line int64) *source.Problem {
	return &source.Problem{Line: line, Cause: "the file is cut off; the entries before this place were read", Next: "copy or record it again"}
}

// JSONProblem explains why a stream stopped, or returns nil if it did not.
func JSONProblem(stream *jsonscan.Stream) error {
	switch err := stream.Err(); {
	case errors.Is(err, jsonscan.ErrCutOff):
		return CutOff(stream.Line())
	case errors.Is(err, jsonscan.ErrSyntax), errors.Is(err, jsonscan.ErrDepth):
		return &source.Problem{Line: stream.Line(), Cause: err.Error() + "; the entries before this place were read", Next: "mend it there, or record it again"}
	case errors.Is(err, jsonscan.ErrSize):
		return &source.Problem{Line: stream.Line(), Cause: err.Error(), Next: "record it again without bodies"}
	default:
		return err
	}
}

// NoZone is the warning for times that name no zone.
func NoZone(options *source.Options) string {
	return "its times name no zone and were read as " + options.Location.String() + "; give another with --timezone"
}
