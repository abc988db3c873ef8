// Package engine runs a MapReduce job on all cores of one machine.
//
// Describe the job in a [Job], and call [Run]. The commands run, sort, join, dedup and
// streaming are ways to write one; the engine knows none of them.
//
//	Job → Plan → map tasks → map output → merge → reduce tasks → parts
//
// If Run returns no error, the output is whole and right, and is the same bytes
// under any [Tuning]. Either way, no process or temporary file is left.
// docs/architecture.md follows one record through all of it.
package engine

import (
	"cmp"
	"context"
	"fmt"
	"sync/atomic"

	"linemill/engine/input"
	"linemill/engine/output"
	"linemill/engine/proc"
	"linemill/spill"
)

// A Result is what a job did.
type Result struct {
	Counts
	MapTasks int
}

// Run runs a job, and publishes its output.
func Run(ctx context.Context, job Job) (*Result, error) {
	plan, err := NewPlan(job)
	if err != nil {
		return nil, err
	}
	run, err := start(plan)
	defer run.close()
	if err != nil {
		return nil, err
	}
	if job.IsSorted {
		return run.mergeSortedFiles(ctx)
	}
	mapped, err := run.mapPhase(ctx, everyTask)
	if err != nil {
		return nil, err
	}
	if job.Reducers > 0 { // else the map tasks have written the output
		if err := run.reducePhase(ctx, mapped, everyTask); err != nil {
			return nil, err
		}
	}
	return run.publish(ctx, mapped)
}

// RunTask runs one task of a job, as the first and only part of the job's output. For
// a reduce task all map tasks run first. What a map task leaves for the shuffle is
// written through the job's reduce step, all partitions in order.
func RunTask(ctx context.Context, job Job, phase Phase, number int) (*Result, error) {
	plan, err := NewPlan(job)
	if err != nil {
		return nil, err
	}
	run, err := start(plan)
	defer run.close()
	if err != nil {
		return nil, err
	}
	maps, reduces := everyTask, selection(number)
	if phase == Mapping {
		maps, reduces = selection(number), everyTask
	}
	mapped, err := run.mapPhase(ctx, maps)
	if err == nil && job.Reducers > 0 {
		err = run.reducePhase(ctx, mapped, reduces)
	} else if err == nil && phase == Reducing {
		err = &NoTaskError{Task{Phase: phase, Number: number}}
	}
	if err != nil {
		return nil, err
	}
	return run.publish(ctx, mapped)
}

// A NoTaskError reports that a job does not have the task that [RunTask] was to run.
type NoTaskError struct{ Task Task }

func (e *NoTaskError) Error() string { return fmt.Sprintf("the job has no %v", e.Task) }

// A selection is the one task of a phase that is to run, or everyTask.
type selection int

const everyTask selection = -1

func (s selection) has(task int) bool { return s == everyTask || int(s) == task }

// partOf returns the number of the part that a task writes.
func (s selection) partOf(task int) int {
	if s == everyTask {
		return task
	}
	return 0
}

// An execution is a plan in progress. Only the phases see it; a task is given just
// the pieces that it uses.
type execution struct {
	runner  taskRunner
	plan    *Plan
	store   *spill.Store // holds the map output
	skipLog *skipLog
	output  output.Target
	writers int // parts that the output takes at once

	result       Result
	merged       atomic.Pointer[func() int64] // counts the records that reducers have been fed
	stopProgress func()
}

func start(plan *Plan) (*execution, error) {
	job, budget := &plan.job, plan.budget
	run := &execution{
		runner: taskRunner{plan: plan, events: newEmitter(job.Observe), supervisor: cmp.Or(job.Supervisor, new(proc.Supervisor))},
		plan:   plan, store: plan.newStore(plan.finalSort(), budget.Workers, budget.Memory, budget.Keep), output: job.Output, stopProgress: func() {},
		skipLog: &skipLog{spool: spill.Spool{Disk: job.Disk, Memory: smallSpool}},
	}
	if err := plan.checkCommands(); err != nil {
		return run, err
	}
	resources := output.Resources{Workers: budget.Workers, Writers: budget.Workers, Memory: budget.Output, Disk: job.Disk}
	if plan.decisions.OnePart {
		run.output = output.InOnePart(job.Output, job.Format.Terminator())
	} else if job.Reducers > 0 {
		resources.Writers = min(budget.Workers, job.Reducers)
	}
	var err error
	if run.writers, err = run.output.Open(resources); err != nil {
		return run, err
	}
	run.runner.events.emit(JobStarted{plan})
	run.stopProgress = run.runner.events.emitProgress(run.progress)
	return run, nil
}

func (p *Plan) newStore(sort *sortPlan, workers, memory, keep int) *spill.Store {
	return spill.NewStore(spill.Config{Order: sort.order, Disk: p.job.Disk, Codec: p.job.SpillCodec, Memory: memory, Keep: keep, Workers: workers})
}

func (run *execution) progress() (progress Progress) {
	progress.InputBytes = -run.runner.supervisor.Unread()
	isKnown := true
	for _, in := range run.plan.job.Inputs {
		size := in.Source.TextSize()
		progress.InputBytes, progress.InputSize = progress.InputBytes+in.Source.Progress(), progress.InputSize+size
		isKnown = isKnown && size != input.UnknownSize
	}
	if progress.InputBytes = max(progress.InputBytes, 0); !isKnown {
		progress.InputSize = input.UnknownSize
	}
	if merged := run.merged.Load(); merged != nil {
		progress.MergedRecords = (*merged)()
	}
	return progress
}

func (run *execution) publish(ctx context.Context, mapped *MapOutput) (*Result, error) {
	run.runner.events.emit(PhaseStarted{Publishing})
	run.store.Close()
	if onSkipped := run.plan.job.OnSkipped; run.result.Skipped > 0 && onSkipped != nil {
		if err := onSkipped(Skipped{int(run.result.Skipped), run.skipLog, mapped.logged}); err != nil {
			return nil, err
		}
	}
	if err := context.Cause(ctx); err != nil {
		return nil, err
	}
	if err := run.output.Publish(run.result.MapInput - run.result.Skipped); err != nil {
		return nil, err
	}
	return &run.result, nil
}

func (run *execution) close() {
	run.stopProgress()
	run.output.Discard()
	run.store.Close()
	run.skipLog.free()
	run.runner.supervisor.Close()
}
