package command

import (
	"context"
	"io"

	"linemill/engine"
	"linemill/engine/proc"
	"linemill/engine/record"
	"linemill/sortx"
	"linemill/spill"
)

// A Reducer runs a command for each partition; or as a combiner, for each map task.
type Reducer struct {
	Command *proc.Command
	// Fold writes the sorted items for the command; nil writes their records as they are.
	Fold func(*sortx.Order) spill.Fold
	// Format is that of what the command writes; nil is the job's.
	Format record.Format
	// After, if not nil, changes those records.
	After record.Transform
	// RunsOnNothing runs the command for a partition without records, and drops what it
	// writes, as Hadoop does. Else no command starts there, unless that is the only partition.
	RunsOnNothing bool
}

// Traits implements [engine.Reducer].
func (r Reducer) Traits() engine.ReducerTraits {
	return engine.ReducerTraits{Command: r.Command, IsUngrouped: r.Fold == nil}
}

// Reduce implements [engine.Reducer].
func (r Reducer) Reduce(ctx context.Context, a *engine.ReduceAttempt) error {
	if a.Partitions > 1 || r.RunsOnNothing {
		if isEmpty, err := a.IsEmpty(ctx); err != nil {
			return err
		} else if isEmpty {
			return r.reduceNothing(ctx, a)
		}
	}
	_, err := run(ctx, a.Attempt, r.Command, feedSorted(a, r.Fold), func(written io.Reader) error {
		return pour(a.Out.Behind(r.After), r.Format, written)
	})
	return err
}

func feedSorted(a *engine.ReduceAttempt, newFold func(*sortx.Order) spill.Fold) func(context.Context, io.Writer) error {
	var fold spill.Fold
	if newFold != nil {
		fold = newFold(a.Order)
	}
	return func(ctx context.Context, w io.Writer) error { return a.Merge(ctx, fold, w) }
}

func (r Reducer) reduceNothing(ctx context.Context, a *engine.ReduceAttempt) error {
	if !r.RunsOnNothing {
		return nil
	}
	outcome, err := run(ctx, a.Attempt, r.Command, func(context.Context, io.Writer) error { return nil }, discard)
	if err == nil && outcome.Written > 0 {
		a.Tell(engine.Warning{Task: a.Task, Text: "the partition has no records, so what its reducer wrote is dropped"})
	}
	return err
}
