package engine

// This file is what a mapper sees of its task.

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"sync"

	"linemill/engine/input"
	"linemill/engine/output"
	"linemill/engine/record"
	"linemill/engine/table"
	"linemill/sortx"
)

// A MapAttempt is one try at mapping a split.
type MapAttempt struct {
	*Attempt
	Out Output
	// Dropped are records on which earlier attempts have failed, in the order of the split.
	Dropped []BadRecord

	input  *Input
	scan   func(context.Context, record.Sink, input.SkipFunc) error
	next   int64       // the index in the split of the first record that scan yields
	part   output.Part // nil if the records are sorted
	output mapOutput

	maySkip     int
	skipLog     *skipLog // nil in a probe
	heldSkipped int      // bytes of output.skipped
	resumes     bool     // whether the next block is the rest of one with a skipped record
}

// A BadRecord is one on which a mapper fails, with its index in its split.
type BadRecord struct {
	input.BadRecord
	Index int64
}

func newMapAttempt(attempt *Attempt, dropped []BadRecord, maySkip int, log *skipLog) *MapAttempt {
	a := &MapAttempt{
		Attempt: attempt, Dropped: dropped, input: &attempt.Plan.job.First().Inputs[attempt.Task.Input],
		scan: attempt.Task.Split.Scan, maySkip: maySkip, skipLog: log,
	}
	for _, bad := range dropped {
		a.output.skipped = append(a.output.skipped, bad.BadRecord)
	}
	a.Counts.Skipped = int64(len(dropped))
	return a
}

// Read hands sink the split's records, but for those that are dropped or filtered out. The
// sink may blame a record with a [*record.Error].
func (a *MapAttempt) Read(ctx context.Context, sink record.Sink) error {
	if filter := a.input.Filter; filter != nil {
		var shown, kept int64
		sink = record.Count(&shown, filter(record.Count(&kept, sink)))
		defer func() { a.Counts.Filtered = shown - kept }()
	}
	sink = cover(a.input.Columns, &a.output.InputColumns, sink)
	sink = record.Count(&a.Counts.MapInput, fromFile(a.Task.Split.File.Path, a.traceRecords(AtMapInput, sink)))
	if len(a.Dropped) > 0 {
		sink = a.withoutDropped(sink)
	}
	return a.scan(ctx, record.SinkFunc(func(b *sortx.Block) error {
		if !a.resumes {
			a.Counts.MapInputBytes += int64(len(b.Data))
		}
		a.resumes = false
		return sink.Put(b)
	}), a.skip)
}

// Count returns how many records Read will yield, for a mapper that [MapperTraits.Rereads].
func (a *MapAttempt) Count(ctx context.Context) (records int64, err error) {
	split := a.Task.Split
	defer split.Giants.Release() // the mapper may now wait for another task
	err = split.Survey(ctx, fromFile(split.File.Path, a.input.Filter.Into(record.Count(&records, record.Discard))), nil)
	return records, err
}

// ReadsAllBytes reports whether the blocks that Read yields are one file's bytes, with none left out.
func (a *MapAttempt) ReadsAllBytes() bool {
	return len(a.Dropped) == 0 && a.input.Filter == nil && len(a.Task.Split.Batch) <= 1 && !a.IsProbe()
}

func (a *MapAttempt) withoutDropped(next record.Sink) record.Sink {
	next = record.Keep(func(_ *sortx.Block, i int) bool {
		_, isDropped := slices.BinarySearchFunc(a.Dropped, a.next+int64(i), func(b BadRecord, index int64) int { return cmp.Compare(b.Index, index) })
		return !isDropped
	})(next)
	return record.SinkFunc(func(b *sortx.Block) error {
		err, taken := next.Put(b), len(b.Spans)
		if blamed, ok := errors.AsType[*record.Error](err); ok { // the rest will come again
			taken = blamed.Index + 1
		}
		a.next += int64(taken)
		return err
	})
}

// pastBlamed returns a sink that goes on after each record that the filter cannot read. The
// mapper never sees those, so they are no concern of a probe.
func pastBlamed(next record.Sink) record.Sink {
	return record.SinkFunc(func(b *sortx.Block) error {
		for {
			err := next.Put(b)
			blamed, ok := errors.AsType[*record.Error](err)
			if !ok {
				return err
			}
			b = new(b.Slice(blamed.Index+1, len(b.Spans)))
		}
	})
}

// skip drops a record that a built-in cannot read, if the job allows that.
func (a *MapAttempt) skip(bad *input.BadRecord) error {
	if a.Counts.Skipped >= int64(a.maySkip) {
		return tooManyBadRecords(bad, a.Plan.job.SkipBadRecords)
	}
	if a.heldSkipped > maxHeldSkipped {
		if err := a.skipLog.take(&a.output); err != nil {
			return err
		}
		a.heldSkipped = 0
	}
	a.output.skipped, a.heldSkipped = append(a.output.skipped, *bad), a.heldSkipped+len(bad.Text)+skippedOverhead
	a.Counts.Skipped++
	a.Counts.MapInput++
	a.resumes = true
	return nil
}

// StartTable says how the mapper's table starts. It must come before any record.
func (a *MapAttempt) StartTable(start table.Start) error {
	if a.output.Start = start; a.part == nil || a.Plan.job.HeaderFor != nil {
		return nil
	}
	return writeHeader(a.part, start.Header())
}

// NoteUnread says that the map command wrote output without reading: see [UnreadInputError].
func (a *MapAttempt) NoteUnread(command string) { a.output.UnreadBy = command }

// Probe runs the mapper on a stretch of the split, which read yields from the given index on.
// Nobody observes a probe, and what it writes is dropped.
func (a *MapAttempt) Probe(ctx context.Context, from int64, read func(record.Sink) error) error {
	probe := newMapAttempt(&Attempt{Plan: a.Plan, Task: a.Task, Role: MapperRole, supervisor: a.supervisor, cached: a.cached}, a.Dropped, 0, nil)
	probe.scan, probe.next = func(_ context.Context, sink record.Sink, _ input.SkipFunc) error { return read(pastBlamed(sink)) }, from
	probe.Out = Output{Sink: record.Discard, bytes: &byteCounter{to: io.Discard, counts: &probe.Counts}}
	err := probe.begin()
	if err == nil {
		err = probe.input.Mapper.Map(ctx, probe)
	}
	if end := probe.environment.End; end != nil {
		err = cmp.Or(err, end(false))
	}
	return err
}

// IsProbe reports whether [MapAttempt.Probe] has made the attempt.
func (a *MapAttempt) IsProbe() bool { return a.skipLog == nil }

// cover notes which of some columns, if there are any, the records that pass have.
func cover(columns *table.Columns, coverage *table.Coverage, next record.Sink) record.Sink {
	if columns == nil {
		return next
	}
	reader := sync.OnceValue(columns.NewReader) // a mapper's header may have yet to place them
	return record.SinkFunc(func(b *sortx.Block) error {
		reader().Cover(coverage, b)
		return next.Put(b)
	})
}
