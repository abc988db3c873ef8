package engine

// This file is the reduce phase of a stage: it cuts the sorted keys into partitions, and
// runs a reduce task for each.

import (
	"context"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"linemill/spill"
)

// reducePhase reads the runs of sorted. If a stage follows, it leaves that stage's runs there.
func (e *execution) reducePhase(ctx context.Context, number int, sorted *mapOutput) error {
	stage, budget := &e.plan.stages[number], e.plan.budget
	e.events.emit(PhaseStarted{Shuffling})
	memory := budget.merge(e.store.Kept())
	var next *nextSort
	if number+1 < len(e.plan.stages) {
		memory /= 2
		next = e.newNextSort(e.plan.stages[number+1].finalSort(), memory)
		defer next.free()
	}
	// Nothing is moved: a reducer's records stay in their runs.
	shuffle, err := e.store.Gather(ctx, sorted.runs, budget.Workers, memory)
	if err != nil {
		return err
	}
	for _, pass := range shuffle.Passes {
		e.events.emit(PassMerged(pass))
	}
	e.events.emit(ShuffleReady{shuffle.Runs(), shuffle.Records()})

	partitions := &keyRanges{spool: spill.Spool{Disk: e.job.Disk, Memory: smallSpool}}
	defer partitions.spool.Free()
	if err := e.plan.cutPartitions(ctx, stage, shuffle, &sorted.Sample, memory, partitions); err != nil {
		return err
	}
	first, end := 0, partitions.count
	if only := e.job.Only; only != nil && only.Phase == Reducing {
		if first, end = only.Number, only.Number+1; end > partitions.count {
			return &NoTaskError{*only}
		}
	}
	e.events.emit(PhaseStarted{Reducing})
	surveyed := shuffle.Merged()
	e.merged.Store(new(func() int64 { return shuffle.Merged() - surveyed }))

	// The workers that have no task of their own merge for those that do, so even a
	// lone reducer is fed by all cores.
	tasks := min(e.writers, partitions.count, shuffle.Mergers(memory))
	err = e.eachPartition(ctx, first, end, tasks, func(ctx context.Context, task Task) (Counts, error) {
		keys, err := partitions.of(task.Number)
		if err != nil {
			return Counts{}, err
		}
		// A heavy partition is still being merged when the others are done.
		mergers := max((budget.Workers+tasks-1)/tasks, int(float64(budget.Workers)*shuffle.Share(keys)+0.75))
		task.Stage = number
		return e.reduceTask(ctx, task, partition{
			input: &keyRange{shuffle, keys, mergers, memory / tasks, stage.finalSort().traits.IsUngrouped},
			keys:  keys, count: partitions.count, header: sorted.header, next: next,
		})
	})
	if err == nil && next != nil {
		e.store.Close()
		e.store, next.store, sorted.runs = next.store, e.store, next.runs
	}
	return err
}

// eachPartition runs some reduce tasks in order, on so many workers, and adds up their counts.
func (e *execution) eachPartition(ctx context.Context, first, end, workers int, reduce func(context.Context, Task) (Counts, error)) error {
	var taken atomic.Int64
	var counting sync.Mutex
	group, ctx := errgroup.WithContext(ctx)
	for worker := range workers {
		group.Go(func() error {
			for p := first + int(taken.Add(1)-1); p < end; p = first + int(taken.Add(1)-1) {
				counts, err := reduce(ctx, Task{Phase: Reducing, Number: p, Worker: worker})
				if err != nil {
					return err
				}
				counting.Lock()
				err = e.result.add(&counts)
				counting.Unlock()
				if err != nil {
					return err
				}
			}
			return nil
		})
	}
	return group.Wait()
}

// A nextSort takes what a stage's reducer makes, for the stage after it. It has a sorter
// for each worker that merges.
type nextSort struct {
	sort    *sortPlan
	store   *spill.Store
	sorters []*sorter
	runs    []*spill.Run
}

func (e *execution) newNextSort(sort *sortPlan, memory int) *nextSort {
	workers := e.plan.budget.Workers
	each, keep := e.plan.budget.nextSort(memory)
	next := &nextSort{sort: sort, store: e.plan.newStore(sort, workers, memory, keep)}
	for range workers {
		if sort.traits.NewAggregator == nil {
			next.sorters = append(next.sorters, e.newSorter(each, 0))
		} else {
			next.sorters = append(next.sorters, e.newSorter(each/2, each/2))
		}
	}
	return next
}

func (n *nextSort) free() {
	for _, s := range n.sorters {
		s.free()
	}
	n.store.Close()
}
