package engine

// This file lets a job reuse the results of an earlier job's tasks.

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"syscall"

	"linemill/engine/input"
	"linemill/engine/record"
	"linemill/sortx"
)

// A Keeper stores the results of tasks, so that a later job need not run them again.
// It must know when two tasks are the same: the engine tells it a task's input, but not
// what the job's steps do. Its failures cost only time, so no method returns an error.
type Keeper interface {
	// Open is called once for each task, on many goroutines at once. writeInput writes
	// all that the task is given, and may be called until the task is closed. For a reduce
	// task that leaves out the map output, since the keeper has seen each part of that.
	Open(ctx context.Context, task Task, writeInput func(io.Writer) error) KeptTask
	// A later job finds the same tasks only if its input is cut in the same places.
	input.CutMemory
}

// A KeptTask is a keeper's side of one task.
type KeptTask interface {
	// Saved returns the result of an earlier run of the task, or nil.
	Saved() *io.SectionReader

	// If the task runs, ForkExec starts each of its processes, in all attempts.
	ForkExec(path string, argv []string, attr *syscall.ProcAttr) (pid int, err error)
	// Disturbance is called after each command. An error replaces the command's own
	// verdict, and fails the attempt before any of its output is delivered.
	Disturbance() error
	// NewResult returns a writer for the result, which replaces any earlier attempt's.
	NewResult() io.Writer

	Close(KeptOutcome)
}

// ErrDisturbed is a [KeptTask.Disturbance] after which the task gets another attempt.
var ErrDisturbed = errors.New("a signal may have made a watched call fail")

// A KeptOutcome is what became of a [KeptTask].
type KeptOutcome uint8

const (
	Failed KeptOutcome = iota
	Reused
	Ran
	// RanUnsaved is a task that succeeded, but whose result was not written whole.
	RanUnsaved
)

// A keepable is a task as [taskRunner.reuseOrRun] sees it.
type keepable struct {
	writeInput func(io.Writer) error
	// part is nil for a task that leaves runs.
	part *partTarget
	// replay puts a saved result's body where the task would have put its own.
	replay func(output *MapOutput, body io.Reader) error
	// run runs the task with the given runner. It writes the body itself if that is a part.
	run func(taskRunner) (*MapOutput, error)
	// saveRuns writes the body otherwise.
	saveRuns func(io.Writer, *MapOutput) error
}

// A keeping is a kept task that runs.
type keeping struct {
	KeptTask
	result countingWriter
}

// startResult returns the writer of a new result.
func (k *keeping) startResult() io.Writer {
	k.result = countingWriter{to: k.NewResult()}
	return &k.result
}

// alsoKeep returns a writer of an attempt's part that copies it to the keeper, if there is one.
func (r taskRunner) alsoKeep(part io.Writer) io.Writer {
	if r.keeping == nil {
		return part
	}
	return io.MultiWriter(part, r.keeping.startResult())
}

// reuseOrRun runs a task, unless the job's keeper has its result. Of a reduce task's
// output, only the counts are set.
func (r taskRunner) reuseOrRun(ctx context.Context, task Task, t keepable) (*MapOutput, error) {
	if r.plan.job.Keeper == nil {
		return t.run(r)
	}
	// A keeper may make one task wait for another, which must then not wait for its part.
	if t.part != nil {
		if err := t.part.awaitRoom(ctx); err != nil {
			return nil, err
		}
	}
	kept, outcome := r.plan.job.Keeper.Open(ctx, task, t.writeInput), Failed
	defer func() { kept.Close(outcome) }()

	if output, body := openResult(kept.Saved(), task.Split); output != nil {
		r.events.emit(TaskStarted{task})
		err := t.replay(output, bufio.NewReaderSize(body, copySize))
		r.events.emit(TaskEnded{Task: task, Counts: output.Counts, Err: err, Reused: true})
		if err != nil {
			return nil, err
		}
		outcome = Reused
		return output, nil
	}

	r.keeping = &keeping{KeptTask: kept}
	output, err := t.run(r)
	if err != nil {
		return nil, err
	}
	if t.part == nil {
		err = t.saveRuns(r.keeping.startResult(), output)
	}
	outcome = Ran
	if err != nil || output.logged != nil || finishResult(&r.keeping.result, output, task.Split) != nil {
		outcome = RanUnsaved
	}
	return output, nil
}

// writeSplit writes all of a split that could change what a map task makes of it.
func writeSplit(ctx context.Context, w io.Writer, plan *Plan, task Task) error {
	split := task.Split
	defer split.Giants.Release() // the keeper may now make this task wait for another
	_, _ = fmt.Fprintf(w, "%+v input %d, whole %t, header %q and %q\n", plan.decisions, task.Input, split.Whole, plan.job.Header, split.Header.Text)
	for _, f := range split.Batch {
		_, _ = fmt.Fprintf(w, "file %q of %d\n", f.Path, f.Info.Size())
	}
	// The counts tell where records end, whether the last was ended, and which were bad.
	var records, size int64
	var badPlaces []int64
	text := &record.Writer{To: w, Terminator: plan.job.Format.Terminator()}
	err := split.Survey(ctx, record.SinkFunc(func(b *sortx.Block) error {
		records, size = records+int64(len(b.Spans)), size+int64(len(b.Data))
		return text.Put(b)
	}), func(bad *input.BadRecord) error {
		if len(badPlaces) == plan.job.SkipBadRecords {
			return bad
		}
		badPlaces = append(badPlaces, records)
		_, err := fmt.Fprintf(w, "bad %q: %q\n", bad.Text, bad.Err)
		return err
	})
	if err == nil {
		err = split.Verify()
	}
	if err == nil {
		_, err = fmt.Fprintf(w, "%d records in %d bytes, and bad ones at %d\n", records, size, badPlaces)
	}
	return err
}
