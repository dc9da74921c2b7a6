// Package timestamp reads the times that recorders and spreadsheets write,
// without allocating.
package timestamp

import (
	"bytes"
	"time"
)

// Stamp is a recorded time.
type Stamp struct {
	Micros     int64         // since the Unix epoch
	Resolution time.Duration // the value of its last digit
	Zoned      bool          // false where the text names no zone, so that the caller's was used
}

// Order tells how to read a date of numbers that does not start with its year.
type Order uint8

// With NoOrder, such a date is read only where it can mean one day.
const (
	NoOrder Order = iota
	DayFirst
	MonthFirst
)

// Parse reads a date with a time of day: ISO 8601, common log format, an HTTP
// date, a spreadsheet's spelling, or seconds, milliseconds, microseconds or
// nanoseconds since the epoch. A time that names no zone is taken to be in loc.
func Parse(text []byte, loc *time.Location) (Stamp, bool) {
	return ParseOrdered(text, loc, NoOrder)
}

// ParseOrdered is Parse for a file whose order of day and month is known.
func ParseOrdered(text []byte, loc *time.Location, order Order) (Stamp, bool) {
	text = bytes.TrimSpace(text)
	if n := len(text); n > 2 && text[0] == '[' && text[n-1] == ']' { // as cut from a text log
		text = text[1 : n-1]
	}
	// 202604131200 is a date far sooner than a millisecond of 1976.
	if stamp, ok := parseEpoch(text); ok && (len(text) != 12 || string(text[:2]) != "20" || stamp.Resolution != time.Millisecond) {
		return stamp, true
	}
	c := cursor{text: text}
	day, ok := c.date(order)
	if !ok {
		return Stamp{}, false
	}
	wall, ok := c.clock()
	if !ok {
		return Stamp{}, false
	}
	offset, zoned := c.zone()
	if day.year == yearFollows {
		c.skipSpaces()
		year, digits := c.number(4)
		if digits != 4 {
			return Stamp{}, false
		}
		day.year = year
	}
	if !day.valid() {
		return Stamp{}, false
	}
	seconds := day.sinceEpoch()*secondsPerDay + wall.seconds - offset
	if !zoned {
		var abbreviation string
		seconds, abbreviation = inLocation(seconds, loc)
		zoned = c.word(abbreviation)
	}
	if !c.done() {
		return Stamp{}, false
	}
	return Stamp{Micros: seconds*1e6 + wall.micros, Resolution: wall.resolution, Zoned: zoned}, true
}

// NeedsOrder reports whether text starts with a day and a month as numbers, in either order.
func NeedsOrder(text []byte) bool {
	c := cursor{text: bytes.TrimSpace(text)}
	if numberOf(c.letters(), weekdays) > 0 {
		c.separator()
	}
	_, digits := c.number(2)
	return digits > 0 && c.separator() && isDigit(c.peek())
}

// IsDate reports whether text is a date with no time of day.
func IsDate(text []byte) bool {
	c := cursor{text: bytes.TrimSpace(text)}
	_, ok := c.date(DayFirst)
	return ok && c.done()
}

const secondsPerDay = 24 * 60 * 60

// inLocation turns a wall clock's seconds into the epoch's, and names the zone then in force.
func inLocation(wall int64, loc *time.Location) (seconds int64, abbreviation string) {
	if loc == time.UTC {
		return wall, "UTC"
	}
	local := time.Date(1970, time.January, 1+int(wall/secondsPerDay), 0, 0, int(wall%secondsPerDay), 0, loc)
	abbreviation, _ = local.Zone()
	return local.Unix(), abbreviation
}
