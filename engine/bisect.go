package engine

// This file finds the record on which a map command fails.

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"linemill/engine/input"
	"linemill/engine/proc"
	"linemill/engine/record"
	"linemill/engine/table"
	"linemill/sortx"
)

// A badRecord is one on which a map command fails, with its index in its split.
type badRecord struct {
	input.BadRecord
	index int64
}

// badRecords are in the order of their split.
type badRecords []badRecord

func (known badRecords) has(index int64) bool {
	_, found := slices.BinarySearchFunc(known, index, func(b badRecord, i int64) int { return cmp.Compare(b.index, i) })
	return found
}

func (known badRecords) with(more badRecords) badRecords {
	return slices.SortedFunc(slices.Values(slices.Concat(known, more)), func(a, b badRecord) int { return cmp.Compare(a.index, b.index) })
}

// drop returns a stage that drops the records, or nil if there are none.
func (known badRecords) drop() record.Stage {
	if len(known) == 0 {
		return nil
	}
	return keepByIndex(func(i int64) bool { return !known.has(i) })
}

func keepByIndex(keep func(index int64) bool) record.Stage {
	return func(next record.Sink) record.Sink {
		index := int64(-1)
		return record.Keep(func(*sortx.Block, sortx.Span) bool {
			index++
			return keep(index)
		})(next)
	}
}

// A search runs a task's mapper alone and unobserved, on stretches of its split. Only the
// mapper's status counts.
type search struct {
	runner  taskRunner
	task    Task
	known   badRecords
	records *record.Log // a copy of the split, which can be read from any record on
	err     error
}

// findBadRecords looks for up to so many more records on which the mapper fails, which
// has failed even without the known ones once it had been fed so many. If it finds no
// single record to blame, it says why.
//
// Each find takes a bisection, and the mapper then goes on from the next record. So all
// finds together cost about two runs of the task, and some fifteen starts each.
func findBadRecords(ctx context.Context, runner taskRunner, task Task, known badRecords, fed int64, most int) (found badRecords, whyNot string) {
	runner.events = nil
	s := &search{runner: runner, task: task, known: known, records: record.NewLog(runner.plan.job.Disk, smallSpool)}
	defer s.records.Free()
	s.err = task.Split.Survey(ctx, s.records, nil)
	if _, failed := s.probe(ctx, 0, 0); failed {
		return nil, "the mapper fails even with no input, so no line is to blame"
	}
	end := s.records.Len()
	for from, to, failed := int64(0), min(fed+int64(len(known)), end), true; failed; {
		bad, ok := s.firstBad(ctx, from, to)
		if !ok {
			break
		}
		if found, from = append(found, badRecord{index: bad}), bad+1; len(found) == most {
			break
		}
		to, failed = s.probe(ctx, from, end)
	}
	if s.err == nil && found != nil {
		s.err = describe(ctx, task.Split, found)
	}
	switch {
	case s.err != nil:
		return nil, "the search for the bad line failed: " + s.err.Error()
	case found == nil:
		return nil, "the mapper fails on no single line: the failure depends on several, or on chance"
	}
	return found, ""
}

// firstBad bisects records on which the mapper fails. A mapper that stopped early had been
// fed little more than a pipe holds past the bad record, so the first cut falls there.
func (s *search) firstBad(ctx context.Context, from, to int64) (index int64, ok bool) {
	middle := (from + to) / 2
	if to < s.records.Len() {
		middle = max(middle, s.records.Before(to, 2*s.runner.plan.budget.Pipe))
	}
	for ; to-from > 1; middle = (from + to) / 2 {
		if fed, failed := s.probe(ctx, from, middle); failed {
			to = max(fed, from+1)
		} else {
			from = middle
		}
	}
	_, failed := s.probe(ctx, from, to)
	return from, failed && from < to
}

// errProbed keeps the job's Setup from taking a probe for a task that succeeded.
var errProbed = errors.New("probed")

// probe reports whether the mapper fails on some records, and up to which it was fed.
func (s *search) probe(ctx context.Context, from, to int64) (fed int64, failed bool) {
	if s.err != nil {
		return from, false
	}
	fed = from
	_, err := s.runner.attemptOnce(s.task, func(a *attempt) error {
		m := newMapper(a, nil, 0)
		m.in = new(*m.in)
		m.in.Table = nil
		m.only = keepByIndex(func(i int64) bool { return !s.known.has(from + i) })
		m.scan = func(_ context.Context, sink record.Sink, _ input.SkipFunc) error {
			return s.records.Read(from, to, record.Count(&fed, sink))
		}
		return cmp.Or(m.runCommand(ctx, nil, func(rows table.Rows) error { return discard(rows) }), errProbed)
	})
	if _, failed = errors.AsType[*proc.Failure](err); !failed && !errors.Is(err, errProbed) {
		s.err = err
	}
	return fed, failed
}

// describe gives each found record its file, line and text, in one scan.
func describe(ctx context.Context, split *input.Split, found badRecords) error {
	var index int64 // of the block's first record
	err := split.Survey(ctx, record.SinkFunc(func(b *sortx.Block) error {
		if at := found[0].index - index; at < int64(len(b.Spans)) {
			index += at + 1
			return &record.Error{Index: int(at), Err: errProbed}
		}
		index += int64(len(b.Spans))
		return nil
	}), func(bad *input.BadRecord) error {
		if !errors.Is(bad.Err, errProbed) {
			return bad
		}
		found[0].BadRecord, found[0].Err = *bad, nil
		if found = found[1:]; len(found) == 0 {
			return errProbed
		}
		return nil
	})
	if errors.Is(err, errProbed) {
		return nil
	}
	return err
}
