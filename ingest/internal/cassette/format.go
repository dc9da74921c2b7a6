// Package cassette reads the recordings of test suites: Ruby VCR, vcrpy, go-vcr and nock.
package cassette

import (
	"bytes"
	"regexp"

	"github.com/mopicheck/mopicheck/ingest/internal/jsonscan"
	"github.com/mopicheck/mopicheck/ingest/internal/source"
)

const rubyVCR, vcrpy, goVCR, nock = "ruby-vcr", "vcrpy", "go-vcr", "nock"

// The keys under which Ruby VCR and its two ports list their interactions.
const rubyList, portList = "http_interactions", "interactions"

// Formats lists what this package reads.
var Formats = []source.Format{format(rubyVCR), format(vcrpy), format(goVCR), format(nock)}

func format(name string) source.Format {
	return source.Format{Name: name, Alone: true, Read: read, Sniff: func(head []byte, _ *source.Options) bool { return recorder(head) == name }}
}

// recorder names the tool that wrote head, or returns "".
func recorder(head []byte) string {
	var s jsonscan.Scanner
	s.Reset(head)
	switch s.Kind() {
	case jsonscan.Array:
		return listRecorder(&s)
	case jsonscan.Object:
		return objectRecorder(&s)
	default:
		return yamlRecorder(head)
	}
}

func listRecorder(s *jsonscan.Scanner) string {
	for range s.Elements() {
		var scope, path bool
		for name := range s.Members() {
			scope = scope || string(name) == "scope" && bytes.HasPrefix(s.Text(), []byte("http"))
			path = path || string(name) == "path"
		}
		if scope && path {
			return nock
		}
	}
	return ""
}

func objectRecorder(s *jsonscan.Scanner) string {
	for name := range s.Members() {
		if string(name) == rubyList {
			return rubyVCR
		}
		if string(name) == portList && hasRequestURI(s) { // a Pact contract has the same list, with no URI
			return vcrpy
		}
	}
	return ""
}

func hasRequestURI(s *jsonscan.Scanner) bool {
	for range s.Elements() {
		for name := range s.Members() {
			if string(name) != "request" {
				continue
			}
			for name := range s.Members() {
				if string(name) == "uri" {
					return true
				}
			}
		}
	}
	return false
}

var (
	// yamlStart allows only comments and a cassette's other keys before the list, so that no manual that quotes one is taken.
	yamlStart  = regexp.MustCompile(`\A(?:(?:---|%YAML|version:|recorded_with:|[ \t]*#).*\n|[ \t\r]*\n)*((?:http_)?interactions):[ \t]*(\[\])?`)
	requestKey = regexp.MustCompile(`[ {]request:`)
	urlKey     = regexp.MustCompile(`(?m)(?:^ +|- |[{,] ?)(ur[il]): `)
)

func yamlRecorder(head []byte) string {
	start := yamlStart.FindSubmatch(head[:min(len(head), 16<<10)])
	switch {
	case start == nil:
		return ""
	case string(start[1]) == rubyList:
		return rubyVCR
	case start[2] == nil && !requestKey.Match(head):
		return ""
	}
	if key := urlKey.FindSubmatch(head); key != nil && string(key[1]) == "url" {
		return goVCR
	}
	return vcrpy
}
