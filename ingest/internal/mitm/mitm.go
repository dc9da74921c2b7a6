// Package mitm reads recordings.
package mitm

import "github.com/mopicheck/mopicheck/ingest/internal/source"

// Formats lists what this package reads.
var Formats []source.Format
