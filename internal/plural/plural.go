// Package plural counts things in messages.
package plural

import "github.com/dustin/go-humanize"

// Of returns "1 call" or "1,200 calls".
func Of[N ~int | ~int64](n N, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return humanize.Comma(int64(n)) + " " + noun + "s"
}
