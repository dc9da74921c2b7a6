//go:build linux

package main

import (
	"fmt"
	"slices"
	"strings"
)

// row is one measurement and its targets. A target of 0 is none.
type row struct {
	name   string
	about  string
	source source
	calls  int
	peer   *peer

	minSpeed float64 // the peer's time over mopicheck's
	maxPeak  int64   // bytes

	// maxGrowth, if set, compares with mopicheck itself on a tenth of the input.
	maxGrowth float64
	piped     bool // the input comes straight from its generator, once, under a --memory-limit of maxPeak
}

const (
	megabyte = 1_000_000
	proxyRow = "proxy"
)

var combined = source{sharedGenerator, "combined", ".log"}

var rows = []row{
	{name: "combined", about: "combined log", source: combined, calls: 2_000_000, peer: duckDB("combined.sql"), minSpeed: 4, maxPeak: 200 * megabyte},
	{name: "jsonl", about: "JSON Lines", source: source{sharedGenerator, "jsonl", ".jsonl"}, calls: 1_000_000, peer: duckDB("jsonl.sql"), minSpeed: 2, maxPeak: 150 * megabyte},
	{name: "har", about: "HAR", source: source{sharedGenerator, "har", ".har"}, calls: 200_000, peer: node, minSpeed: 5, maxPeak: 100 * megabyte},
	{name: "pcap", about: "plain capture", source: source{sharedGenerator, "pcap", ".pcap"}, calls: 100_000, peer: tshark, minSpeed: 30, maxPeak: 100 * megabyte},
	{name: "har-bodies", about: "HAR with large bodies", source: source{ownGenerator, "har-bodies", ".har"}, calls: 2_000, peer: node},
	{name: "other-hosts", about: "log, 99% other hosts", source: source{ownGenerator, "other-hosts", ".log"}, calls: 2_000_000, peer: duckDB("combined.sql")},
	{name: "gzip", about: "gzipped log", source: source{ownGenerator, "gzip", ".log.gz"}, calls: 2_000_000, peer: duckDB("combined.sql")},
	{name: "tls", about: "TLS 1.3 capture", source: tlsCapture, calls: 100_000, peer: tshark},
	{name: "one-sequence", about: "log of one sequence", source: source{ownGenerator, "one-sequence", ".log"}, calls: 5_000_000, peer: duckDB("combined.sql")},
	{name: "many-sequences", about: "log, each call a sequence", source: source{ownGenerator, "many-sequences", ".log"}, calls: 5_000_000, peer: duckDB("combined.sql")},
	{name: "tenfold", about: "combined log, ten times the size", source: combined, calls: 20_000_000, maxGrowth: 12},
	{name: "piped", about: "combined log from its generator, `--memory-limit 1GiB`", source: combined, calls: 50_000_000, piped: true, maxPeak: 1 << 30},
}

func rowNames() []string {
	var names []string
	for _, r := range rows {
		names = append(names, r.name)
	}
	return append(names, proxyRow)
}

// pickRows returns the named rows of the table, with their calls scaled.
func pickRows(names []string, scale float64) ([]row, error) {
	for _, name := range names {
		if !slices.Contains(rowNames(), name) {
			return nil, fmt.Errorf("unknown row %q; the rows are %s", name, strings.Join(rowNames(), ", "))
		}
	}
	var picked []row
	for _, r := range rows {
		if slices.Contains(names, r.name) {
			r.calls = max(10, int(float64(r.calls)*scale+0.5))
			picked = append(picked, r)
		}
	}
	return picked, nil
}
