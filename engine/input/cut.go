package input

// This file cuts a source into splits.

import (
	"cmp"
	"context"
	"errors"
	"io"
	"math"

	"linemill/engine/record"
	"linemill/spill"
)

// CutOptions are what the job's plan knows and [Source.Cut] needs.
type CutOptions struct {
	// Memory is for the splits of streams, while they wait for their tasks.
	Memory int
	// MaxMapped, if not 0, is the size of the largest split that is mapped into memory.
	MaxMapped int64
	// Shares, if not zero, replace the small splits that suit a built-in.
	Shares Shares
	// Rereads says that a task may read its split more than once.
	Rereads bool
	// Disk takes what does not fit in memory of shares, and of splits that are read again.
	Disk     spill.Disk
	Decoders Decoders
	// ReadAhead is where compressed files are decompressed before their turn.
	ReadAhead ReadAhead

	// These are for a job whose output does not depend on the cuts:

	// Batch, if not zero, replaces the source's.
	Batch Batch
	// WholeUpTo is the size of the largest compressed file that one task decompresses.
	WholeUpTo int64
}

// Decoders says how many goroutines may decompress one file or search it for cuts, and in
// what memory. The zero value is one.
type Decoders struct{ Count, Memory int }

// A splitter cuts one source.
type splitter struct {
	source  *Source
	options CutOptions
	pool    *chunkPool
	emit    func(*Split) error
	ahead   lookahead

	splits, pipeSplits int // so far
	// counts says that splits are only counted, and skippedStream that a stream was taken for one.
	counts, skippedStream bool
}

// Cut hands the source's splits to emit, in order. emit owns each split. For a split of a
// stream, whose Length is UnknownSize, it should return once a task has taken the split.
func (s *Source) Cut(ctx context.Context, options CutOptions, emit func(*Split) error) error {
	return (&splitter{source: s, options: options, emit: emit}).cut(ctx)
}

// Count returns how many splits Cut would make. That is not exact if a stream is to be
// cut, which counts as one split.
func (s *Source) Count(ctx context.Context, options CutOptions) (splits int, isExact bool, err error) {
	c := &splitter{source: s.Clone(), options: options, counts: true, emit: func(split *Split) error {
		split.Close()
		return ctx.Err()
	}}
	err = c.cut(ctx)
	return c.splits, !c.skippedStream, err
}

func (c *splitter) cut(ctx context.Context) (err error) {
	s := c.source
	c.pool, c.options.Batch = newChunkPool(c.options.Memory), cmp.Or(c.options.Batch, s.Batch)
	defer c.pool.wakeWhenDone(ctx)()
	defer c.ahead.discard()
	c.sizeBatches()
	for i, taken := 0, 0; i < len(s.Files) && err == nil; i += taken {
		if c.isBatched(s.Files[i]) {
			taken, err = c.cutBatch(i)
		} else {
			taken, err = 1, c.cutFile(ctx, i)
		}
	}
	if err == nil && c.splits == 0 && !s.EmptySplits && len(s.Files) > 0 {
		// A pipeline runs its commands on no input too: wc -l prints 0.
		return c.send(&Split{File: s.Files[0], Whole: true, content: &wholeFiles{source: s}})
	}
	return err
}

func (c *splitter) send(split *Split) error {
	c.splits++
	split.progress = &c.source.progress
	return c.emit(split)
}

func (c *splitter) cutFile(ctx context.Context, i int) error {
	f := c.source.Files[i]
	if c.counts && (f.Path == Stdin || !f.Info.Mode().IsRegular()) { // it can be read only once
		return c.skipStream()
	}
	o, err := c.open(i)
	if err != nil {
		return err
	}
	defer o.release()
	if o.isEmpty() && !c.source.EmptySplits {
		return nil
	}
	if o.snapshot == nil && c.source.Splits > 0 {
		if err := o.spoolWhole(&spill.Spool{Disk: c.options.Disk, Memory: c.options.Memory / 2}); err != nil {
			return o.blame(err)
		}
	}
	split, ends := Split{File: f, Kind: o.syntax.Kind, Header: o.syntax.Header}, c.planEnds(o)
	switch {
	case o.isMappable():
		return o.blame(c.cutMapped(o, ends, split))
	case c.goesWhole(o, len(ends)):
		split.Length, split.Whole = f.Info.Size(), true
		split.content = &wholeFiles{source: c.source, files: []File{f}, first: Place{FirstLine: o.headerLines + 1}}
		return c.send(&split)
	case c.counts:
		return c.skipStream()
	}
	c.startReadingAhead(ctx, i+1)
	return o.blame(c.cutStream(ctx, o, ends, split))
}

func (c *splitter) skipStream() error {
	c.splits, c.skippedStream = c.splits+1, true
	return nil
}

// goesWhole reports whether a task is to open and decode a file for itself, given how
// many splits are planned for it, or 0.
func (c *splitter) goesWhole(o *opened, planned int) bool {
	canReopen := o.snapshot != nil && o.Path != Stdin
	return canReopen && (o.syntax.NewCutter == nil || c.needsNoCut(o.File, planned) && !o.isHeavy)
}

