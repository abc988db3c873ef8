package engine

import (
	"context"
	"sync"

	"linemill/spill"
)

// compactedAtOnce is how many runs are merged into one, when a job has too many.
const compactedAtOnce = 512

// taskRuns keeps the runs of map tasks in input order, and within the budget's number.
// A job of 100,000 small tasks may have a run for each.
type taskRuns struct {
	store  *spill.Store
	budget Budget

	mu     sync.Mutex
	byTask map[int][]*spill.Run
	count  int
	// The tasks between these two have finished, and their runs may be compacted.
	firstUncompacted, firstUnfinished int
	compactable                       int          // the number of those runs
	finished                          map[int]bool // tasks after firstUnfinished
}

func newTaskRuns(store *spill.Store, budget Budget) *taskRuns {
	return &taskRuns{store: store, budget: budget, byTask: map[int][]*spill.Run{}, finished: map[int]bool{}}
}

func (t *taskRuns) add(task int, runs []*spill.Run) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if len(runs) > 0 {
		t.byTask[task], t.count = append(t.byTask[task], runs...), t.count+len(runs)
	}
}

// end adds a task's runs, and compacts some earlier ones if there are too many.
func (t *taskRuns) end(ctx context.Context, task int, runs []*spill.Run) error {
	t.add(task, runs)
	first, surplus := t.takeSurplus(task)
	if len(surplus) == 0 {
		return nil
	}
	merged, err := t.store.Compact(ctx, surplus, t.budget.Compaction)
	if err == nil {
		t.add(first, []*spill.Run{merged})
	}
	return err
}

// takeSurplus returns the runs of consecutive tasks, so that equal keys stay in their order.
func (t *taskRuns) takeSurplus(ended int) (first int, runs []*spill.Run) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for t.finished[ended] = true; t.finished[t.firstUnfinished]; t.firstUnfinished++ {
		delete(t.finished, t.firstUnfinished)
		t.compactable += len(t.byTask[t.firstUnfinished])
	}
	if t.count <= t.budget.Runs || t.compactable < compactedAtOnce {
		return 0, nil
	}
	for first = t.firstUncompacted; t.firstUncompacted < t.firstUnfinished && len(runs) < compactedAtOnce; t.firstUncompacted++ {
		runs = append(runs, t.byTask[t.firstUncompacted]...)
		delete(t.byTask, t.firstUncompacted)
	}
	t.count, t.compactable = t.count-len(runs), t.compactable-len(runs)
	return first, runs
}
