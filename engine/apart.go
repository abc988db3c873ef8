package engine

// This file runs the two halves of a job apart, for a caller that has a shuffle of its
// own. Each of many processes maps a share of the input, or reduces one partition.

import (
	"context"
	"errors"
	"io"

	"linemill/engine/table"
	"linemill/sortx"
	"linemill/spill"
)

// Findings are what the map tasks of one share have noticed, and can be judged only
// beside those of all other shares.
type Findings struct {
	// Tasks is 0 if the share had no split, and then nothing else is set.
	Tasks int
	// These are as in a [MapOutput]:
	Starts             []table.Start // of the first tasks that wrote anything
	Projected, Columns table.Coverage
	UnreadBy           string
}

// Header returns the one that the share's mapper wrote, or nil.
func (f *Findings) Header() []byte {
	if len(f.Starts) == 0 {
		return nil
	}
	return f.Starts[0].Header()
}

var errNotApart = errors.New("a job can run apart only with one input, no ranges of keys and no skipped records")

func startApart(job Job) (*execution, error) {
	plan, err := NewPlan(job)
	if err != nil {
		return nil, err
	}
	usesRanges := plan.decisions.Partitioning == ByCountedRanges || plan.decisions.Partitioning == BySampledRanges
	if len(job.Inputs) > 1 || usesRanges || job.IsSorted || job.SkipBadRecords > 0 {
		return nil, errNotApart
	}
	run, err := start(plan)
	if err != nil {
		run.close()
		return nil, err
	}
	return run, nil
}

// MapShare runs the map tasks of a job whose source is a share of the input, and hands
// their items to send, in order. With no reducers, the tasks write the job's output instead.
func MapShare(ctx context.Context, job Job, send func(partition int, it *sortx.Item) error) (*Result, Findings, error) {
	run, err := startApart(job)
	if err != nil {
		return nil, Findings{}, err
	}
	defer run.close()
	outputs, err := run.mapTasks(ctx, everyTask)
	if err == nil && job.Reducers > 0 {
		err = run.sendItems(ctx, inTaskOrder(outputs.runs.byTask), send)
	}
	if err != nil {
		return nil, Findings{}, err
	}
	findings := Findings{Tasks: outputs.tasks, Projected: outputs.projected[0], Columns: outputs.all.Columns, UnreadBy: outputs.all.UnreadBy}
	findings.Starts = outputs.firstStarts
	result, err := run.publish(ctx, &outputs.all)
	return result, findings, err
}

func (run *execution) sendItems(ctx context.Context, runs []*spill.Run, send func(int, *sortx.Item) error) error {
	order, memory := run.plan.finalSort().order, run.plan.budget.merge(run.store.Kept())
	shuffle, err := run.store.Gather(ctx, runs, run.plan.budget.Workers, memory)
	if err != nil {
		return err
	}
	fold := func(in *sortx.Merger, _ *spill.Output) error {
		for it := in.Next(); it != nil; it = in.Next() {
			if err := send(order.Partition(it), it); err != nil {
				return err
			}
		}
		return nil
	}
	_, err = shuffle.Merge(ctx, sortx.Range{}, fold, io.Discard, 1, memory)
	return err
}

// Judge returns the error that [Run] would after the map phase, given the findings of all
// shares in input order.
func (p *Plan) Judge(shares []Findings) error {
	_, err := p.gatherFindings(shares)
	return err
}

func (p *Plan) gatherFindings(shares []Findings) (*MapOutput, error) {
	outputs := newMapOutputs(p, nil, nil) // findings have no runs and no skipped records
	for i, share := range shares {
		if share.Tasks == 0 {
			continue
		}
		mapped := &MapOutput{Projected: share.Projected, Columns: share.Columns, UnreadBy: share.UnreadBy}
		if err := outputs.add(Task{Phase: Mapping, Number: i}, mapped); err != nil {
			return nil, err
		}
		for _, start := range share.Starts {
			if err := outputs.starts.Add(i, start); err != nil {
				return nil, err
			}
		}
	}
	return outputs.finish()
}

// ReducePartition judges the findings of all shares, and runs one reduce task on the items
// that [MapShare] has sent it. Those with equal keys must come in input order. The task
// writes the first and only part of the job's output, and the job's source is not read.
func ReducePartition(ctx context.Context, job Job, partition int, shares []Findings, items *sortx.Sequence) (*Result, error) {
	run, err := startApart(job)
	if err != nil {
		return nil, err
	}
	defer run.close()
	mapped, err := run.plan.gatherFindings(shares)
	if err != nil {
		return nil, err
	}
	if mapped.runs, err = run.store.Receive(items); err != nil {
		return nil, err
	}
	if err := run.reducePhase(ctx, mapped, selection(partition)); err != nil {
		return nil, err
	}
	return run.publish(ctx, mapped)
}
