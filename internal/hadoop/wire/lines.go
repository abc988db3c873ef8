package wire

import (
	"bytes"

	"linemill/engine/input"
	"linemill/engine/record"
	"linemill/sortx"
)

// Lines is the format of Hadoop's lines, which end at LF, CRLF or a lone CR.
type Lines struct{}

// Terminator implements [record.Format].
func (Lines) Terminator() []byte { return []byte{'\n'} }

// Cut implements [record.Format].
func (Lines) Cut(spans []sortx.Span, data []byte, final bool) (_ []sortx.Span, used int, packed bool, err error) {
	next := func(c byte) int {
		if i := bytes.IndexByte(data[used:], c); i >= 0 {
			return used + i
		}
		return len(data)
	}
	cr := next('\r')
	if cr == len(data) { // the usual case, for which the engine has a faster way
		return record.Lines.Cut(spans, data, final)
	}
	for lf := -1; used < len(data) && len(spans) < record.MaxPerBlock; {
		if cr < used {
			cr = next('\r')
		}
		if lf < used {
			lf = next('\n')
		}
		end := min(cr, lf)
		// The line has no end yet, or one that may be the first half of a CRLF.
		if mayGoOn := end == cr && cr >= len(data)-1; mayGoOn && !final {
			break
		}
		spans = append(spans, sortx.Span{Start: uint32(used), End: uint32(end)})
		if lf == end+1 {
			end++
		}
		used = min(end+1, len(data))
	}
	return spans, used, false, nil
}

// AtLines returns a cutter that cuts at the end of any of the [Lines].
func AtLines() input.Cutter { return &lineFinder{lineCounter{every: 1}} }

// A lineFinder needs none of the data before the place where it looks for a cut, so
// the input can be cut without being read.
type lineFinder struct{ lineCounter }

func (*lineFinder) NeedsNoContext() {}

func (f *lineFinder) Find(data []byte, from int) int {
	if cut := f.lineCounter.Find(data[from:], 0); cut >= 0 {
		return from + cut
	}
	return -1
}

// EveryLines returns a cutter that cuts after every n [Lines], whatever the split size.
func EveryLines(n int64) input.Cutter { return &lineCounter{every: n} }

type lineCounter struct {
	every, seen int64
	afterCR     bool // the line has ended, but an LF would still belong to it
}

func (c *lineCounter) Find(data []byte, _ int) int {
	for i, b := range data {
		endedBefore := c.afterCR && b != '\n' // at a lone CR
		c.afterCR = false
		if endedBefore && c.countLine() {
			return i
		}
		c.afterCR = b == '\r'
		if b == '\n' && c.countLine() {
			return i + 1
		}
	}
	return -1
}

// countLine reports whether a cut is due after the line.
func (c *lineCounter) countLine() bool {
	c.seen++
	return c.seen%c.every == 0
}

// DropBOM is a transform that drops a byte order mark from the start of a file. All
// records keep their offsets.
func DropBOM(next record.Sink) record.Sink {
	return record.SinkFunc(func(b *sortx.Block) error {
		if b.Offset > 0 || len(b.Spans) == 0 || b.Spans[0].Start > 0 || !bytes.HasPrefix(b.Record(0), []byte(record.BOM)) {
			return next.Put(b)
		}
		if len(b.Data) == len(record.BOM) { // the file holds nothing else
			return nil
		}
		first, rest := sortx.Block{Data: b.Record(0)[len(record.BOM):]}, b.Slice(1, len(b.Spans))
		first.End(0)
		if err := next.Put(&first); err != nil {
			return err
		}
		return next.Put(&rest)
	})
}

// ShorterThan returns a transform that keeps the records which, with their
// terminators, have fewer than limit bytes.
func ShorterThan(limit int, format record.Format) record.Transform {
	terminator := len(format.Terminator())
	return record.Keep(func(b *sortx.Block, i int) bool {
		span := b.Spans[i]
		after := b.Data[span.End:]
		size := int(span.End-span.Start) + min(terminator, len(after))
		if format == (Lines{}) && bytes.HasPrefix(after, []byte("\r\n")) {
			size++
		}
		return size < limit
	})
}
