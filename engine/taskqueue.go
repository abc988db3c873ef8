package engine

import (
	"context"
	"slices"

	"linemill/engine/input"
)

// maxLookahead is how many splits may wait for a worker. Each holds its file open.
const maxLookahead = 64

// lookahead returns among how many splits a worker may choose. Where parts are written in
// order, a later one could wait for an earlier one that no worker has.
func (p *Plan) lookahead() int {
	if !p.decisions.CutsShares || p.decisions.Partitioning == Unshuffled || p.budget.Workers == 1 {
		return 0
	}
	return min(max(p.budget.OpenFiles/2-p.budget.Workers*workerDescriptors, 0), maxLookahead)
}

// A taskQueue hands map tasks to the workers, the large ones first. A large split that
// started last would keep one worker busy while the others had nothing to do.
type taskQueue struct {
	tasks   chan<- Task
	room    int
	waiting []Task
}

func (q *taskQueue) add(ctx context.Context, task Task) error {
	size := func(t Task) int64 { return max(t.Split.Length, input.WholeSize) }
	at := len(q.waiting)
	for at > 0 && size(q.waiting[at-1]) < size(task) {
		at--
	}
	q.waiting = slices.Insert(q.waiting, at, task)
	// A stream's split is filled while its task runs, and a long header takes memory.
	if task.Split.Length == input.UnknownSize || len(task.Split.Header.Text) > 64<<10 {
		return q.drain(ctx, 0)
	}
	return q.drain(ctx, q.room)
}

// drain hands out tasks until at most so many wait, and no worker is idle.
func (q *taskQueue) drain(ctx context.Context, most int) error {
	for ; len(q.waiting) > 0; q.waiting = q.waiting[1:] {
		if len(q.waiting) <= most {
			select {
			case q.tasks <- q.waiting[0]:
				continue
			default:
				return nil
			}
		}
		select {
		case q.tasks <- q.waiting[0]:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}

func (q *taskQueue) close() {
	for _, task := range q.waiting {
		task.Split.Close()
	}
	close(q.tasks)
}
