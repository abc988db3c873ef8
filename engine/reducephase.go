package engine

// This file is the reduce phase: it cuts the map output's keys into partitions, and
// runs a reduce task for each.

import (
	"context"
	"io"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"linemill/spill"
)

func (run *execution) reducePhase(ctx context.Context, mapped *MapOutput, selected selection) error {
	plan, events := run.plan, run.runner.events
	events.emit(PhaseStarted{Shuffling})
	memory := plan.budget.merge(run.store.Kept())
	resorter, resorts := plan.job.Reduce.Aggregate.(Resorter)
	if resorts {
		memory /= 2
	}

	// Nothing is moved: a reducer's records stay in their runs.
	shuffle, err := run.store.Gather(ctx, mapped.runs, plan.budget.Workers, memory)
	if err != nil {
		return err
	}
	for _, pass := range shuffle.Passes {
		events.emit(PassMerged(pass))
	}
	events.emit(ShuffleReady{shuffle.Runs(), shuffle.Records()})
	partitions := &keyRanges{spool: spill.Spool{Disk: plan.job.Disk, Memory: smallSpool}}
	defer partitions.spool.Free()
	if err := cutPartitions(ctx, plan, shuffle, &mapped.Sample, memory, partitions); err != nil {
		return err
	}
	if int(selected) >= partitions.count {
		return &NoTaskError{Task{Phase: Reducing, Number: int(selected)}}
	}

	events.emit(PhaseStarted{Reducing})
	surveyed := shuffle.Merged()
	run.merged.Store(new(func() int64 { return shuffle.Merged() - surveyed }))

	// The workers that have no task of their own merge for those that do, so even a
	// lone reducer is fed by all cores.
	tasks := min(run.writers, partitions.count, shuffle.Mergers(memory))
	mergers := (plan.budget.Workers + tasks - 1) / tasks
	merge := shuffle.Merge
	if plan.finalSort().copies {
		merge = shuffle.MergeUngrouped
	}
	header := mapped.header
	return run.eachPartition(ctx, partitions.count, tasks, func(ctx context.Context, task Task) (Counts, error) {
		if !selected.has(task.Number) {
			return Counts{}, nil
		}
		keys, err := partitions.of(task.Number)
		if err != nil {
			return Counts{}, err
		}
		// A heavy partition is still being merged when the others are done.
		mergers := max(mergers, int(float64(plan.budget.Workers)*shuffle.Share(keys)+0.75))
		t := reduceTask{
			runner: run.runner, part: partTarget{run.output, selected.partOf(task.Number)}, header: header,
			merge: func(ctx context.Context, w io.Writer) (spill.Counts, error) {
				if resorts {
					return run.resort(ctx, task, resorter, shuffle, w, memory)
				}
				return merge(ctx, keys, plan.finalSort().fold, w, mergers, memory/tasks)
			},
		}
		if partitions.count > 1 || plan.job.Empty == MuteEmpty {
			t.isEmpty = func(ctx context.Context) (bool, error) { return shuffle.IsEmpty(ctx, keys) }
		}
		return t.reuseOrRun(ctx, task, keys)
	})
}

// eachPartition runs the reduce tasks in order, on so many workers, and adds up their counts.
func (run *execution) eachPartition(ctx context.Context, partitions, workers int, reduce func(context.Context, Task) (Counts, error)) error {
	var next atomic.Int64
	var counting sync.Mutex
	group, ctx := errgroup.WithContext(ctx)
	for worker := range workers {
		group.Go(func() error {
			for p := int(next.Add(1) - 1); p < partitions; p = int(next.Add(1) - 1) {
				counts, err := reduce(ctx, Task{Phase: Reducing, Number: p, Worker: worker})
				if err != nil {
					return err
				}
				counting.Lock()
				err = run.result.add(&counts)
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

// cutPartitions finds the range of keys that goes to each reduce task.
func cutPartitions(ctx context.Context, plan *Plan, shuffle *spill.Shuffle, sample *keySample, memory int, ranges *keyRanges) (err error) {
	ranges.count = plan.job.Reducers
	switch plan.decisions.Partitioning {
	case BySampledRanges:
		err = sample.cut(plan.sharedRanges(shuffle.Records(), sample.Bytes), ranges)
		ranges.count = len(ranges.cuts) + 1
	case ByCountedRanges:
		err = cutByCounting(ctx, plan, shuffle, memory, ranges)
	default: // a key starts with its partition
		for p := 1; p < ranges.count && err == nil; p++ {
			err = ranges.cutAt(plan.finalSort().order.PartitionStart(p))
		}
	}
	return err
}
