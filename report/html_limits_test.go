package report_test

import (
	"bytes"
	"encoding/base64"
	"encoding/csv"
	"fmt"
	"math"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/net/html"

	"github.com/mopicheck/mopicheck/analyzer"
)

const htmlMostBytes = 10_000_000

// htmlCSVRows returns the rows of the page's CSV, without the header.
func htmlCSVRows(t *testing.T, root *html.Node) [][]string {
	t.Helper()
	_, encoded, _ := strings.Cut(htmlAttribute(htmlByID(t, root, "download"), "href"), ",")
	content, err := base64.StdEncoding.DecodeString(encoded)
	htmlMust(t, err)
	rows, err := csv.NewReader(bytes.NewReader(content)).ReadAll()
	htmlMust(t, err)
	return rows[1:]
}

// htmlMany returns a result of so many sequences, of which the last has a cause of its own.
func htmlMany(t *testing.T, sequences int) *analyzer.Result {
	t.Helper()
	result := htmlAnalyze(t, analyzer.Options{},
		htmlLoop{"/agreements/CBJCHBCAABAA" + strings.Repeat("x", 32), "", htmlEvery(7, 50)}, htmlLoop{"/libraryDocuments/rare", "", htmlEvery(1, 4)})
	common, rare := result.Findings[0], result.Findings[1]
	result.Findings = slices.Repeat([]analyzer.Finding{common}, sequences)
	for i := 1; i < sequences-1; i++ {
		result.Findings[i].ID = fmt.Sprint(i)
	}
	result.Findings[sequences-1] = rare
	return result
}

func TestHTMLOf100000SequencesSaysWhatItLeavesOut(t *testing.T) {
	page := htmlRender(t, htmlMany(t, 100_000))
	if len(page) >= htmlMostBytes {
		t.Errorf("the page has %d bytes", len(page))
	}
	root := htmlParse(t, page)
	listed := len(htmlFind(root, "class", "sequence"))
	// Here every sequence has a timeline, so the bytes run out before the rows do.
	if listed < 300 || listed >= 1000 {
		t.Fatalf("the page lists %d sequences, want 300 to 999", listed)
	}
	htmlWantText(t, root, "left-out", fmt.Sprintf("lists %d of the 100,000 sequences", listed), fmt.Sprintf("the other 99,%03d,", 1000-listed), "-o report.csv")
	htmlWantText(t, root, "download", fmt.Sprintf("only the %d listed", listed))
	if rows := len(htmlCSVRows(t, root)); rows != listed {
		t.Errorf("the CSV has %d rows, want the %d listed", rows, listed)
	}
}

func TestHTMLListsTheWorstOfEachCause(t *testing.T) {
	result := htmlMany(t, 1500)
	result.Findings[0].Polling.Timeline = nil
	root := htmlParse(t, htmlRender(t, result))
	htmlWantText(t, root, "left-out", "lists 1,000 of the 1,500 sequences", "the other 500, with 16,000 refused calls")
	htmlWantText(t, root, "sequence-1000", "/libraryDocuments/rare")
	if links := htmlFind(htmlByID(t, root, "fix"), "href", "#sequence-1000"); len(links) != 1 {
		t.Errorf("%d causes link to the rare sequence, want 1", len(links))
	}
}

func TestHTMLDownloadSaysWhenItHoldsLessThanTheList(t *testing.T) {
	result := htmlMany(t, 40)
	for i := range result.Findings {
		result.Findings[i].Query = strings.Repeat("q", 100_000)
	}
	root := htmlParse(t, htmlRender(t, result))
	htmlWantText(t, root, "download", fmt.Sprintf("only the first %d)", len(htmlCSVRows(t, root))))
	htmlByID(t, root, "sequence-40")
}

// htmlFiller sets every field of a value, so that fields added later are tested too.
type htmlFiller struct {
	text    string
	number  int64
	time    time.Time
	lengths []int // of lists, from the outermost in; the last goes for all that are deeper
}

