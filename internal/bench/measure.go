//go:build linux

package main

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strconv"
	"time"
)

// outcome is a row as measured.
type outcome struct {
	row
	input
	ours, theirs usage
}

// measure runs mopicheck and its peer in turns, so that a change in the machine's load meets both.
func (b *bench) measure(ctx context.Context, r row) (outcome, error) {
	if r.piped {
		return b.measurePiped(ctx, r)
	}
	in, err := b.prepare(ctx, r.source, r.calls)
	if err != nil {
		return outcome{}, err
	}
	runOther := func(found summary) (usage, error) { return b.runPeer(ctx, r.peer, in, found) }
	if r.maxGrowth > 0 {
		tenth, err := b.prepare(ctx, r.source, r.calls/10)
		if err != nil {
			return outcome{}, err
		}
		runOther = func(summary) (usage, error) {
			used, _, err := b.checkFile(ctx, tenth)
			return used, err
		}
	}
	ours, theirs := make([]usage, b.repeats), make([]usage, b.repeats)
	for i := range b.repeats {
		var found summary
		if ours[i], found, err = b.checkFile(ctx, in); err != nil {
			return outcome{}, err
		}
		if theirs[i], err = runOther(found); err != nil {
			return outcome{}, err
		}
		fmt.Fprintf(b.log, "%s: %s against %s\n", r.name, seconds(ours[i].wall), seconds(theirs[i].wall))
	}
	return outcome{r, in, typical(ours), typical(theirs)}, nil
}

func (b *bench) measurePiped(ctx context.Context, r row) (outcome, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	fmt.Fprintf(b.log, "%s: running once\n", r.name)
	var answer bytes.Buffer
	generator := b.generator(ctx, r.source, r.calls)
	generator.Stderr = &answer
	pipe, err := generator.StdoutPipe()
	if err != nil {
		return outcome{}, err
	}
	if err := generator.Start(); err != nil {
		return outcome{}, err
	}
	stream := &byteCounter{Reader: pipe}
	used, found, err := b.check(ctx, stream, "--memory-limit", strconv.FormatInt(r.maxPeak>>20, 10)+"MiB", "-")
	// If mopicheck has left early, this ends the generator.
	if err := cmp.Or(err, pipe.Close(), generator.Wait()); err != nil {
		return outcome{}, err
	}
	in := input{calls: r.calls, size: stream.bytes}
	if in.throttled, err = parseCount(answer.Bytes()); err != nil {
		return outcome{}, err
	}
	return outcome{row: r, input: in, ours: used}, found.verify(in)
}

type byteCounter struct {
	io.Reader
	bytes int64
}

func (c *byteCounter) Read(p []byte) (int, error) {
	n, err := c.Reader.Read(p)
	c.bytes += int64(n)
	return n, err
}

// typical has the median times and the highest peak.
func typical(runs []usage) usage {
	var walls, cpus []time.Duration
	var peak int64
	for _, run := range runs {
		walls, cpus, peak = append(walls, run.wall), append(cpus, run.cpu), max(peak, run.peak)
	}
	return usage{median(walls), median(cpus), peak}
}

func median(times []time.Duration) time.Duration {
	slices.Sort(times)
	return (times[(len(times)-1)/2] + times[len(times)/2]) / 2
}
