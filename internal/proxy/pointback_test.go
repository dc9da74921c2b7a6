package proxy

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/mopicheck/mopicheck/ingest/event"
)

func gzipped(text string) string {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	must(io.WriteString(w, text))
	_ = w.Close()
	return out.String()
}

func TestDiscoveryPointsBack(t *testing.T) {
	for name, c := range map[string]struct{ mount, body, encoding, want, warning string }{
		"plain":        {body: `{ "webAccessPoint": "UP/", "apiAccessPoint" : "UP/" }`, want: `{ "webAccessPoint": "UP/", "apiAccessPoint" : "PROXY/" }`},
		"no slash":     {body: "\uFEFF" + `{"apiAccessPoint":"UP"}`, want: `{"apiAccessPoint":"PROXY"}`},
		"gzip":         {body: `{"apiAccessPoint":"UP/"}`, encoding: "gzip", want: `{"apiAccessPoint":"PROXY/"}`},
		"mounted":      {mount: "/sign", body: `{"apiAccessPoint":"UP/sign/"}`, want: `{"apiAccessPoint":"PROXY/"}`},
		"another host": {body: `{"apiAccessPoint":"https:\/\/u:pw@shard.test:443\/"}`, want: `{"apiAccessPoint":"PROXY/"}`, warning: "names https://shard.test:443 as the access point"},
		"no field":     {body: `{}`, want: `{}`, warning: "has no apiAccessPoint"},
		"no URL":       {body: `{"apiAccessPoint":7}`, warning: "holds a URL"},
		"another case": {body: `{"ApiAccessPoint":"UP/"}`, warning: "holds a URL"},
		"brotli":       {body: `x`, encoding: "br", warning: "neither plain nor gzip"},
		"too large":    {body: strings.Repeat(" ", event.MaxBody+1), encoding: "gzip", warning: "over the limit"},
	} {
		t.Run(name, func(t *testing.T) {
			upstream := serveMock(t, func(w http.ResponseWriter, r *http.Request) {
				wantEqual(t, "asked for", fmt.Sprint(r.Header["Accept-Encoding"], r.Header["If-None-Match"]), "[identity] []")
				body := strings.ReplaceAll(c.body, "UP", "http://"+r.Host)
				if w.Header().Set("Content-Encoding", c.encoding); c.encoding == "gzip" {
					body = gzipped(body)
				}
				fmt.Fprint(w, body)
			})
			r := newRig(t, upstream+c.mount)
			got := r.get(baseURIs, "Accept-Encoding: gzip, br", "If-None-Match: v1")
			if c.want == "" {
				wantEqual(t, "status", got.status, 502)
			} else {
				wantEqual(t, "body and encoding", got.body+got.header.Get("Content-Encoding"), strings.NewReplacer("UP", upstream, "PROXY", r.url).Replace(c.want))
			}
			if r.stop(); c.warning == "" {
				wantEqual(t, "warnings", r.warnings, nil)
			} else {
				r.wantWarning(c.warning)
			}
		})
	}
}

func TestRedirectsPointBack(t *testing.T) {
	upstream := serveMock(t, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Location", r.Header.Get("X-To"))
		w.WriteHeader(http.StatusFound)
	})
	r := newRig(t, upstream+"/sign")
	for location, want := range map[string]string{
		upstream + "/sign/a%2Fb?c=d#e": r.url + "/a%2Fb?c=d#e", "/sign/a": r.url + "/a", "next": "next", "https://other.test/sign/a": "https://other.test/sign/a",
		"/login": upstream + "/login",
	} {
		wantEqual(t, location, r.get("/old", "X-To: "+location).header.Get("Location"), want)
	}
}
