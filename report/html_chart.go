package report

import (
	"math"
	"time"

	"github.com/mopicheck/mopicheck/analyzer"
)

const (
	htmlMostBars   = 120
	htmlLeastSlots = 12 // so that one bar does not fill the chart
	htmlMostTicks  = 8
)

// htmlChart is the calls over time, as stacked bars.
type htmlChart struct {
	Step     string
	Total    analyzer.Bucket
	Bars     []htmlBar // the steps that have calls
	Worst    *htmlBar  // the first with the most 429s
	BarWidth htmlPercent
	Levels   []htmlTick
	Times    []htmlTick
}

type htmlBar struct {
	analyzer.Bucket
	Start string
	X     htmlPercent
	Parts []htmlPart
}

type htmlPart struct {
	Kind      string
	Y, Height htmlPercent
}

type htmlTick struct {
	At    htmlPercent
	Label string
}

// newHTMLChart returns nil where there is no call to draw.
func newHTMLChart(over *analyzer.OverTime) *htmlChart {
	buckets := over.Buckets[:min(len(over.Buckets), htmlMostBars)]
	highest := 0.0
	for _, b := range buckets {
		highest = max(highest, float64(b.Allowed)+float64(b.NotModified)+float64(b.Throttled))
	}
	if highest == 0 {
		return nil
	}
	start, step := over.Start.Unix(), min(max(over.StepSeconds, 1), 1<<40)
	slots := max(len(buckets), htmlLeastSlots)
	slot := htmlPercentOf(1, float64(slots))
	chart := &htmlChart{Step: htmlStep(step), BarWidth: slot * 0.8, Times: htmlTimeTicks(start, step*int64(slots))}
	var top float64
	chart.Levels, top = htmlLevels(highest)
	for i, b := range buckets {
		if b == (analyzer.Bucket{}) {
			continue
		}
		bar := htmlBar{b, time.Unix(start+int64(i)*step, 0).UTC().Format(time.DateTime), slot * (htmlPercent(i) + 0.1), htmlStack(b, top)}
		chart.Bars = append(chart.Bars, bar)
		chart.Total.Allowed += b.Allowed
		chart.Total.NotModified += b.NotModified
		chart.Total.Throttled += b.Throttled
		if b.Throttled > 0 && (chart.Worst == nil || b.Throttled > chart.Worst.Throttled) {
			chart.Worst = &bar
		}
	}
	return chart
}

// htmlStack puts the 429s on the axis, where they compare best, and keeps one among millions visible.
func htmlStack(b analyzer.Bucket, top float64) []htmlPart {
	var parts []htmlPart
	y := htmlPercent(100)
	add := func(kind string, calls int64, least htmlPercent) {
		if calls > 0 {
			height := max(htmlPercentOf(float64(calls), top), least)
			y -= height
			parts = append(parts, htmlPart{kind, y, height})
		}
	}
	add("throttled", b.Throttled, 1.2)
	add("unchanged", b.NotModified, 0.3)
	add("allowed", b.Allowed, 0.3)
	return parts
}

// htmlLevels returns round grid lines from 0 up to top, the first that reaches highest.
func htmlLevels(highest float64) (levels []htmlTick, top float64) {
	step := 1.0
	for i := 0; step*5 < highest; i++ {
		step *= []float64{2, 2.5, 2}[i%3]
	}
	top = math.Ceil(highest/step) * step
	for level := 0.0; level <= top; level += step {
		levels = append(levels, htmlTick{100 - htmlPercentOf(level, top), number(int64(min(level, 1<<62)))})
	}
	return levels, top
}

const htmlDay = 24 * 3600

var htmlTickSteps = []int64{1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 2 * 3600, 3 * 3600, 6 * 3600, 12 * 3600, htmlDay, 2 * htmlDay, 7 * htmlDay}

// htmlTimeTicks marks round times on an axis. Both arguments are in seconds.
func htmlTimeTicks(start, length int64) []htmlTick {
	var step int64
	for i := 0; step*htmlMostTicks <= length; i++ {
		if step *= 2; i < len(htmlTickSteps) {
			step = htmlTickSteps[i]
		}
	}
	var ticks []htmlTick
	for offset := (step - start%step) % step; offset <= length; offset += step {
		layout := "15:04"
		switch at := start + offset; {
		case length > 300*htmlDay:
			layout = "Jan 2006"
		case at%htmlDay == 0 && step >= 3600:
			layout = "Jan 2"
		case step < 60:
			layout = time.TimeOnly
		}
		ticks = append(ticks, htmlTick{htmlPercentOf(float64(offset), float64(length)), time.Unix(start+offset, 0).UTC().Format(layout)})
	}
	return ticks
}

// htmlStep returns "5 seconds", "1 minute" or "3 hours".
func htmlStep(step int64) string {
	switch {
	case step%htmlDay == 0:
		return counted(step/htmlDay, "day")
	case step%3600 == 0:
		return counted(step/3600, "hour")
	case step%60 == 0:
		return counted(step/60, "minute")
	default:
		return counted(step, "second")
	}
}
