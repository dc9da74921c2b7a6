package report

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/olekukonko/tablewriter"
	"github.com/olekukonko/tablewriter/pkg/twwidth"
	"github.com/olekukonko/tablewriter/renderer"
	"github.com/olekukonko/tablewriter/tw"

	"github.com/mopicheck/mopicheck/analyzer"
)

// terminal lays text out for a width. All text goes through Printable here.
type terminal struct {
	w     io.Writer
	width int
	color bool
	top   int
	err   error
}

const (
	bold   = "1"
	red    = "1;31"
	green  = "1;32"
	yellow = "1;33"
)

var verdictColors = map[analyzer.Verdict]string{analyzer.Pass: green, analyzer.Fail: red, analyzer.NotProven: yellow}

func newTerminal(w io.Writer, options Options) *terminal {
	return &terminal{w: w, width: min(max(cmp.Or(options.Width, 100), 40), 160), color: options.Color, top: cmp.Or(options.Top, 20)}
}

func (t *terminal) paint(color, text string) string {
	if !t.color {
		return text
	}
	return "\x1b[" + color + "m" + text + "\x1b[0m"
}

func (t *terminal) heading(text string) { fmt.Fprintf(t.w, "\n%s\n", t.paint(bold, text)) }

// verdict prints a sentence that opens with the verdict.
func (t *terminal) verdict(verdict analyzer.Verdict, sentence string) {
	word := verdictWord(verdict)
	lines := t.wrap(word+": "+sentence, 0, 0)
	lines[0] = t.paint(verdictColors[verdict], Printable(word)) + strings.TrimPrefix(lines[0], Printable(word))
	fmt.Fprintln(t.w, strings.Join(lines, "\n"))
}

// text prints a paragraph.
func (t *terminal) text(indent int, text string) {
	if text != "" {
		fmt.Fprintln(t.w, strings.Join(t.wrap(text, indent, indent), "\n"))
	}
}

// item prints one of a list, with its further lines indented.
func (t *terminal) item(text string) { fmt.Fprintln(t.w, strings.Join(t.wrap(text, 2, 4), "\n")) }

func (t *terminal) wrap(text string, first, rest int) []string {
	var lines []string
	line, empty := strings.Repeat(" ", first), true
	flush := func() {
		lines = append(lines, inert(line))
		line, empty = strings.Repeat(" ", rest), true
	}
	for word := range strings.FieldsSeq(Printable(text)) {
		if !empty && twwidth.Width(line)+1+twwidth.Width(word) > t.width {
			flush()
		} else if !empty {
			line += " "
		}
		for twwidth.Width(line)+twwidth.Width(word) > t.width {
			head := fitStart(word, t.width-twwidth.Width(line))
			line, word = line+head, word[len(head):]
			flush()
		}
		line, empty = line+word, false
	}
	flush()
	return lines
}

// inert keeps recorded text from being a command to the CI runner that shows the report.
func inert(line string) string {
	if text := strings.TrimLeft(line, " "); strings.HasPrefix(text, "::") {
		line = line[:max(0, len(line)-len(text)-1)] + "'" + text
	}
	return strings.NewReplacer("##[", "#.[", "##vso[", "#.vso[").Replace(line)
}

func fitStart(text string, width int) string {
	for at, r := range text {
		if width -= twwidth.Width(string(r)); width < 0 {
			return text[:at]
		}
	}
	return text
}

// shorten cuts the middle out of text, since ids and file names differ at their ends.
func shorten(text string, width int) string {
	if twwidth.Width(text) <= width {
		return text
	}
	runes := []rune(text)
	head := fitStart(text, (width-1)/2)
	tail, room := len(runes), width-1-twwidth.Width(head)
	for tail > 0 && twwidth.Width(string(runes[tail-1:])) <= room {
		tail--
	}
	return head + "…" + string(runes[tail:])
}

// column is one of a table.
type column struct {
	title   string
	numeric bool
	least   int // the width that its cells may be cut to; 0 if they may not
	// spare columns go, from the right, where the others do not fit even when cut.
	spare bool
}

const (
	tableIndent = 2
	columnGap   = 2
)

// fit returns each column's width; 0 for one that has to go.
func (t *terminal) fit(columns []column, rows [][]string) []int {
	widths, least := make([]int, len(columns)), make([]int, len(columns))
	for i, c := range columns {
		widths[i] = len(c.title)
		for _, row := range rows {
			widths[i] = max(widths[i], twwidth.Width(row[i]))
		}
		least[i] = min(widths[i], cmp.Or(c.least, widths[i]))
	}
	total := func(widths []int) int {
		sum := tableIndent - columnGap
		for _, width := range widths {
			if width > 0 {
				sum += width + columnGap
			}
		}
		return sum
	}
	for i := len(columns) - 1; i >= 0 && total(least) > t.width; i-- {
		if columns[i].spare {
			widths[i], least[i] = 0, 0
		}
	}
	for i := range widths {
		widths[i] = min(widths[i], t.width)
	}
	for total(widths) > t.width {
		roomiest := 0
		for i := range widths {
			if widths[i]-least[i] > widths[roomiest]-least[roomiest] {
				roomiest = i
			}
		}
		if widths[roomiest] <= least[roomiest] {
			break
		}
		widths[roomiest]--
	}
	return widths
}

func (t *terminal) table(columns []column, rows [][]string) {
	for _, row := range rows {
		for i := range row {
			row[i] = Printable(row[i])
		}
	}
	widths := t.fit(columns, rows)
	var titles []string
	var aligns []tw.Align
	cells := make([][]string, len(rows))
	for i, c := range columns {
		if widths[i] == 0 {
			continue
		}
		titles, aligns = append(titles, shorten(c.title, widths[i])), append(aligns, tw.AlignLeft)
		if c.numeric {
			aligns[len(aligns)-1] = tw.AlignRight
		}
		for r, row := range rows {
			cells[r] = append(cells[r], shorten(row[i], widths[i]))
		}
	}
	var out strings.Builder
	alignment := tw.CellAlignment{PerColumn: aligns}
	table := tablewriter.NewTable(&out,
		tablewriter.WithRenderer(renderer.NewBlueprint(tw.Rendition{Borders: tw.BorderNone, Symbols: tw.NewSymbols(tw.StyleNone), Settings: tw.Settings{Separators: tw.SeparatorsNone, Lines: tw.LinesNone}})),
		tablewriter.WithHeaderAutoFormat(tw.Off), tablewriter.WithHeaderAlignmentConfig(alignment), tablewriter.WithRowAlignmentConfig(alignment),
		tablewriter.WithPadding(tw.Padding{Left: " ", Right: " ", Overwrite: true}))
	table.Header(titles)
	t.err = cmp.Or(t.err, table.Bulk(cells), table.Render())
	for line := range strings.Lines(out.String()) {
		if line = strings.TrimRight(line, " \n"); line != "" {
			fmt.Fprintln(t.w, inert(" "+line))
		}
	}
}

// topOf returns the rows of a list that the report has room for.
func topOf[T any](t *terminal, all []T) []T {
	if t.top < 0 {
		return all
	}
	return all[:min(len(all), t.top)]
}

// more says what topOf left out.
func (t *terminal) more(all int, noun string) {
	if t.top >= 0 && all > t.top {
		t.text(2, "… and "+counted(int64(all-t.top), "more "+noun)+"; see all with --all.")
	}
}