func (f htmlFiller) fill(v reflect.Value) {
	switch {
	case !v.CanSet():
	case v.Type() == reflect.TypeFor[time.Time]():
		v.Set(reflect.ValueOf(f.time))
	case v.CanInt():
		v.SetInt(f.number)
	case v.CanFloat():
		v.SetFloat(float64(f.number))
	case v.Kind() == reflect.String:
		v.SetString(f.text)
	case v.Kind() == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		f.fill(v.Elem())
	case v.Kind() == reflect.Struct:
		for _, field := range v.Fields() {
			f.fill(field)
		}
	case v.Kind() == reflect.Map:
		v.Set(reflect.MakeMap(v.Type()))
		v.SetMapIndex(reflect.ValueOf(f.text).Convert(v.Type().Key()), reflect.Zero(v.Type().Elem()))
	case v.Kind() == reflect.Slice:
		item, length := reflect.New(v.Type().Elem()).Elem(), f.lengths[0]
		f.lengths = f.lengths[min(1, len(f.lengths)-1):]
		f.fill(item)
		for range length {
			v.Set(reflect.Append(v, item))
		}
	}
}

func (f htmlFiller) result() *analyzer.Result {
	var result analyzer.Result
	f.fill(reflect.ValueOf(&result).Elem())
	for i := range result.Findings {
		switch finding := &result.Findings[i]; i % 4 {
		case 0:
			finding.Polling.Timeline[0].Outcome = analyzer.Throttled
		case 1:
			finding.Rule = analyzer.IncompleteCoverage
		case 2:
			finding.Polling = nil
		}
		result.Waived[i].Route += fmt.Sprint(i)
	}
	return &result
}

func TestHTMLBoundsAndEscapesEveryField(t *testing.T) {
	// Quotes grow the most when they are escaped.
	markup := "<marquee>`<marquee>`/\u202e\x1b\xff" + strings.Repeat(`"`, 2500)
	for name, filler := range map[string]htmlFiller{
		"long lists":       {markup, 1, time.Unix(0, 0), []int{1200, 1}},
		"long inner lists": {markup, 1, time.Unix(0, 0), []int{24, 60}},
		"long texts":       {markup + strings.Repeat("long", 10_000), 1, time.Unix(0, 0), []int{4, 2}},
		"greatest numbers": {"x", math.MaxInt64, time.Date(9999, 12, 31, 0, 0, 0, 0, time.UTC), []int{200, 2}},
		"least numbers":    {"x", math.MinInt64, time.Time{}, []int{4}},
		"negative numbers": {"x", -1, time.Unix(-1, 0), []int{4}},
		"nothing":          {"", 0, time.Time{}, []int{4}},
	} {
		t.Run(name, func(t *testing.T) {
			page := htmlRender(t, filler.result())
			if len(page) >= htmlMostBytes {
				t.Errorf("the page has %d bytes", len(page))
			}
			for _, unwanted := range []string{"<marquee", "\u202e", "\x1b", "\xff", "NaN%", "Inf%", "ZgotmplZ", strings.Repeat("long", 600)} {
				if at := strings.Index(page, unwanted); at >= 0 {
					t.Errorf("the page holds %.20q after %q", unwanted, page[max(0, at-80):at])
				}
			}
		})
	}
}

func TestHTMLCountsWhatEachListLeavesOut(t *testing.T) {
	root := htmlParse(t, htmlRender(t, htmlFiller{"x", 1, time.Unix(0, 0), []int{1000, 1}}.result()))
	htmlWantText(t, root, "verdict", "250 gaps", "See 245 more", "leaves out 980 more")
	htmlWantText(t, root, "fix", "leaves out 970 smaller causes, with 970 refused calls")
	htmlWantText(t, root, "compare", "leaves out 980 more")
	htmlWantText(t, root, "findings", "leaves out 50 more", "leaves out 800 more")
	htmlWantText(t, root, "method", "leaves out 50 more", "leaves out 800 more", "leaves out 980 more")
}

func FuzzHTMLOfASavedResult(f *testing.F) {
	saved, err := os.ReadFile("testdata/html-small.json")
	htmlMust(f, err)
	f.Add(saved)
	f.Add([]byte(`{"schema_version":1,"verdict":"fail","policy":{"name":"p"},"gate":{"fail_on":"error"},"causes":[{}],"waived":[{}],
		"over_time":{"step_seconds":5,"buckets":[{"throttled":1}]},"findings":[{},{"polling":{"window_seconds":60,"timeline":[{},{"outcome":"429","retry_after":3}]}}]}`))
	f.Fuzz(func(t *testing.T, saved []byte) {
		result, err := analyzer.ReadResult(bytes.NewReader(saved))
		if err != nil {
			return
		}
		if page := htmlRender(t, result); strings.Count(page, "<script") != 1 || !strings.HasSuffix(page, "</html>\n") {
			t.Errorf("the page is cut off or has a second script:\n%s", page)
		}
	})
}
