package engine

import (
	"context"
	"errors"
	"fmt"
	"io"

	"linemill/engine/input"
	"linemill/engine/output"
	"linemill/engine/record"
)

// A mapTask takes one split through the mapper, and into runs or a part of the output.
type mapTask struct {
	runner  taskRunner
	sorter  *workerSorter // in a job with reducers
	part    partTarget    // in a job without
	maySkip int           // bad records
	skipLog *skipLog
}

// reuseOrRun runs the task, unless the job's keeper has its output.
func (t mapTask) reuseOrRun(ctx context.Context, task Task) (*MapOutput, error) {
	k := keepable{
		writeInput: func(w io.Writer) error { return writeSplit(ctx, w, t.runner.plan, task) },
		run: func(runner taskRunner) (*MapOutput, error) {
			t.runner = runner
			return t.run(ctx, task)
		},
	}
	if job := &t.runner.plan.job; job.Reducers == 0 {
		k.part = &t.part
		k.replay = func(mapped *MapOutput, body io.Reader) error {
			if job.Inputs[task.Input].DropsHeader {
				return t.part.replay(ctx, body, job.Header)
			}
			return t.part.replay(ctx, body, job.Header, mapped.Start.Header())
		}
		return t.runner.reuseOrRun(ctx, task, k)
	}
	k.saveRuns = func(w io.Writer, mapped *MapOutput) error { return t.sorter.store.Save(w, mapped.runs) }
	k.replay = func(mapped *MapOutput, body io.Reader) (err error) {
		mapped.runs, err = t.sorter.store.Load(body)
		for _, run := range mapped.runs {
			t.runner.events.emit(RunWritten{Task: task, Records: run.Records, Items: run.Items, Bytes: run.Bytes, Spilled: run.OnDisk(), Final: true})
		}
		return err
	}
	return t.runner.reuseOrRun(ctx, task, k)
}

// run tries the task until it succeeds or may not be tried again.
func (t mapTask) run(ctx context.Context, task Task) (*MapOutput, error) {
	plan := t.runner.plan
	var m *mapper
	var known badRecords // on which the command has failed
	failures := 0

	work := func(a *attempt) error {
		m = newMapper(a, known, t.maySkip)
		m.skipLog = t.skipLog
		if plan.decisions.Partitioning == Unshuffled {
			return t.part.write(ctx, plan.mayRetry(task), func(part output.Part) error { return m.toPart(ctx, part) })
		}
		return t.sorter.sort(ctx, a, &m.output, func(sink record.Sink) error { return m.toRecords(ctx, sink) })
	}
	retry := func(failure *TaskError) bool {
		if errors.Is(failure.Err, input.ErrLastLineGrew) {
			return true
		}
		failures++
		if failure.Step != "" && failures < plan.job.Inputs[task.Input].Map.Attempts {
			return true
		}
		if failure.Step != MapperRole || !plan.job.SeeksBadRecords() {
			return false
		}
		found, whyNot := findBadRecords(ctx, t.runner, failure.Task, known, m.counts.MapInput, t.maySkip-len(known)+1)
		if found == nil {
			failure.NoBadRecord = whyNot
			return false
		}
		failure.BadRecord = &found[len(found)-1].BadRecord
		if len(known)+len(found) > t.maySkip {
			failure.Err = tooManyBadRecords(failure.Err, plan.job.SkipBadRecords)
			return false
		}
		known, failures = known.with(found), 0
		return true
	}
	counts, err := t.runner.run(ctx, task, work, retry)
	if err != nil {
		return nil, err
	}
	m.output.Counts = counts
	return &m.output, nil
}

// tooManyBadRecords adds to a bad record's error that no more may be skipped.
func tooManyBadRecords(err error, limit int) error {
	if limit == 0 {
		return err
	}
	return fmt.Errorf("%w, on more bad lines than the %d that may be skipped", err, limit)
}