func (c *splitter) needsNoCut(compressed File, planned int) bool {
	return compressed.Info.Size() <= c.options.WholeUpTo || planned == 1 && c.source.SplitSize == nil
}

// A cutPoint moves through a file, from one place where a cut may fall to a later one.
type cutPoint struct {
	// advance moves to the first such place that is at least n bytes on.
	advance func(n int64) error
	// window returns the text that follows, as a [Boundary] is to see it.
	window func() ([]byte, error)
}

// endSplit moves the point from the start of a split of about size bytes to its end.
func (p cutPoint) endSplit(size int64, boundary Boundary) error {
	err := p.advance(size)
	for found := boundary == nil; !found && err == nil; {
		var window []byte
		if window, err = p.window(); err != nil || len(window) == 0 {
			break
		}
		var at int
		if at, found = boundary(window); at > 0 || !found {
			err = p.advance(int64(max(at, 1)))
		}
	}
	return err
}

func (c *splitter) cutMapped(o *opened, ends []int64, template Split) error {
	file, end := o.snapshot.reader(), max(o.skipped, c.source.Remote.From)
	var cutter Cutter
	point := cutPoint{
		advance: func(n int64) (err error) {
			end, err = c.nextCut(file, cutter, end, n)
			return err
		},
		window: func() ([]byte, error) {
			return readAt(file, make([]byte, min(BoundaryWindow, file.Size()-end)), end)
		},
	}
	if o.syntax.NewCutter != nil {
		cutter = o.syntax.NewCutter()
	}
	for isLast := false; !isLast; {
		start := end
		if err := point.endSplit(c.splitSize(o, ends, start), o.syntax.Boundary); err != nil {
			return err
		}
		isLast = end == file.Size()
		split := template
		split.Offset, split.Length, split.Whole = start, end-start, start == o.skipped && isLast
		split.content = &mapped{file: o, start: start, end: end, maxMapped: cmp.Or(c.options.MaxMapped, math.MaxInt64)}
		o.users.Add(1)
		if err := c.send(&split); err != nil {
			return err
		}
	}
	return nil
}

// nextCut returns the first cut in a regular file that is at least size bytes after start.
func (c *splitter) nextCut(file *io.SectionReader, cutter Cutter, start, size int64) (int64, error) {
	at, want := start, start+min(size, file.Size())-1
	_, jumps := cutter.(Jumper)
	automaton, isAutomaton := cutter.(Automaton)
	if cutter == nil || (jumps || isAutomaton) && want >= file.Size()-1 { // any other cutter may cut sooner than it is asked to
		return file.Size(), nil
	}
	if isAutomaton {
		state, err := stateAt(file, automaton, start, want, c.options.Decoders.Count)
		if err != nil {
			return 0, err
		}
		automaton.Enter(state)
		at = want
	} else if jumps {
		at = want
	}
	for buffer := make([]byte, 4<<10); at < file.Size(); {
		text, err := readAt(file, buffer[:min(int64(len(buffer)), file.Size()-at)], at)
		if err != nil {
			return 0, err
		}
		if cut := cutter.Find(text, int(min(max(want-at, 0), int64(len(text))))); cut >= 0 {
			return at + int64(cut), nil
		}
		at += int64(len(text))
		if jumps && at-want > record.MaxSize+1 {
			return 0, record.ErrTooLong
		}
		if len(buffer) < 256<<10 {
			buffer = make([]byte, 4*len(buffer))
		}
	}
	return file.Size(), nil
}

func readAt(file io.ReaderAt, buffer []byte, at int64) ([]byte, error) {
	if n, err := file.ReadAt(buffer, at); n < len(buffer) && errors.Is(err, io.EOF) {
		return nil, errShrank
	} else if n < len(buffer) {
		return nil, err
	}
	return buffer, nil
}

func (c *splitter) cutStream(ctx context.Context, o *opened, ends []int64, template Split) error {
	var cutter Cutter
	if o.syntax.NewCutter != nil {
		cutter = o.syntax.NewCutter()
	}
	var q *queued
	point := cutPoint{
		advance: func(n int64) error { return q.fill(ctx, cutter, n) },
		window: func() ([]byte, error) {
			text, err := o.body.Peek(BoundaryWindow)
			return text[:min(len(text), BoundaryWindow)], err
		},
	}
	for offset, line := o.skipped, o.headerLines+1; ; offset, line = offset+q.size, line+q.lines {
		rest, err := o.body.Peek(1)
		if err != nil || len(rest) == 0 && q != nil {
			return cmp.Or(o.verify(), err)
		}
		q = &queued{
			file: o, pool: c.pool, offset: offset, firstLine: line,
			keeps: c.options.Rereads, disk: c.options.Disk, overflows: c.options.Disk != nil && (c.options.Rereads || c.cutsShares() && cutter != nil),
		}
		split, size := template, c.splitSize(o, ends, offset)
		split.Offset, split.Length, split.Whole, split.content = offset, UnknownSize, cutter == nil, q
		if len(rest) == 0 {
			split.Length = 0
		}
		if cutter == nil {
			size = math.MaxInt64
		}
		o.users.Add(1)
		if err := c.send(&split); err != nil {
			return err
		}
		if err := point.endSplit(size, o.syntax.Boundary); err != nil {
			return err
		}
		q.finish()
	}
}
