package engine

// This file is a reduce task: it takes one partition through the reducer, and into a part
// of the output or the next stage's sort.

import (
	"cmp"
	"context"
	"errors"
	"io"

	"linemill/engine/record"
	"linemill/sortx"
	"linemill/spill"
)

// A partition is the input of one reduce task, and what the task must know besides.
type partition struct {
	input  sortedInput
	keys   sortx.Range
	count  int       // of all partitions
	header []byte    // of the job's output
	next   *nextSort // nil in the last stage
}

func (e *execution) reduceTask(ctx context.Context, task Task, p partition) (Counts, error) {
	var cached *cachedTask
	if e.job.Cache != nil {
		cached = e.openReduceTask(ctx, task, &p)
		defer cached.close()
		if cached.saved != nil {
			_, err := e.reuse(ctx, cached, p.header)
			return cached.saved.Counts, err
		}
	}
	sort := e.plan.stages[task.Stage].finalSort()
	for ; ; task.Attempt++ {
		a := &ReduceAttempt{Attempt: e.newAttempt(task, ReducerRole, cached), Order: sort.order, Partitions: p.count, input: p.input}
		err := a.begin()
		if err == nil && p.next != nil {
			err = a.reduceToSort(ctx, sort, p.next)
		} else if err == nil {
			err = e.reduceToPart(ctx, a, sort, p.header)
		}
		failure := a.end(err)
		if failure == nil {
			if cached != nil {
				cached.save(&mapOutput{Counts: a.Counts})
			}
			return a.Counts, nil
		}
		isRetried := errors.Is(err, ErrDisturbed) || failure.Role != "" && task.Attempt+1 < e.job.ReduceAttempts
		if err := a.report(ctx, failure, isRetried); err != nil {
			return Counts{}, err
		}
	}
}

func (e *execution) reduceToPart(ctx context.Context, a *ReduceAttempt, sort *sortPlan, header []byte) error {
	mayRetry := sort.traits.Command != nil && (e.job.ReduceAttempts > 1 || e.job.Cache != nil)
	part, err := e.output.Part(ctx, e.partOf(a.Task), mayRetry)
	if err != nil {
		return err
	}
	defer part.Abort()
	if a.Out, err = a.toPart(part, header); err != nil {
		return err
	}
	if sort.traits.IsOneToOne { // the merge counts the records, which may hold line breaks
		a.Out.bytes.terminator = nil
		defer func() { a.Counts.Output = a.merged }()
	}
	if err := sort.reader.Reduce(ctx, a); err != nil {
		return err
	}
	return part.Commit()
}

func (a *ReduceAttempt) reduceToSort(ctx context.Context, sort *sortPlan, next *nextSort) error {
	a.sinks = make(chan record.Sink, len(next.sorters))
	for _, s := range next.sorters {
		s.abort() // what an earlier attempt has left
		sink, err := s.begin(a.Task, next.sort, next.store, false)
		if err != nil {
			return err
		}
		a.Out = a.toSink(sink)
		a.sinks <- sink
	}
	if err := sort.reader.Reduce(ctx, a); err != nil {
		return err
	}
	for _, s := range next.sorters {
		runs, err := s.finish()
		if s.free(); err != nil {
			return err
		}
		next.runs = append(next.runs, runs...)
	}
	return nil
}

// A ReduceAttempt is what a reducer sees of its task.
type ReduceAttempt struct {
	*Attempt
	// Order is that of the items which the reducer reads.
	Order *sortx.Order
	Out   Output
	// Partitions is the number of tasks that share the keys.
	Partitions int
	// Records is how many a combiner or a partitioner is given.
	Records int64

	input  sortedInput
	merged int64            // records
	sinks  chan record.Sink // those of the next stage that no goroutine is using
}

// Merge writes the sorted items through a fold, in order. A nil fold writes their records as they are.
func (a *ReduceAttempt) Merge(ctx context.Context, fold spill.Fold, w io.Writer) error {
	if fold == nil {
		fold = spill.CopyRecords(a.Order, a.Plan.job.Format.Terminator())
	}
	if a.Role != ReducerRole {
		_, err := a.input.merge(ctx, fold, w)
		return err
	}
	counts, err := a.input.merge(ctx, fold, a.traceBytes(AtReduceInput, w))
	if a.merged = counts.Records; a.Task.Stage == 0 { // a later stage's records are none of the mappers'
		a.Counts.ReduceInput, a.Counts.ReduceGroups = counts.Records, counts.Groups
	}
	return err
}

// Forward is Merge for a reducer that feeds the next stage, where order does not matter. It
// calls send for many ranges of keys at once, each with a sink of its own.
func (a *ReduceAttempt) Forward(ctx context.Context, send func(in *sortx.Merger, next record.Sink) (groups int, err error)) error {
	if a.sinks == nil {
		return errors.New("the reducer feeds another stage, but none follows")
	}
	return a.Merge(ctx, func(in *sortx.Merger, out *spill.Output) error {
		sink := <-a.sinks
		defer func() { a.sinks <- sink }()
		groups, err := send(in, record.SinkFunc(func(b *sortx.Block) error {
			return cmp.Or(sink.Put(b), context.Cause(ctx)) // a fold that writes nothing is not stopped otherwise
		}))
		out.CountGroups(groups)
		return err
	}, io.Discard)
}

// IsEmpty reports whether there is no record to read.
func (a *ReduceAttempt) IsEmpty(ctx context.Context) (bool, error) { return a.input.isEmpty(ctx) }

// A sortedInput is what a reducer reads.
type sortedInput interface {
	merge(context.Context, spill.Fold, io.Writer) (spill.Counts, error)
	isEmpty(context.Context) (bool, error)
}

// A keyRange is some keys of a shuffle, and the means to merge them.
type keyRange struct {
	shuffle         *spill.Shuffle
	keys            sortx.Range
	workers, memory int
	cutsGroups      bool
}

func (r *keyRange) merge(ctx context.Context, fold spill.Fold, w io.Writer) (spill.Counts, error) {
	if r.cutsGroups {
		return r.shuffle.MergeUngrouped(ctx, r.keys, fold, w, r.workers, r.memory)
	}
	return r.shuffle.Merge(ctx, r.keys, fold, w, r.workers, r.memory)
}

func (r *keyRange) isEmpty(ctx context.Context) (bool, error) { return r.shuffle.IsEmpty(ctx, r.keys) }
