package report_test

import (
	"bytes"
	"context"
	"encoding/csv"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/emulation"
	cdplog "github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/google/go-cmp/cmp"

	"github.com/mopicheck/mopicheck/analyzer"
	"github.com/mopicheck/mopicheck/internal/testenv"
)

const htmlMarkup = `"></code></script><img src=x onerror=console.error(1)>`

// htmlTab is a report that is open in a browser.
type htmlTab struct {
	t   *testing.T
	ctx context.Context
}

// htmlOpen shows a result in the browser's tab. Any console message or further request fails the test.
func htmlOpen(ctx context.Context, t *testing.T, result *analyzer.Result, scripts bool) htmlTab {
	t.Helper()
	page := htmlRender(t, result)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, page) }))
	var (
		mutex  sync.Mutex
		events []string
	)
	ctx, stopListening := context.WithCancel(ctx)
	htmlMust(t, chromedp.Listen(ctx, func(event any) {
		mutex.Lock()
		defer mutex.Unlock()
		switch e := event.(type) {
		case *network.EventRequestWillBeSent:
			if !strings.HasPrefix(e.Request.URL, "data:") {
				events = append(events, "request "+e.Request.URL)
			}
		case *cdplog.EventEntryAdded:
			events = append(events, "log "+e.Entry.Text)
		case *runtime.EventConsoleAPICalled:
			events = append(events, "console "+string(e.Type))
		case *runtime.EventExceptionThrown:
			events = append(events, "exception "+e.ExceptionDetails.Text)
		}
	}))
	t.Cleanup(func() {
		stopListening()
		server.Close()
		mutex.Lock()
		defer mutex.Unlock()
		if diff := cmp.Diff([]string{"request " + server.URL + "/"}, events); diff != "" {
			t.Errorf("what the page did (-want +got):\n%s", diff)
		}
	})
	_, err := chromedp.Call(ctx, emulation.SetScriptExecutionDisabled, emulation.SetScriptExecutionDisabledParams{Value: !scripts})
	htmlMust(t, err)
	tab := htmlTab{t, ctx}
	tab.do(chromedp.EmulateViewport(1280, 900), chromedp.Navigate(server.URL))
	return tab
}

func (tab htmlTab) do(steps ...chromedp.Action[chromedp.Void]) {
	tab.t.Helper()
	htmlMust(tab.t, chromedp.Do(tab.ctx, steps...))
}

// press uses a control by keyboard.
func (tab htmlTab) press(selector, keys string) {
	tab.t.Helper()
	tab.do(chromedp.Focus(chromedp.CSS(selector)), chromedp.KeyEvent(keys))
}

func (tab htmlTab) want(expression, want string) {
	tab.t.Helper()
	got, err := chromedp.Run(tab.ctx, chromedp.Evaluate[string]("String("+expression+")"))
	htmlMust(tab.t, err)
	if got != want {
		tab.t.Errorf("%s\n got %s\nwant %s", expression, got, want)
	}
}

// htmlVisible is the script for the texts of the visible elements that match a selector.
func htmlVisible(selector string) string {
	return fmt.Sprintf("[...document.querySelectorAll(%q)].filter(e => e.checkVisibility()).map(e => e.textContent)", selector)
}

