package spill

import (
	"context"
	"io"
	"sync/atomic"

	"linemill/sortx"
)

// chunkSlack is room past a full chunk, for the record that fills it.
const chunkSlack = 2 * SmallRecord

// SmallRecord is how much may be appended to [Output.Buf] between two calls of End.
const SmallRecord = 2 << 10

// chunkSize returns how much output is handed on at a time: enough for the system
// to cache a file in large pages, and little enough to be still in the processor's cache.
func chunkSize(memory int) int { return min(max(memory/64, 1), 1<<20) }

// An Output collects what a [Fold] writes. If it cannot be handed on, the fold's
// input ends early, and the merge reports why.
type Output struct {
	// Buf may be appended to; call [Output.End] after each record.
	Buf []byte

	size   int
	send   func(full []byte) (empty []byte, err error)
	in     *sortx.Merger
	counts Counts
	merged *atomic.Int64
	noted  int64 // of in's records, those that are in counts and merged
	err    error
}

// newOutput returns an output that writes to w from the fold's own goroutine.
func newOutput(ctx context.Context, w io.Writer, size int, merged *atomic.Int64) *Output {
	buffer := make([]byte, 0, size+chunkSlack)
	return &Output{Buf: buffer, size: size, merged: merged, send: func(chunk []byte) ([]byte, error) {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		_, err := w.Write(chunk)
		return buffer, err
	}}
}

// CountGroups adds to the number of groups that the merge reports.
func (o *Output) CountGroups(n int) { o.counts.Groups += int64(n) }

// End hands Buf on if it is full.
func (o *Output) End() {
	if len(o.Buf) >= o.size {
		o.flush()
	}
}

// Add writes bytes of any length, without ever holding them all.
func (o *Output) Add(p []byte) {
	for len(o.Buf)+len(p) > o.size+SmallRecord {
		n := max(o.size-len(o.Buf), 0)
		o.Buf, p = append(o.Buf, p[:n]...), p[n:]
		o.flush()
	}
	o.Buf = append(o.Buf, p...)
}

// Repeat writes the pieces, one after another, so many times.
func (o *Output) Repeat(times uint64, pieces ...[]byte) {
	size := 0
	for _, p := range pieces {
		size += len(p)
	}
	for times > 0 && o.err == nil {
		start := len(o.Buf)
		for _, p := range pieces {
			o.Add(p)
		}
		times--
		if times > 0 && size > 0 && len(o.Buf) == start+size {
			// Doubling what is there makes few, long copies of a short record.
			for copies := uint64(1); times > 0 && len(o.Buf) < o.size; {
				n := min(copies, times, uint64((o.size-len(o.Buf))/size))
				if n == 0 {
					break
				}
				o.Buf = append(o.Buf, o.Buf[start:start+int(n)*size]...)
				copies, times = copies+n, times-n
			}
		}
		o.End()
	}
}

func (o *Output) noteRecords() {
	more := o.in.Records() - o.noted
	o.noted, o.counts.Records = o.noted+more, o.counts.Records+more
	o.merged.Add(more)
}

func (o *Output) flush() {
	o.noteRecords()
	if o.err == nil {
		if o.Buf, o.err = o.send(o.Buf); o.err != nil {
			o.in.Stop()
		}
	}
	o.Buf = o.Buf[:0]
}

func (o *Output) fold(fold Fold, in *sortx.Merger) error {
	o.in, o.noted = in, 0
	if err := fold(in, o); err != nil {
		return err
	}
	o.noteRecords()
	if err := in.Err(); err != nil {
		return err
	}
	return o.flushPending()
}

func (o *Output) flushPending() error {
	if len(o.Buf) > 0 {
		o.flush()
	}
	return o.err
}
