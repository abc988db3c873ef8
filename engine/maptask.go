package engine

// This file is a map task: it takes one split through the mapper, and into sorted runs or
// a part of the output.

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"linemill/engine/input"
	"linemill/engine/record"
	"linemill/engine/table"
	"linemill/spill"
)

// A mapOutput is all that a map task leaves, or all tasks together: sorted runs, and
// what was counted and noticed on the way.
type mapOutput struct {
	runs    []*spill.Run // none if the task's records went to a pool, or to a part
	skipped []input.BadRecord
	logged  []spill.Extent // the skipped records before those, which are in the job's log
	header  []byte         // of the job's output, once all tasks are together

	// The cache saves the exported fields as they are.
	Counts Counts
	Start  table.Start // of what the map command wrote
	// InputColumns and StageColumns say which of the columns that each names were found.
	InputColumns, StageColumns table.Coverage
	Sample                     keySample
	// UnreadBy is the map command, if it wrote output without reading its split.
	UnreadBy string
}

func (w *worker) mapTask(ctx context.Context, task Task) (*mapOutput, error) {
	var cached *cachedTask
	if w.job.Cache != nil {
		cached = w.openMapTask(ctx, task)
		defer cached.close()
		if cached.saved != nil {
			return w.reuse(ctx, cached, w.job.Header)
		}
	}
	retries := mapRetries{maySkip: w.outputs.maySkip()}
	for ; ; task.Attempt++ {
		a := newMapAttempt(w.newAttempt(task, MapperRole, cached), retries.dropped, retries.maySkip, w.skipLog)
		failure := a.end(w.mapSplit(ctx, a))
		if a.output.Counts = a.Counts; failure == nil {
			if cached != nil {
				cached.save(&a.output)
			}
			return &a.output, nil
		}
		w.sorter.abort()
		if err := a.report(ctx, failure, ctx.Err() == nil && retries.allow(ctx, a, failure)); err != nil {
			return nil, err
		}
	}
}

func (w *worker) mapSplit(ctx context.Context, a *MapAttempt) error {
	if err := a.begin(); err != nil {
		return err
	}
	if w.plan.decisions.Partitioning == Unshuffled {
		return w.mapToPart(ctx, a)
	}
	return w.mapToRuns(ctx, a)
}

func (w *worker) mapToPart(ctx context.Context, a *MapAttempt) (err error) {
	if a.part, err = w.output.Part(ctx, w.partOf(a.Task), w.plan.mayRetry(a.Task)); err != nil {
		return err
	}
	defer a.part.Abort()
	if a.Out, err = a.toPart(a.part, w.job.Header); err == nil {
		err = a.input.Mapper.Map(ctx, a)
	}
	if a.Counts.MapOutput = a.Counts.Output; err != nil {
		return err
	}
	return a.part.Commit()
}

// mapToRuns takes a task's records through the stage's sorts. A combiner or a partitioner
// reads the task's whole output, sorted, and what it writes is sorted again:
//
//	mapper → sort → combiner → sort → partitioner → sort → the shuffle's store
//
// So a combiner may change keys. The runs between the sorts live in stores of their own.
func (w *worker) mapToRuns(ctx context.Context, a *MapAttempt) error {
	stage, memory := &w.plan.stages[0], w.plan.budget.Combiner/2
	early := stage.sorts[:len(stage.sorts)-1]
	var stores []*spill.Store
	for i := range early {
		stores = append(stores, w.plan.newStore(&early[i], 1, 2*memory, memory/len(early)))
		defer stores[i].Close()
	}
	stores = append(stores, w.store)

	sink, err := w.beginSort(a, &stage.sorts[0], stores[0])
	if err != nil {
		return err
	}
	sink = record.Count(&a.Counts.MapOutput, a.traceRecords(AtMapOutput, sink))
	a.Out = a.toSink(cover(stage.Columns, &a.output.StageColumns, sink))
	if err := a.input.Mapper.Map(ctx, a); err != nil {
		return err
	}

	for i := range early {
		runs, err := w.sorter.finish()
		if err != nil || len(runs) == 0 {
			return err
		}
		sorted, err := stores[i].Gather(ctx, runs, 1, memory)
		if err == nil {
			sink, err = w.beginSort(a, &stage.sorts[i+1], stores[i+1])
		}
		if err == nil {
			err = a.reduceEarly(ctx, &early[i], &keyRange{shuffle: sorted, workers: 1, memory: memory}, sink)
		}
		if err != nil {
			return err
		}
	}
	if !w.sorter.isPool {
		a.output.runs, err = w.sorter.finish()
	}
	return err
}

// beginSort returns the sink for one of a task's sorts. That is the worker's pool, if the
// task's records may join those of its other tasks.
func (w *worker) beginSort(a *MapAttempt, sort *sortPlan, store *spill.Store) (record.Sink, error) {
	pools := w.plan.pools(a.Task)
	if !pools {
		if err := w.finishPool(); err != nil {
			return nil, err
		}
	}
	sink, err := w.sorter.begin(a.Task, sort, store, pools)
	if store == w.store && w.plan.decisions.Partitioning == BySampledRanges {
		sink = a.output.Sample.takeFrom(sort.order, sink)
	}
	return sink, err
}

// reduceEarly gives a task's sorted records to a combiner or the partitioner.
func (a *MapAttempt) reduceEarly(ctx context.Context, sort *sortPlan, sorted *keyRange, next record.Sink) error {
	if a.Role = sort.role; a.Role == CombinerRole {
		a.Counts.CombineInput = a.Counts.MapOutput + a.Counts.CombineOutput
		next = record.Count(&a.Counts.CombineOutput, a.traceRecords(AtCombineOutput, next))
	}
	return sort.reader.Reduce(ctx, &ReduceAttempt{
		Attempt: a.Attempt, Order: sort.order, Out: a.toSink(next), Partitions: 1, Records: sorted.shuffle.Records(), input: sorted,
	})
}

// mapRetries decides whether a map task is tried again.
type mapRetries struct {
	failures int         // of its commands, since a bad record was last found
	dropped  []BadRecord // in the order of the split
	maySkip  int
}

func (r *mapRetries) allow(ctx context.Context, a *MapAttempt, failure *TaskError) bool {
	if errors.Is(failure.Err, input.ErrLastLineGrew) || errors.Is(failure.Err, ErrDisturbed) {
		return true
	}
	job, find := &a.Plan.job, a.input.Mapper.Traits().FindBadRecords
	if r.failures++; failure.Role != "" && r.failures < job.MapAttempts {
		return true
	}
	if failure.Role != MapperRole || !job.SeeksBadRecords() || find == nil {
		return false
	}
	found, whyNot := find(ctx, a, r.maySkip-len(r.dropped)+1)
	if found == nil {
		failure.NoBadRecord = whyNot
		return false
	}
	failure.BadRecord = &found[len(found)-1].BadRecord
	if len(r.dropped)+len(found) > r.maySkip {
		failure.Err = tooManyBadRecords(failure.Err, job.SkipBadRecords)
		return false
	}
	r.failures, r.dropped = 0, append(r.dropped, found...)
	slices.SortFunc(r.dropped, func(a, b BadRecord) int { return cmp.Compare(a.Index, b.Index) })
	return true
}
