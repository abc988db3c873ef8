// Package engine runs a MapReduce job on all cores of one machine.
//
// A [Job] is one or more stages. The commands run, sort, join, dedup, shuffle and streaming
// are ways to write one, and the engine knows none of them.
//
//	source ─split─▶ Mapper ─▶ sorter ─merge─▶ Reducer ─▶ target, or the next stage's sorter
//
// If [Run] returns no error, the output is whole and right. Either way, no process or
// temporary file is left. docs/architecture.md follows one record through all of it.
// A Go program that wants to run a job of its own needs only package mapreduce.
package engine

import (
	"cmp"
	"context"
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

// Run plans a job, runs it, and publishes its output.
func Run(ctx context.Context, job Job) (*Result, error) {
	plan, err := NewPlan(job)
	if err != nil {
		return nil, err
	}
	e, err := start(plan, job.Output)
	defer e.close()
	if err != nil {
		return nil, err
	}
	if job.First().IsSorted {
		return e.mergeSortedFiles(ctx)
	}
	sorted, err := e.mapPhase(ctx)
	for i := 0; err == nil && i < len(plan.stages) && plan.stages[i].Reducers > 0; i++ {
		err = e.reducePhase(ctx, i, sorted)
	}
	if err != nil {
		return nil, err
	}
	return e.publish(ctx, sorted.logged)
}

// An execution is a plan in progress.
type execution struct {
	plan       *Plan
	job        *Job
	events     *emitter
	supervisor *proc.Supervisor
	store      *spill.Store // holds the runs that the next reduce phase reads
	skipLog    *skipLog
	output     output.Target
	writers    int // parts that the output takes at once

	result       Result
	merged       atomic.Pointer[func() int64] // counts the records that reducers have been fed
	stopProgress func()
}

// start claims the output. The execution must be closed, even after an error.
func start(plan *Plan, target output.Target) (*execution, error) {
	job, budget, last := &plan.job, plan.budget, &plan.stages[len(plan.stages)-1]
	e := &execution{
		plan: plan, job: job, events: newEmitter(job.Observe), supervisor: cmp.Or(job.Supervisor, new(proc.Supervisor)),
		store:   plan.newStore(plan.stages[0].finalSort(), budget.Workers, budget.Memory, budget.Keep),
		skipLog: &skipLog{spool: spill.Spool{Disk: job.Disk, Memory: smallSpool}},
		output:  target, stopProgress: func() {},
	}
	if err := plan.checkCommands(); err != nil {
		return e, err
	}
	resources := output.Resources{Workers: budget.Workers, Writers: budget.Workers, Memory: budget.Output, Disk: job.Disk}
	if plan.decisions.OnePart {
		e.output = output.InOnePart(target, job.Format.Terminator())
	} else if last.Reducers > 0 {
		resources.Writers = min(budget.Workers, last.Reducers)
	}
	var err error
	if e.writers, err = e.output.Open(resources); err != nil {
		return e, err
	}
	e.events.emit(JobStarted{plan})
	e.stopProgress = e.events.emitProgress(e.progress)
	return e, nil
}

func (e *execution) progress() (progress Progress) {
	progress.InputBytes = -e.supervisor.Unread()
	isKnown := true
	for _, in := range e.job.First().Inputs {
		size := in.Source.TextSize()
		progress.InputBytes, progress.InputSize = progress.InputBytes+in.Source.Progress(), progress.InputSize+size
		isKnown = isKnown && size != input.UnknownSize
	}
	if progress.InputBytes = max(progress.InputBytes, 0); !isKnown {
		progress.InputSize = input.UnknownSize
	}
	if merged := e.merged.Load(); merged != nil {
		progress.MergedRecords = (*merged)()
	}
	return progress
}

// publish is given where the skipped records lie in the log.
func (e *execution) publish(ctx context.Context, skipped []spill.Extent) (*Result, error) {
	e.events.emit(PhaseStarted{Publishing})
	e.store.Close()
	if e.job.OnSkipped != nil {
		if err := e.job.OnSkipped(Skipped{int(e.result.Skipped), e.skipLog, skipped}); err != nil {
			return nil, err
		}
	}
	if err := context.Cause(ctx); err != nil {
		return nil, err
	}
	if err := e.output.Publish(e.result.MapInput - e.result.Skipped); err != nil {
		return nil, err
	}
	return &e.result, nil
}

func (e *execution) close() {
	e.stopProgress()
	e.output.Discard()
	e.store.Close()
	e.skipLog.free()
	e.supervisor.Close()
}
