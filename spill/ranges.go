package spill

import (
	"bytes"
	"cmp"
	"context"
	"slices"

	"linemill/sortx"
	"linemill/sortx/offheap"
)

// A rangeReader merges one range of keys after another from the same runs.
type rangeReader struct {
	runs    []*Run
	readers []diskReader // one for each run; unused for those in memory
	inputs  []sortx.Input
	merger  sortx.Merger
	buffers offheap.Region
	packed  []byte
}

func (s *Store) newRangeReader(ctx context.Context, runs []*Run) (_ *rangeReader, err error) {
	r := &rangeReader{runs: runs, readers: make([]diskReader, len(runs)), inputs: make([]sortx.Input, len(runs))}
	size := 0
	for _, run := range runs {
		size += readBuffer(run)
	}
	if r.buffers, err = offheap.Reserve(size, pagesFor(size)); err != nil {
		return nil, err
	}
	free := r.buffers.Bytes
	for i, run := range runs {
		n := readBuffer(run)
		r.readers[i] = diskReader{ctx: ctx, disk: s.Disk, run: run, buffer: free[:n:n], packed: &r.packed}
		free = free[n:]
	}
	return r, nil
}

func (r *rangeReader) close() { r.buffers.Free() }

// A bound is a place in the merged order. If ties is 0, it lies before all items
// with its key. Otherwise it lies after those of the first so many runs; but the
// last of these runs is cut at offset, where it has a mark whose separator is key.
type bound struct {
	key    []byte
	ties   int
	offset int64
}

// A span is the items between two bounds. A nil key in to is no limit.
type span struct{ from, to bound }

func spanOf(keys sortx.Range) span { return span{bound{key: keys.From}, bound{key: keys.To}} }

// open starts a merge of a span.
func (r *rangeReader) open(s span) *sortx.Merger {
	r.merger.Reset(r.inputsOf(s), sortx.Range{From: s.from.key, To: s.to.key})
	return &r.merger
}

// inputsOf returns each run from its last mark before a span.
func (r *rangeReader) inputsOf(s span) []sortx.Input {
	for i, run := range r.runs {
		in := sortx.Input{SkipsFrom: i+1 < s.from.ties, KeepsTo: i < s.to.ties}
		start, end := s.from.offset, run.Bytes
		if i+1 == s.from.ties {
			in.Separator = s.from.key
		} else {
			in.Separator, start = run.index.Load().lastBefore(s.from.key, in.SkipsFrom)
		}
		if i+1 == s.to.ties {
			end = s.to.offset
		}
		if run.OnDisk() {
			reader := &r.readers[i]
			reader.offset, reader.end, reader.hasHeader = start, end, false
			in.Source = reader
		} else {
			in.Source = sortx.InMemory(run.memory[start:end])
		}
		r.inputs[i] = in
	}
	return r.inputs
}

// samplesPerSpan sets how even the spans come out: within about a fifth.
const samplesPerSpan = 24

// cut divides keys into spans of about the given weight, by sorting a sample of
// the runs' marks. With wholeGroups, no group is cut in two, however heavy.
func (sh *Shuffle) cut(keys sortx.Range, weight int64, wholeGroups bool) (spans []span) {
	type sample struct {
		bound
		weight int64
	}
	var samples []sample
	var unsampled int64
	for number, run := range sh.runs {
		x := run.index.Load()
		from, to := x.marksBelow(keys.From), len(x.marks)
		if keys.To != nil {
			to = x.marksBelow(keys.To)
		}
		for i := from; i < to; i++ {
			unsampled += x.marks[i].weight
			if i > 0 {
				unsampled -= x.marks[i-1].weight
			}
			if unsampled < weight/samplesPerSpan {
				continue
			}
			b := bound{x.separator(i), number + 1, x.marks[i].offset}
			if wholeGroups {
				b = bound{key: b.key[:x.marks[i].group]}
			}
			samples, unsampled = append(samples, sample{b, unsampled}), 0
		}
	}
	slices.SortFunc(samples, func(a, b sample) int { return a.compare(b.bound) })

	rest := spanOf(keys)
	var gathered int64
	for _, s := range samples {
		gathered += s.weight
		if gathered >= weight && len(s.key) > 0 && s.compare(rest.from) > 0 {
			spans = append(spans, span{rest.from, s.bound})
			rest.from, gathered = s.bound, 0
		}
	}
	return append(spans, rest)
}

func (b bound) compare(other bound) int {
	return cmp.Or(bytes.Compare(b.key, other.key), cmp.Compare(b.ties, other.ties), cmp.Compare(b.offset, other.offset))
}
