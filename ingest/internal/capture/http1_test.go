package capture

import (
	"slices"
	"strings"
	"testing"

	"github.com/mopicheck/mopicheck/ingest/internal/capture/coverage"
)

const signed = `{"status":"SIGNED"}`

var ok = reply(200, "")

var http1Scenarios = map[string]struct{ dialogue, calls, messages []string }{
	"keep-alive": {list(get("a"), reply(200, signed), get("b"), reply(404, "")), list("GET a 200 SIGNED", "GET b 404"), nil},
	"pipelining": {list(get("a")+get("b"), get("c"), reply(201, "x")+reply(202, "")[1:], reply(203, "")), list("GET a 201", "GET b 202", "GET c 203"), nil},
	"chunks and trailers": {
		list(request("PUT", "a", "Transfer-Encoding: gzip, Chunked")+"4;x=y\r\nGET \r\n0\r\nSum: 1\r\n\r\n", ok,
			get("b"), "<HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\nContent-Length: 1\r\n\r\nA\r\n"+signed[:10]+"\r\n9\r\n"+signed[10:]+"\r\n0\r\n\r\n", get("c"), ok),
		list("PUT a 200", "GET b 200 SIGNED", "GET c 200"), nil,
	},
	"a request quoted in a body": {list(request("POST", "a", "Content-Length: 72")+get("q"), reply(200, ok[1:])), list("POST a 200"), nil},
	"100-continue": {
		list(request("POST", "a", "Expect: 100-continue", "Content-Length: 6"), "<HTTP/1.1 100 Continue\r\n\r\n", "GET /x", reply(201, ""), get("b"), ok),
		list("POST a 201", "GET b 200"), nil,
	},
	"early hints": {list(get("a"), "<HTTP/1.1 103 Hints\r\nLink: x\r\n\r\n", ok), list("GET a 200"), nil},
	"replies that have a length and no body": {
		list(get("a"), "<HTTP/1.1 304\r\nContent-Length: 99\r\n\r\n", request("HEAD", "b"), "<HTTP/1.1 200 OK\r\nContent-Length: 99\r\n\r\n",
			request("DELETE", "c"), "<HTTP/1.1 204 X\r\n\r\n", get("d"), ok),
		list("GET a 304", "HEAD b 200", "DELETE c 204", "GET d 200"), nil,
	},
	"HTTP/1.0, bare line feeds, a body until the close": {list("GET "+base+"a HTTP/1.0\n\n", "<HTTP/1.0 200 OK\n\n"+signed), list("GET a 200 SIGNED"), nil},
	"blank lines and a folded header":                   {list(get("a"), ok, "\r\n"+request("GET", "b", "X: 1", "\t2"), ok), list("GET a 200", "GET b 200"), nil},
	"no reply":                                          {list(get("a"), ok, get("b")), list("GET a 200", "GET b 0"), nil},
	"a timeout that answers nothing":                    {list(get("a"), ok, reply(408, "idle")), list("GET a 200"), nil},
	"an absolute target":                                {list("GET HTTP://"+apiHost+base+"a HTTP/1.1\r\n\r\n", ok), list("GET a 200"), nil},
	"a WebSocket":                                       {list(request("GET", "a", "Upgrade: websocket"), "<HTTP/1.1 101 X\r\nUpgrade: websocket\r\n\r\n", get("q")), list("GET a 101"), nil},
	"a PROXY preamble":                                  {list("PROXY TCP4 10.0.0.9 192.0.2.1 1 80\r\n", get("a"), ok), list("GET a 200"), nil},
	"a tunnel after a refusal": {
		list("CONNECT "+apiHost+":80 HTTP/1.1\r\n\r\n", reply(407, "who?"), "CONNECT "+apiHost+":80 HTTP/1.1\r\n\r\n", "<HTTP/1.1 200 OK\r\n\r\n", get("a"), ok),
		list("GET a 200"), nil,
	},
	"the end inside a request": {list(get("a"), ok, get("b")[:40]), list("GET a 200"), list(apiGap + "the data ends inside a request")},
	"a damaged request line":   {list(get("a"), ok, "GET "+base+"b XTTP/1.1\r\n\r\n", ok, get("c"), ok), list("GET a 200", "GET c 200"), list(apiGap + ".* not valid HTTP")},
	"a damaged first request":  {list("GET"+base+"a XTTP/1.1\r\n\r\n", ok, get("b"), ok), list("GET b 200"), list(apiGap + ".* not valid HTTP")},
	"a length that hides a call": {
		list(request("PUT", "a", "Content-Length: 900")+"x", ok, get("b"), ok, get("c"), ok), list("PUT a 200", "GET c 200"), list(apiGap + ".* not valid HTTP"),
	},
	"a head that runs into the next": {
		list(strings.TrimSpace(request("GET", "a", "X: y"))+"\x00\x00\x00\x00", ok, get("b"), ok), list("GET b 200"), list(apiGap + ".* not valid HTTP"),
	},
	"a damaged reply": {list(get("a"), "<XTTP/1.1 200 OK\r\n\r\n", get("b"), ok), list("GET a 0", "GET b 200"), list(statusesLost)},
}

func TestHTTP1(t *testing.T) {
	for name, s := range http1Scenarios {
		for _, size := range []int{1, 7, 1448} {
			connection := toServer
			connection.NextSize = func() int { return size }
			runScenarios(t, map[string]scenario{name: {connection.Packets(dialogue(s.dialogue...)), "", s.calls, s.messages}})
		}
	}
}

func TestRefusedUploadMayLeaveItsBodyOut(t *testing.T) {
	upload := request("POST", "a", "Expect: 100-continue", "Content-Length: 5000")
	runScenarios(t, map[string]scenario{
		"left out": {packets: exchange(upload, reply(401, ""), get("b"), ok), calls: list("POST a 401", "GET b 200")},
		"sent":     {packets: exchange(upload, reply(401, ""), strings.Repeat("x", 5000), get("b"), ok), calls: list("POST a 401", "GET b 200")},
	})
}

func TestCallHasTheTimeAndNumberOfItsFirstPacket(t *testing.T) {
	result := read(t, "", pcap(t, exchange(get("a"), ok, "GE", get("b")[2:30], get("b")[30:], ok)))
	checkCalls(t, result, "GET a 200", "GET b 200")
	if e := result.Events[1]; e.Sent().Sub(epoch).Seconds() != 2 || e.Line != 6 || e.Duration != 3000 {
		t.Errorf("sent at %v in packet %d, answered after %d ms", e.Sent(), e.Line, e.Duration)
	}
}

func TestHeaderBlockLimit(t *testing.T) {
	sized := func(size int) string { return request("GET", "b", "Cookie: "+strings.Repeat("x", size)) }
	many := request("GET", "b", slices.Repeat(list("X: y"), coverage.MaxHead/32)...)
	over := list(apiGap + "a header block is over the limit of 256 KiB")
	runScenarios(t, map[string]scenario{
		"under":      {packets: exchange(sized(coverage.MaxHead-200), ok), calls: list("GET b 200")},
		"a long one": {exchange(sized(coverage.MaxHead), ok, get("c"), ok), "", list("GET c 200"), over},
		"many":       {exchange(many, ok, get("c"), ok), "", list("GET c 200"), over},
	})
}