func TestHTMLInABrowser(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	defer cancel()
	// By itself, chromedp turns background networking off, and the sandbox only for root.
	ctx, closeBrowser := chromedp.NewContext(ctx, chromedp.WithAllocatorOptions(chromedp.ExecPath(testenv.Program(t, "chromium")),
		chromedp.DisableGPU, chromedp.Flag("disable-component-update", true), chromedp.Flag("disable-quic", true)))
	defer closeBrowser()
	htmlMust(t, chromedp.Do(ctx))

	small := htmlAnalyze(t, analyzer.Options{},
		htmlLoop{"/agreements/A", "email:carol@example.com", htmlEvery(7, 30)},
		htmlLoop{"/libraryDocuments/B", "email:alice@example.com", htmlEvery(11, 12)},
		htmlLoop{"/agreements/C", "", htmlEvery(2, 5)})
	targets := htmlVisible(".target")

	t.Run("sort", func(t *testing.T) {
		tab := htmlOpen(ctx, t, small, true)
		tab.want(targets, "/agreements/A,/libraryDocuments/B,/agreements/C")
		tab.press("[data-sort=throttled] button", kb.Enter)
		tab.want(targets, "/agreements/C,/libraryDocuments/B,/agreements/A")
		tab.press("[data-sort=interval] button", kb.Enter)
		tab.want(targets, "/agreements/C,/agreements/A,/libraryDocuments/B")
		tab.press("[data-sort=user] button", kb.Enter)
		tab.want(targets, "/libraryDocuments/B,/agreements/A,/agreements/C")
		tab.want(`document.activeElement.ariaLabel`, "Sort by User, now ascending")
	})

	t.Run("filter", func(t *testing.T) {
		tab := htmlOpen(ctx, t, small, true)
		tab.do(chromedp.SetValue(chromedp.CSS("#route"), "/agreements/{agreementId}"))
		tab.want(targets, "/agreements/A,/agreements/C")
		tab.do(chromedp.SetValue(chromedp.CSS("#certainty"), "assumed"))
		tab.want(targets, "/agreements/C")
		tab.press("#fix a[href='#sequence-2']", kb.Enter)
		tab.want(htmlVisible(".sequence[open] .target"), "/agreements/A,/libraryDocuments/B")
		tab.press("#search", "CAROL v6")
		tab.want(targets, "/agreements/A")
		tab.want(htmlVisible("#status"), "Matches: 1 of the 3 listed.")
	})

	t.Run("recorded text stays text", func(t *testing.T) {
		result := htmlAnalyze(t, analyzer.Options{}, htmlLoop{"/agreements/A", "", htmlEvery(1, 4)})
		f := &result.Findings[0]
		f.Query, f.Route, f.User = htmlMarkup, "/"+htmlMarkup, "=1+1"
		tab := htmlOpen(ctx, t, result, true)
		tab.want(htmlVisible(".sequence dd:first-of-type"), f.URL()+"\n")
		tab.want(`document.getElementById("route").options[1].text`, f.Route)
		tab.want(`[document.images.length, document.scripts.length]`, "0,1")

		folder := t.TempDir()
		_, err := chromedp.CallBrowser(tab.ctx, browser.SetDownloadBehavior, browser.SetDownloadBehaviorParams{
			Behavior: browser.SetDownloadBehaviorBehaviorAllow, DownloadPath: folder, EventsEnabled: new(true)})
		htmlMust(t, err)
		downloads := chromedp.BrowserEvents(tab.ctx, browser.DownloadProgress)
		tab.press("#download", kb.Enter)
		for progress, err := range downloads {
			if htmlMust(t, err); progress.State != browser.DownloadProgressStateInProgress {
				break
			}
		}
		saved, err := os.ReadFile(filepath.Join(folder, "sequences.csv"))
		htmlMust(t, err)
		rows, err := csv.NewReader(bytes.NewReader(saved)).ReadAll()
		htmlMust(t, err)
		if diff := cmp.Diff([]string{"\uFEFFrule", "'=1+1", f.URL()}, []string{rows[0][0], rows[1][2], rows[1][5]}); diff != "" {
			t.Errorf("cells of the download (-want +got):\n%s", diff)
		}
	})

	t.Run("without scripts", func(t *testing.T) {
		tab := htmlOpen(ctx, t, htmlMany(t, 30), false)
		tab.want(htmlVisible(".tools > *, #columns button"), "Download CSV (30 sequences)")
		tab.want(targets+".length", "25")
		tab.press("#unfold", " ")
		tab.want(targets+".length", "30")
		tab.press("#sequence-30 summary", kb.Enter)
		tab.want(htmlVisible("#sequence-30 use")+".length", "4")
	})

	t.Run("phone, dark and print", func(t *testing.T) {
		result := htmlSmall(t)
		result.Findings[0].Location.Path = strings.Repeat("long", 30)
		tab := htmlOpen(ctx, t, result, true)
		tab.do(chromedp.EmulateViewport(360, 800))
		tab.want(`document.querySelectorAll("details").forEach(d => d.open = true) ?? document.documentElement.scrollWidth <= 360`, "true")
		for media, want := range map[string]string{"screen": "rgb(26, 32, 41)", "print": "rgb(255, 255, 255)"} {
			_, err := chromedp.Call(tab.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
				Media: media, Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: "dark"}}})
			htmlMust(t, err)
			tab.want(`getComputedStyle(document.getElementById("verdict")).backgroundColor`, want)
		}
	})
}
