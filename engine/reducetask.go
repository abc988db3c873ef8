package engine

import (
	"context"
	"errors"
	"fmt"
	"io"

	"linemill/engine/output"
	"linemill/sortx"
	"linemill/spill"
)

// ErrEnough is how the reducer's After says that it wants no more records.
var ErrEnough = errors.New("enough records")

// A reduceTask takes one partition through the reducer, into a part of the output.
type reduceTask struct {
	runner taskRunner
	// merge writes the partition's records, in order, through the reducer's fold.
	merge func(context.Context, io.Writer) (spill.Counts, error)
	// isEmpty is nil if the reducer is to run even on no records.
	isEmpty func(context.Context) (bool, error)

	part   partTarget
	header []byte
}

// reuseOrRun runs the task on a range of keys, unless the job's keeper has its part.
func (t reduceTask) reuseOrRun(ctx context.Context, task Task, keys sortx.Range) (Counts, error) {
	reduced, err := t.runner.reuseOrRun(ctx, task, keepable{
		part: &t.part,
		writeInput: func(w io.Writer) error {
			_, err := fmt.Fprintf(w, "%+v keys %#v, skipped if empty: %t\n", t.runner.plan.decisions, keys, t.isEmpty != nil)
			return err
		},
		replay: func(_ *MapOutput, body io.Reader) error { return t.part.replay(ctx, body, t.header) },
		run: func(runner taskRunner) (*MapOutput, error) {
			t.runner = runner
			counts, err := t.run(ctx, task)
			return &MapOutput{Counts: counts}, err
		},
	})
	if err != nil {
		return Counts{}, err
	}
	return reduced.Counts, nil
}

func (t reduceTask) run(ctx context.Context, task Task) (Counts, error) {
	step := &t.runner.plan.job.Reduce
	mayRetry := step.Command != nil && (step.Attempts > 1 || t.runner.keeping != nil)
	work := func(a *attempt) error {
		return t.part.write(ctx, mayRetry, func(part output.Part) error { return t.reduce(ctx, a, step, part) })
	}
	retry := func(failure *TaskError) bool { return failure.Step != "" && failure.Task.Attempt+1 < step.Attempts }
	return t.runner.run(ctx, task, work, retry)
}

func (t reduceTask) reduce(ctx context.Context, a *attempt, step *Step, part output.Part) error {
	body := a.alsoKeep(part)
	if len(t.header) > 0 {
		if err := output.WriteHeader(part, t.header); err != nil {
			return err
		}
	}
	if step.Command != nil && t.isEmpty != nil {
		isEmpty, err := t.isEmpty(ctx)
		if err != nil {
			return err
		}
		if isEmpty {
			return reduceNothing(ctx, a, step)
		}
	}
	feed := func(ctx context.Context, w io.Writer) error {
		counts, err := t.merge(ctx, a.traceBytes(AtReduceInput, w))
		a.counts.ReduceInput, a.counts.ReduceGroups = counts.Records, counts.Groups
		return err
	}
	err := a.runStep(ctx, ReducerRole, step, feed, a.toPart(step, a.traceBytes(AtJobOutput, body)))
	if _, resorts := step.Aggregate.(Resorter); resorts { // its records may hold line breaks
		a.counts.Output = a.counts.ReduceGroups
	}
	if errors.Is(err, ErrEnough) {
		return nil
	}
	return err
}

func reduceNothing(ctx context.Context, a *attempt, step *Step) error {
	if a.plan.job.Empty == SkipEmpty {
		return nil
	}
	nothing := func(context.Context, io.Writer) error { return nil }
	outcome, err := a.runCommand(ctx, ReducerRole, step.Command, nothing, discard)
	if err == nil && outcome.Written > 0 {
		a.events.emit(Warning{a.task, "the partition has no records, so what its reducer wrote is dropped"})
	}
	return err
}
