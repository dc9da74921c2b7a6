package report

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"html/template"
	"io"
	"strings"
	"sync"

	"github.com/dustin/go-humanize"

	"github.com/mopicheck/mopicheck/analyzer"
)

var (
	//go:embed html/*.html
	htmlFiles embed.FS
	//go:embed html/report.css
	htmlStyle string
	//go:embed html/report.js
	htmlScript string
)

// htmlLimit ends a list at so many rows or bytes, whichever comes first.
type htmlLimit struct{ rows, bytes int }

// Whatever a result holds, these keep the page under 10 MB.
var (
	htmlSequenceLimit = htmlLimit{1000, 4_500_000}
	htmlCauseLimit    = htmlLimit{30, 200_000}
	htmlLeadLimit     = htmlLimit{5, 100_000}   // gaps in the verdict
	htmlLongLimit     = htmlLimit{200, 400_000} // gaps, other findings, waivers, inputs and warnings
	htmlShortLimit    = htmlLimit{20, 50_000}   // what the policy sets the length of, such as tiers
)

const (
	htmlDownloadBytes = 1_400_000 // before base64
	htmlTextBytes     = 400       // of one recorded value
	htmlProseBytes    = 2000      // of a sentence or a command that may quote some
)

// Every string of a result reaches a template through one of the first four functions.
var htmlTemplates = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(template.FuncMap{
		"text":     func(s string) string { return htmlClip(s, htmlTextBytes) },
		"prose":    func(s string) string { return htmlClip(s, htmlProseBytes) },
		"advice":   htmlAdvice,
		"route":    htmlRoute,
		"size":     func(n int64) string { return humanize.Bytes(uint64(max(n, 0))) },
		"whole":    func(n int) int64 { return int64(n) },
		"span":     func(s int) string { return seconds(float64(s)) },
		"number":   number,
		"counted":  counted,
		"seconds":  seconds,
		"sentence": sentence,
		"period":   period,
		"limit":    limitText,
		"whose":    func(e analyzer.Example) string { return whose(&e) },
		"join":     strings.Join,
		"share":    htmlShare,
		"meter":    htmlMeter,
	}).ParseFS(htmlFiles, "html/*.html"))
})

// htmlPage is what the templates show: the result, and its lists as far as they fit.
type htmlPage struct {
	*analyzer.Result
	Security string
	Style    template.CSS
	Script   template.JS

	Lead      htmlLead
	Chart     *htmlChart
	Causes    htmlCauses
	Sequences htmlSequences
	Compared  htmlComparison
	Rest      htmlRest

	err error
}

func writeHTML(w io.Writer, r *analyzer.Result, _ Options) error {
	p := &htmlPage{Result: r, Style: template.CSS(htmlStyle), Script: template.JS(htmlScript)}
	p.Security = "default-src 'none'; style-src " + htmlHash(htmlStyle) + "; script-src " + htmlHash(htmlScript) +
		"; img-src data:; base-uri 'none'; form-action 'none'"
	gaps, throttled, others := parted(r.Findings)
	p.Lead = p.lead(gaps)
	p.Chart = newHTMLChart(&r.OverTime)
	p.Sequences = p.sequences(throttled)
	p.Causes = p.causes()
	p.Compared = p.comparison()
	p.Rest = p.rest(gaps, others)
	if p.err != nil {
		return p.err
	}
	return htmlTemplates().ExecuteTemplate(w, "page.html", p)
}

func htmlHash(content string) string {
	sum := sha256.Sum256([]byte(content))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}

// htmlList is the rows of a list that fit, and how many did not.
type htmlList struct {
	Rows        template.HTML
	Shown, Left int64
}

// All is the length of the whole list.
func (l htmlList) All() int64 { return l.Shown + l.Left }

// htmlRows renders each item with the named template, up to the limit.
func htmlRows[T any](p *htmlPage, name string, limit htmlLimit, items []T) htmlList {
	var out bytes.Buffer
	shown := 0
	for ; shown < min(len(items), limit.rows); shown++ {
		before := out.Len()
		p.err = cmp.Or(p.err, htmlTemplates().ExecuteTemplate(&out, name, &items[shown]))
		if out.Len() > limit.bytes {
			out.Truncate(before)
			break
		}
	}
	return htmlList{template.HTML(out.String()), int64(shown), int64(len(items) - shown)}
}
