package analyzer

import (
	"time"

	"github.com/mopicheck/mopicheck/ingest/event"
)

// OverTime counts outcomes in at most 120 equal steps.
type OverTime struct {
	Start       time.Time `json:"start,omitzero"`
	StepSeconds int64     `json:"step_seconds"`
	Buckets     []Bucket  `json:"buckets"`

	start, step int64 // in microseconds
}

// Bucket is the GETs of one step.
type Bucket struct {
	Allowed     int64 `json:"allowed"`
	NotModified int64 `json:"not_modified"`
	Throttled   int64 `json:"throttled"`
}

const maxBuckets = 120

// steps each divide the next, and buckets start at their multiples, so the
// buckets of two shards always nest. Past the last, a step doubles.
var steps = []int64{1, 5, 10, 30, 60, 300, 600, 1800, 3600, 3 * 3600, 6 * 3600, 12 * 3600, 24 * 3600}

func newOverTime(store *event.Store) OverTime {
	if store.Len() == 0 {
		return OverTime{}
	}
	return overPeriod(store.Period())
}

func overPeriod(first, last int64) OverTime {
	var step, start int64
	for i := 0; step == 0 || (last-start)/step >= maxBuckets; i++ {
		if step *= 2; i < len(steps) {
			step = steps[i] * 1e6
		}
		start = first - (first%step+step)%step
	}
	return OverTime{time.UnixMicro(start).UTC(), step / 1e6, make([]Bucket, (last-start)/step+1), start, step}
}

func (o *OverTime) at(time int64) *Bucket { return &o.Buckets[(time-o.start)/o.step] }

// add counts in other's buckets, as far as they lie in o's period.
func (o *OverTime) add(other *OverTime) {
	for i, from := range other.Buckets {
		start := other.Start.UnixMicro() + int64(i)*other.StepSeconds*1e6
		if len(o.Buckets) > 0 && start >= o.start && (start-o.start)/o.step < int64(len(o.Buckets)) {
			to := o.at(start)
			to.Allowed += from.Allowed
			to.NotModified += from.NotModified
			to.Throttled += from.Throttled
		}
	}
}
