package engine

import (
	"fmt"
	"maps"
	"slices"
	"sync"

	"linemill/engine/table"
	"linemill/spill"
)

// mapOutputs gathers the output of map tasks, which end in any order.
type mapOutputs struct {
	plan    *Plan
	runs    *taskRuns
	skipLog *skipLog

	mu    sync.Mutex
	all   mapOutput // but for what must be put in input order:
	tasks int

	inputColumns []table.Coverage       // by input
	skipped      map[int][]spill.Extent // by task
	firstStarts  []table.Start
	starts       *table.Starts // nil unless the mappers write a table
}

func newMapOutputs(plan *Plan, store *spill.Store, log *skipLog) *mapOutputs {
	var starts *table.Starts
	if t := plan.job.First().Inputs[0].Mapper.Traits().Table; t != nil {
		starts = t.NewStarts()
	}
	return &mapOutputs{
		plan: plan, inputColumns: make([]table.Coverage, len(plan.job.First().Inputs)),
		runs: newTaskRuns(store, plan.budget), skipLog: log, skipped: map[int][]spill.Extent{}, starts: starts,
	}
}

// maySkip returns how many more bad records may be dropped.
func (o *mapOutputs) maySkip() int {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.plan.job.SkipBadRecords - int(o.all.Counts.Skipped)
}

// add takes a task's output but for its runs, and refuses what is wrong only beside that of other tasks.
func (o *mapOutputs) add(task Task, mapped *mapOutput) error {
	o.mu.Lock()
	defer o.mu.Unlock()
	all := &o.all
	o.tasks++
	o.inputColumns[task.Input].Add(mapped.InputColumns)
	all.StageColumns.Add(mapped.StageColumns)
	all.Sample.add(&mapped.Sample)
	if err := all.Counts.add(&mapped.Counts); err != nil {
		return &TaskError{Task: task, Err: err}
	}

	if skipped := mapped.skipped; len(skipped) > 0 {
		if limit := o.plan.job.SkipBadRecords; all.Counts.Skipped > int64(limit) {
			return &TaskError{Task: task, Err: tooManyBadRecords(&skipped[len(skipped)-1], limit)}
		}
		if err := o.skipLog.take(mapped); err != nil {
			return err
		}
		o.skipped[task.Number] = mapped.logged
	}
	if mapped.UnreadBy != "" {
		all.UnreadBy = mapped.UnreadBy
	}
	if all.UnreadBy != "" && o.tasks > 1 {
		return &UnreadInputError{all.UnreadBy}
	}
	if o.starts == nil {
		return nil
	}
	if mapped.Start.Kind != table.NoOutput && len(o.firstStarts) < 2 {
		o.firstStarts = append(o.firstStarts, mapped.Start)
	}
	return o.starts.Add(task.Number, mapped.Start)
}

// finish returns the output of all tasks, in input order.
func (o *mapOutputs) finish() (*mapOutput, error) {
	all := &o.all
	all.runs, all.logged = inTaskOrder(o.runs.byTask), inTaskOrder(o.skipped)
	if err := o.settleHeader(); err != nil {
		return nil, err
	}
	for i, in := range o.plan.job.First().Inputs {
		if in.Columns == nil {
			continue
		}
		err := in.Columns.CheckFound(o.inputColumns[i])
		if err != nil && len(o.plan.job.First().Inputs) > 1 {
			err = fmt.Errorf("input %d: %w", i+1, err)
		}
		if err != nil {
			return nil, err
		}
	}
	if columns := o.plan.job.First().Columns; columns != nil {
		return all, columns.CheckFound(all.StageColumns)
	}
	return all, nil
}

func (o *mapOutputs) settleHeader() error {
	job := &o.plan.job
	if o.all.header = job.Header; o.starts == nil {
		return nil
	}
	header, names, err := o.starts.Finish()
	if job.HeaderFor != nil {
		o.all.header = job.HeaderFor(names)
	} else {
		o.all.header = header
	}
	return err
}

func inTaskOrder[T any](byTask map[int][]T) (all []T) {
	for _, task := range slices.Sorted(maps.Keys(byTask)) {
		all = append(all, byTask[task]...)
	}
	return all
}
