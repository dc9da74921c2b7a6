// Package eventfile reads recordings.
package eventfile

import "github.com/mopicheck/mopicheck/ingest/internal/source"

// Formats lists what this package reads.
var Formats []source.Format
