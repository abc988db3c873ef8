package engine

// This file is the map phase: it hands splits to workers, and gathers what their tasks leave.

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"sync"

	"linemill/engine/input"
	"linemill/engine/record"
)

// mapPhase runs a map task for each split, and returns their output as one.
func (e *execution) mapPhase(ctx context.Context) (*mapOutput, error) {
	outputs, err := e.mapTasks(ctx)
	if err != nil {
		return nil, err
	}
	return outputs.finish()
}

func (e *execution) mapTasks(ctx context.Context) (*mapOutputs, error) {
	e.events.emit(PhaseStarted{Mapping})
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	tasks := make(chan Task)
	go func() { // not waited for: it may be stuck reading a terminal
		queue := taskQueue{tasks: tasks, room: e.plan.lookahead()}
		if err := e.cutInputs(ctx, &queue); err != nil {
			stop(err)
		}
		queue.close()
	}()

	workers := e.plan.budget.Workers
	if e.plan.decisions.Partitioning == Unshuffled {
		workers = e.writers
	}
	outputs := newMapOutputs(e.plan, e.store, e.skipLog)
	gate := record.NewGate(e.plan.budget.Giant)
	var working sync.WaitGroup
	for number := range workers {
		w := &worker{execution: e, number: number, outputs: outputs, gate: gate}
		w.sorter = e.newSorter(e.plan.budget.Sorter, e.plan.budget.aggregator(e.plan.decisions))
		working.Go(func() {
			if err := w.work(ctx, tasks); err != nil {
				stop(err)
			}
		})
	}
	working.Wait()
	if err := context.Cause(ctx); err != nil {
		return nil, err
	}
	e.result = Result{outputs.all.Counts, outputs.tasks}
	if outputs.tasks == 0 && e.job.Header != nil && e.plan.decisions.Partitioning == Unshuffled { // a table with no rows is still one
		return outputs, e.copyPart(ctx, Task{}, e.job.Header, bytes.NewReader(nil))
	}
	return outputs, nil
}

// cutInputs sends a task for each split, as fast as the workers take them.
func (e *execution) cutInputs(ctx context.Context, queue *taskQueue) error {
	only := e.job.Only
	if only != nil && only.Phase != Mapping {
		only = nil
	}
	errPassed := errors.New("the one wanted task has all its input")
	number := 0
	for i, in := range e.job.First().Inputs {
		err := in.Source.Cut(ctx, e.plan.cutOptions(i), func(split *input.Split) error {
			task := Task{Phase: Mapping, Number: number, Input: i, Split: split}
			if number++; only == nil || task.Number == only.Number {
				return queue.add(ctx, task)
			}
			if split.Close(); task.Number > only.Number {
				return errPassed
			}
			return nil
		})
		if errors.Is(err, errPassed) {
			return queue.drain(ctx, 0)
		} else if err != nil {
			return err
		}
	}
	if only != nil && only.Number >= number {
		return &NoTaskError{*only}
	}
	e.events.emit(InputCut{number})
	return queue.drain(ctx, 0)
}

// A worker runs one map task after another, with one sorter.
type worker struct {
	*execution
	number  int
	sorter  *sorter
	gate    *record.Gate
	outputs *mapOutputs
}

func (w *worker) work(ctx context.Context, tasks <-chan Task) error {
	defer w.sorter.free()
	for {
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case task, more := <-tasks:
			if !more {
				return w.finishPool()
			}
			if err := w.take(ctx, task); err != nil {
				return err
			}
		}
	}
}

// take runs a task, and adds its output to that of the others.
func (w *worker) take(ctx context.Context, task Task) error {
	giants := w.gate.NewPass(ctx)
	defer giants.Release()
	task.Worker, task.Split.Giants = w.number, giants
	mapped, err := w.mapTask(ctx, task)
	task.Split.Close()
	if err == nil {
		err = cmp.Or(w.outputs.add(task, mapped), w.outputs.runs.end(ctx, task.Number, mapped.runs))
	}
	if err == nil && giants.MetGiant() { // buffers keep the size of the longest record that they have held
		err = w.finishPool()
		w.sorter.free()
	}
	return err
}

// finishPool makes runs of what the worker's pooled tasks have left in its sorter.
func (w *worker) finishPool() error {
	if !w.sorter.isPool {
		return nil
	}
	runs, err := w.sorter.finish()
	w.outputs.runs.add(w.sorter.task.Number, runs)
	return err
}
