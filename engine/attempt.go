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
	// Step is the command that failed, if Err is a [*proc.Failure]; else "".
	Step  Role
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
	if e.Step != "" {
		return fmt.Sprintf("%s: %s failed: %v", where, e.Step, e.Err)
	}
	return fmt.Sprintf("%s: %v", where, e.Err)
}

func (e *TaskError) Unwrap() error { return e.Err }

// A taskRunner is what every task needs: the plan, an observer, and a way to run commands.
type taskRunner struct {
	plan       *Plan
	events     *emitter
	supervisor *proc.Supervisor
	keeping    *keeping // nil unless the runner is one task's, whose result is to be kept
}

// An attempt is one try at a task. Nothing of it counts until it has succeeded.
type attempt struct {
	taskRunner
	task       Task
	env        []string
	counts     Counts
	failedStep Role // the command that failed, if one did
}

// run makes attempts at a task until one succeeds, or retry says that a failure ends
// the job. It returns the counts of the attempt that succeeded.
func (r taskRunner) run(ctx context.Context, task Task, work func(*attempt) error, retry func(*TaskError) bool) (Counts, error) {
	for ; ; task.Attempt++ {
		r.events.emit(TaskStarted{task})
		a, err := r.attemptOnce(task, work)
		if err == nil {
			r.events.emit(TaskEnded{Task: task, Counts: a.counts})
			return a.counts, nil
		}
		if ctx.Err() != nil { // the failure is another task's
			r.events.emit(TaskEnded{Task: task, Counts: a.counts, Err: context.Canceled})
			return Counts{}, context.Cause(ctx)
		}
		failure := &TaskError{Task: task, Step: a.failedStep, Err: err}
		if task.Split != nil && a.failedStep != "" {
			failure.Place = task.Split.Place()
		}
		retried := errors.Is(err, ErrDisturbed) || retry(failure)
		r.events.emit(TaskEnded{Task: task, Counts: a.counts, Err: failure, Retried: retried})
		if !retried {
			return Counts{}, failure
		}
	}
}

// attemptOnce does work between the job's Setup and its End.
func (r taskRunner) attemptOnce(task Task, work func(*attempt) error) (a *attempt, err error) {
	a = &attempt{taskRunner: r, task: task}
	var setup Attempt
	if r.plan.job.Setup != nil {
		if setup, err = r.plan.job.Setup(task); err != nil {
			return a, err
		}
	}
	a.env = setup.Env
	err = work(a)
	if setup.End != nil {
		err = cmp.Or(err, setup.End(err == nil))
	}
	return a, err
}
