package engine

// This file is the map phase: it hands splits to workers, and gathers what their
// tasks leave.

import (
	"cmp"
	"context"
	"errors"
	"sync"

	"linemill/engine/input"
	"linemill/engine/record"
)

// mapPhase runs a map task for each split, and returns their output as one.
func (run *execution) mapPhase(ctx context.Context, selected selection) (*MapOutput, error) {
	outputs, err := run.mapTasks(ctx, selected)
	if err != nil {
		return nil, err
	}
	return outputs.finish()
}

func (run *execution) mapTasks(ctx context.Context, selected selection) (*mapOutputs, error) {
	run.runner.events.emit(PhaseStarted{Mapping})
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	tasks := make(chan Task)
	go func() { // not waited for: it may be stuck reading a terminal
		queue := taskQueue{tasks: tasks, room: run.plan.lookahead()}
		if err := run.cutInputs(ctx, selected, &queue); err != nil {
			stop(err)
		}
		queue.close()
	}()

	workers := run.plan.budget.Workers
	if run.plan.decisions.Partitioning == Unshuffled {
		workers = run.writers
	}
	outputs := newMapOutputs(run.plan, run.store, run.skipLog)
	gate := record.NewGate(run.plan.budget.Giant)
	var working sync.WaitGroup
	for worker := range workers {
		working.Go(func() {
			if err := run.mapWorker(ctx, worker, tasks, selected, gate, outputs); err != nil {
				stop(err)
			}
		})
	}
	working.Wait()
	if err := context.Cause(ctx); err != nil {
		return nil, err
	}
	run.result = Result{outputs.all.Counts, outputs.tasks}
	return outputs, nil
}

// cutInputs sends a task for each split, as fast as the workers take them.
func (run *execution) cutInputs(ctx context.Context, selected selection, queue *taskQueue) error {
	plan := run.plan
	errFound := errors.New("the selected task has all its input")
	number := 0
	for i, in := range plan.job.Inputs {
		err := in.Source.Cut(ctx, plan.cutOptions(i), func(split *input.Split) error {
			task := Task{Phase: Mapping, Number: number, Input: i, Split: split}
			number++
			if !selected.has(task.Number) {
				split.Close()
				if task.Number > int(selected) {
					return errFound
				}
				return nil
			}
			return queue.add(ctx, task)
		})
		if errors.Is(err, errFound) {
			return queue.drain(ctx, 0)
		} else if err != nil {
			return err
		}
	}
	if int(selected) >= number {
		return &NoTaskError{Task{Phase: Mapping, Number: int(selected)}}
	}
	run.runner.events.emit(InputCut{number})
	return queue.drain(ctx, 0)
}

// mapWorker runs one map task after another, with one sorter.
func (run *execution) mapWorker(ctx context.Context, worker int, tasks <-chan Task, selected selection, gate *record.Gate, outputs *mapOutputs) error {
	sorter := &workerSorter{plan: run.plan, store: run.store, events: run.runner.events, keep: outputs.runs.add}
	defer sorter.free()
	for {
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case task, more := <-tasks:
			if !more {
				return sorter.finishPool()
			}
			task.Worker, task.Split.Giants = worker, gate.NewPass(ctx)
			t := mapTask{
				runner: run.runner, sorter: sorter, part: partTarget{run.output, selected.partOf(task.Number)},
				maySkip: outputs.maySkip(), skipLog: run.skipLog,
			}
			mapped, err := t.reuseOrRun(ctx, task)
			task.Split.Close()
			if err == nil {
				err = cmp.Or(outputs.add(task, mapped), outputs.runs.end(ctx, task.Number, mapped.runs))
			}
			if err == nil && task.Split.Giants.MetGiant() {
				err = sorter.shed()
			}
			task.Split.Giants.Release()
			if err != nil {
				return err
			}
		}
	}
}
