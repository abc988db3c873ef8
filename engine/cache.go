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
	"linemill/spill"
)

// A Cache stores the results of tasks, so that a later job need not run them again.
// It must know when two tasks are the same: the engine tells it a task's input, but not
// what the job's steps do. Its failures cost only time, so no method returns an error.
type Cache interface {
	// Open is called once for each task, on many goroutines at once. writeInput writes
	// all that the task is given, and may be called until the task is closed. For a reduce
	// task that leaves out the map output, since the cache has seen each part of that.
	Open(ctx context.Context, task Task, writeInput func(io.Writer) error) CacheEntry
}

// A CacheEntry is a cache's side of one task.
type CacheEntry interface {
	// Saved returns the result of an earlier run of the task, or nil.
	Saved() *io.SectionReader

	// If the task runs, ForkExec starts each of its processes, in all attempts.
	ForkExec(path string, argv []string, attr *syscall.ProcAttr) (pid int, err error)
	// Disturbance is called after each command. An error replaces the command's own
	// verdict, and fails the attempt before any of its output is delivered.
	Disturbance() error
	// NewResult returns a writer for the result, which replaces any earlier attempt's.
	NewResult() io.Writer

	Close(CacheOutcome)
}

// ErrDisturbed is a [CacheEntry.Disturbance] after which the task gets another attempt.
var ErrDisturbed = errors.New("a signal may have made a watched call fail")

// A CacheOutcome is what became of a [CacheEntry].
type CacheOutcome uint8

const (
	Failed CacheOutcome = iota
	Reused
	Ran
	// RanUnsaved is a task that succeeded, but whose result was not written whole.
	RanUnsaved
	// SkippedMany is one that succeeded, but skipped more records than a result holds.
	SkippedMany
)

// A cachedTask is the engine's side of a [CacheEntry].
type cachedTask struct {
	CacheEntry
	task    Task
	store   *spill.Store // nil if the task writes a part
	outcome CacheOutcome

	saved *mapOutput // nil if the task must run
	body  io.Reader  // of the saved result

	result countingWriter // of the present attempt
}

func (e *execution) openMapTask(ctx context.Context, task Task) *cachedTask {
	cached := e.openTask(ctx, task, func(w io.Writer) error { return writeSplit(ctx, w, e.plan, task) })
	if e.plan.decisions.Partitioning != Unshuffled {
		cached.store = e.store
	}
	return cached
}

func (e *execution) openReduceTask(ctx context.Context, task Task, p *partition) *cachedTask {
	return e.openTask(ctx, task, func(w io.Writer) error {
		_, err := fmt.Fprintf(w, "%+v keys %#v, alone: %t\n", e.plan.decisions, p.keys, p.count == 1)
		return err
	})
}

func (e *execution) openTask(ctx context.Context, task Task, writeInput func(io.Writer) error) *cachedTask {
	cached := &cachedTask{CacheEntry: e.job.Cache.Open(ctx, task, writeInput), task: task}
	cached.saved, cached.body = openResult(cached.Saved(), task.Split)
	return cached
}

// reuse puts a saved result where the task would have put its own. A part starts with the header.
func (e *execution) reuse(ctx context.Context, cached *cachedTask, header []byte) (_ *mapOutput, err error) {
	task, saved, body := cached.task, cached.saved, bufio.NewReaderSize(cached.body, copySize)
	e.events.emit(TaskStarted{task})
	if cached.store == nil {
		if header == nil && e.job.HeaderFor == nil {
			header = saved.Start.Header()
		}
		err = e.copyPart(ctx, task, header, body)
	} else {
		saved.runs, err = cached.store.Load(body)
	}
	for _, run := range saved.runs {
		e.events.emit(RunWritten{Task: task, Records: run.Records, Items: run.Items, Bytes: run.Bytes, Spilled: run.OnDisk(), Final: true})
	}
	if e.events.emit(TaskEnded{Task: task, Counts: saved.Counts, Err: err, Reused: true}); err == nil {
		cached.outcome = Reused
	}
	return saved, err
}

// newResult returns the writer of an attempt's result.
func (c *cachedTask) newResult() io.Writer {
	c.result = countingWriter{to: c.NewResult()}
	return &c.result
}

// save completes the result of a task that has succeeded. A part was saved while it was written.
func (c *cachedTask) save(output *mapOutput) {
	var err error
	if c.store != nil {
		err = c.store.Save(c.newResult(), output.runs)
	}
	switch {
	case output.logged != nil:
		c.outcome = SkippedMany
	case err != nil || finishResult(&c.result, output, c.task.Split) != nil:
		c.outcome = RanUnsaved
	default:
		c.outcome = Ran
	}
}

func (c *cachedTask) close() { c.Close(c.outcome) }

// writeSplit writes all of a split that could change what a map task makes of it.
func writeSplit(ctx context.Context, w io.Writer, plan *Plan, task Task) error {
	split := task.Split
	defer split.Giants.Release() // a task that is reused holds no record
	_, _ = fmt.Fprintf(w, "%+v input %d, whole %t, header %q and %q\n", plan.decisions, task.Input, split.Whole, plan.job.Header, split.Header.Text)
	if plan.job.First().Inputs[task.Input].Source.PathsMatter {
		_, _ = fmt.Fprintf(w, "path %q\n", split.File.Path)
	}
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
