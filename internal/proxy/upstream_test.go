package proxy

import (
	"net/url"
	"strings"
	"testing"
)

func TestPathsOfAnUpstream(t *testing.T) {
	for _, c := range []struct{ upstream, asked, judged, sent string }{
		{"", agreement, agreement, agreement},
		{"/", "/" + agreement, agreement, agreement},
		{"/sign/", agreement, agreement, "/sign" + agreement},
		{"/api/rest/v6", "/agreements/A", agreement, agreement},
		{"/api/rest/v6/", agreement, agreement, agreement},
		{"/a%2Fb/api", "/rest/v6/agreements/A", agreement, "/a%2Fb" + agreement},
		{"/api/sign", "/oauth/v2/token", "/oauth/v2/token", "/api/sign/oauth/v2/token"},
	} {
		u := newUpstream(must(ParseUpstream("HTTP://mock.test"+c.upstream)), []string{"/api/rest/v6"})
		got := []string{u.apiPath(c.asked), u.locate(must(url.ParseRequestURI(c.asked))).String()}
		wantEqual(t, c.upstream+" and "+c.asked, got, []string{c.judged, "http://mock.test" + c.sent})
	}
}

func TestBadUpstreamsAreNotQuoted(t *testing.T) {
	for _, text := range []string{"", "localhost:8080", "ftp://ann:secret@h", "http://", "http://h:99999", "http://h:0", "http://ann:secret%@h", "http://ann:12/secret@h", "http://ann:#secret@h"} {
		if _, err := ParseUpstream(text); err == nil || strings.Contains(err.Error(), "secret") {
			t.Errorf("%q: got error %v", text, err)
		}
	}
}

func FuzzUpstream(f *testing.F) {
	f.Add("https://ann:pw@mock.test:8443/sign/api?key=1", "//other.test/%2e%2e/@x?y#z")
	f.Add("http://[::1]/a%2Fb", "http://other.test")
	f.Fuzz(func(t *testing.T, text, target string) {
		address, err := ParseUpstream(text)
		asked, badTarget := url.ParseRequestURI(target)
		if err != nil || badTarget != nil {
			return
		}
		u := newUpstream(address, []string{"/api/rest/v6"})
		to := u.locate(asked)
		if !u.serves(to) || to.User != nil || !strings.HasPrefix(to.RequestURI(), "/") {
			t.Errorf("the call would go to %q", to)
		}
	})
}
