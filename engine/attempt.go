package engine

// This file is what map and reduce tasks have in common: attempts, and their errors.

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"linemill/engine/input"
	"linemill/engine/proc"
)

// An Attempt is one try at a task. Nothing of it counts until it has succeeded.
type Attempt struct {
	Plan *Plan
	Task Task
	// Role is that of the step which is running.
	Role   Role
	Counts Counts

	events      *emitter
	supervisor  *proc.Supervisor
	cached      *cachedTask // nil in a job without a cache
	environment Environment
}

func (e *execution) newAttempt(task Task, role Role, cached *cachedTask) *Attempt {
	return &Attempt{Plan: e.plan, Task: task, Role: role, events: e.events, supervisor: e.supervisor, cached: cached}
}

// Tell hands an event to the job's observer.
func (a *Attempt) Tell(event Event) { a.events.emit(event) }

// Run runs a command in the attempt's environment.
func (a *Attempt) Run(ctx context.Context, command proc.Task) (proc.Outcome, error) {
	command.Env, command.Timeout, command.PipeSize = a.environment.Env, a.Plan.job.Timeout, a.Plan.budget.Pipe
	if a.cached == nil {
		return a.supervisor.Run(ctx, command)
	}
	command.ForkExec = a.cached.ForkExec
	outcome, err := a.supervisor.Run(ctx, command)
	return outcome, cmp.Or(a.cached.Disturbance(), err)
}

func (a *Attempt) begin() (err error) {
	a.Tell(TaskStarted{a.Task})
	if setup := a.Plan.job.Setup; setup != nil {
		a.environment, err = setup(a.Task)
	}
	return err
}

// end is given the result of the attempt's work, and returns nil if the task is done.
// A failure must then be reported.
func (a *Attempt) end(err error) *TaskError {
	if end := a.environment.End; end != nil {
		err = cmp.Or(err, end(err == nil))
	}
	if err == nil {
		a.Tell(TaskEnded{Task: a.Task, Counts: a.Counts})
		return nil
	}
	failure := &TaskError{Task: a.Task, Err: err}
	if _, isCommands := errors.AsType[*proc.Failure](err); isCommands {
		failure.Role = a.Role
	}
	return failure
}

// report returns the error that ends the job, or nil if the task is to be tried again.
func (a *Attempt) report(ctx context.Context, failure *TaskError, isRetried bool) error {
	if ctx.Err() != nil { // the failure is another task's
		a.Tell(TaskEnded{Task: a.Task, Counts: a.Counts, Err: context.Canceled})
		return context.Cause(ctx)
	}
	if a.Task.Split != nil && failure.Role != "" {
		failure.Place = a.Task.Split.Place()
	}
	a.Tell(TaskEnded{Task: a.Task, Counts: a.Counts, Err: failure, Retried: isRetried})
	if isRetried {
		return nil
	}
	return failure
}

// A Role is what a command does in its job.
type Role string

const (
	MapperRole      Role = "mapper"
	CombinerRole    Role = "combiner"
	PartitionerRole Role = "partitioner"
	ReducerRole     Role = "reducer"
)

// A TaskError is the failure of a task, which ended its job.
type TaskError struct {
	Task Task
	// Role is that of the command that failed, if Err is a [*proc.Failure]; else "".
	Role  Role
	Place input.Place // of a map task
	Err   error
	// BadRecord is the record that makes the mapper fail, if one was sought and
	// found; else NoBadRecord may say why not.
	BadRecord   *input.BadRecord
	NoBadRecord string
}

func (e *TaskError) Error() string {
	_, namesFile := errors.AsType[*input.Error](e.Err)
	_, namesLine := errors.AsType[*input.BadRecord](e.Err)
	if namesFile || namesLine {
		return e.Err.Error()
	}
	where := e.Task.String()
	if split := e.Task.Split; split != nil {
		where += " (" + split.File.Name()
		if len(split.Batch) > 1 {
			where += " to " + split.Batch[len(split.Batch)-1].Name()
		} else if e.Place.FirstLine > 0 && e.Place.LastLine >= e.Place.FirstLine {
			where += fmt.Sprintf(", lines %d-%d", e.Place.FirstLine, e.Place.LastLine)
		}
		where += ")"
	}
	if e.Task.Attempt > 0 {
		where += fmt.Sprintf(", attempt %d", e.Task.Attempt+1)
	}
	if e.Role != "" {
		return fmt.Sprintf("%s: %s failed: %v", where, e.Role, e.Err)
	}
	return fmt.Sprintf("%s: %v", where, e.Err)
}

func (e *TaskError) Unwrap() error { return e.Err }

// A NoTaskError reports that a job does not have the task that [Job.Only] names.
type NoTaskError struct{ Task Task }

func (e *NoTaskError) Error() string { return fmt.Sprintf("the job has no %v", e.Task) }

// An UnreadInputError reports a map command that wrote output without reading any of
// its split, in a job of several tasks. Each task would repeat that output.
type UnreadInputError struct{ Command string }

func (e *UnreadInputError) Error() string {
	return fmt.Sprintf("the mapper `%s` wrote output without reading any of its input; "+
		"it runs once for each split, so its answer would be multiplied", e.Command)
}
