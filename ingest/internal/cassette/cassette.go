// Package cassette reads recordings.
package cassette

import "github.com/mopicheck/mopicheck/ingest/internal/source"

// Formats lists what this package reads.
var Formats []source.Format
