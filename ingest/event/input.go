package event

import "time"

// Input is the account of reading one file.
type Input struct {
	Path   string `json:"path"`
	Format string `json:"format"`
	// Ignored gives the reason why a file in a folder was taken for no recording.
	Ignored string `json:"ignored,omitzero"`
	Bytes   int64  `json:"bytes"`
	SHA256  string `json:"sha256,omitzero"`

	Requests      int64 `json:"requests"`
	Gets          int64 `json:"gets"`
	InScope       int64 `json:"in_scope"`
	NotSent       int64 `json:"not_sent,omitzero"`
	OutsidePeriod int64 `json:"outside_period,omitzero"`
	Skipped       int64 `json:"skipped"`

	First time.Time `json:"first,omitzero"`
	Last  time.Time `json:"last,omitzero"`

	Warnings []string `json:"warnings"`
	// Gaps become findings, so a report does not repeat them here.
	Gaps []Gap `json:"-"`
}

// Gap is evidence that could not be read.
type Gap struct {
	Line  int64  // 0 for the whole file
	Cause string // what is wrong
	Next  string // what the user can do about it
}
