package command

// This file finds the records on which a map command fails.

import (
	"context"
	"errors"

	"linemill/engine"
	"linemill/engine/input"
	"linemill/engine/proc"
	"linemill/engine/record"
	"linemill/sortx"
)

// logMemory is how much of a split's copy stays off the disk.
const logMemory = 1 << 20

// A search runs a task's mapper alone and unobserved, on stretches of its split. Only the
// mapper's status counts.
type search struct {
	failed  *engine.MapAttempt
	records *record.Log // a copy of the split, which can be read from any record on
	err     error
}

// findBadRecords looks for up to so many records on which the mapper fails, besides those that
// the failed attempt had dropped. If it finds no single record to blame, it says why.
//
// Each find takes a bisection, and the mapper then goes on from the next record. So all
// finds together cost about two runs of the task, and some fifteen starts each.
func findBadRecords(ctx context.Context, failed *engine.MapAttempt, most int) (found []engine.BadRecord, whyNot string) {
	s := &search{failed: failed, records: record.NewLog(failed.Plan.Job().Disk, logMemory)}
	defer s.records.Free()
	s.err = failed.Task.Split.Survey(ctx, s.records, func(*input.BadRecord) error { return nil }) // the mapper sees no row that a check refuses
	if _, fails := s.probe(ctx, 0, 0); fails {
		return nil, "the mapper fails even with no input, so no line is to blame"
	}
	end := s.records.Len()
	for from, to, fails := int64(0), min(failed.Counts.MapInput+int64(len(failed.Dropped)), end), true; fails; {
		bad, ok := s.firstBad(ctx, from, to)
		if !ok {
			break
		}
		if found, from = append(found, engine.BadRecord{Index: bad}), bad+1; len(found) == most {
			break
		}
		to, fails = s.probe(ctx, from, end)
	}
	if s.err == nil && found != nil {
		s.err = describe(ctx, failed.Task.Split, found)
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
		middle = max(middle, s.records.Before(to, 2*s.failed.Plan.Budget().Pipe))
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

// probe reports whether the mapper fails on some records, and up to which it was fed.
func (s *search) probe(ctx context.Context, from, to int64) (fed int64, failed bool) {
	if s.err != nil {
		return from, false
	}
	fed = from
	err := s.failed.Probe(ctx, from, func(sink record.Sink) error { return s.records.Read(from, to, record.Count(&fed, sink)) })
	if _, failed = errors.AsType[*proc.Failure](err); !failed {
		s.err = err
	}
	return fed, failed
}

// describe gives each found record its file, line and text, in one scan.
func describe(ctx context.Context, split *input.Split, found []engine.BadRecord) error {
	errFound := errors.New("found")
	var index int64 // of the block's first record
	err := split.Survey(ctx, record.SinkFunc(func(b *sortx.Block) error {
		if at := found[0].Index - index; at < int64(len(b.Spans)) {
			index += at + 1
			return &record.Error{Index: int(at), Err: errFound}
		}
		index += int64(len(b.Spans))
		return nil
	}), func(bad *input.BadRecord) error {
		if !errors.Is(bad.Err, errFound) {
			return nil
		}
		found[0].BadRecord, found[0].Err = *bad, nil
		if found = found[1:]; len(found) == 0 {
			return errFound
		}
		return nil
	})
	if errors.Is(err, errFound) {
		return nil
	}
	return err
}
