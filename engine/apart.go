package engine

// This file runs the two halves of a job apart, for a caller that has a shuffle of its
// own. Each of many processes maps a share of the input, or reduces one partition.

import (
	"context"
	"errors"
	"io"

	"linemill/engine/output"
	"linemill/engine/table"
	"linemill/sortx"
	"linemill/spill"
)

// Findings are what the map tasks of one share have noticed, and can be judged only
// beside those of all other shares.
type Findings struct {
	// Tasks is 0 if the share had no split, and then nothing else is set.
	Tasks int
	// These are as in a [mapOutput]:
	Starts                     []table.Start // of the first tasks that wrote anything
	InputColumns, StageColumns table.Coverage
	UnreadBy                   string
}

// Header returns the one that the share's mapper wrote, or nil.
func (f *Findings) Header() []byte {
	if len(f.Starts) == 0 {
		return nil
	}
	return f.Starts[0].Header()
}

// startApart refuses what only one process can do.
func startApart(plan *Plan, target output.Target) (*execution, error) {
	job, partitioning := &plan.job, plan.decisions.Partitioning
	e, err := start(plan, target)
	if len(job.Stages) > 1 || len(job.First().Inputs) > 1 || job.First().IsSorted || job.SkipBadRecords > 0 ||
		partitioning == ByCountedRanges || partitioning == BySampledRanges {
		err = errors.New("a job can run apart only with one stage, one input, no ranges of keys and no skipped records")
	}
	return e, err
}

// MapShare runs the map tasks of a job whose source is a share of the input, and hands
// their items to send, in order. With no reducers, the tasks write to the target instead.
func (p *Plan) MapShare(ctx context.Context, target output.Target, send func(partition int, it *sortx.Item) error) (*Result, Findings, error) {
	e, err := startApart(p, target)
	defer e.close()
	if err != nil {
		return nil, Findings{}, err
	}
	outputs, err := e.mapTasks(ctx)
	if err == nil && p.decisions.Partitioning != Unshuffled {
		err = e.sendItems(ctx, inTaskOrder(outputs.runs.byTask), send)
	}
	if err != nil {
		return nil, Findings{}, err
	}
	result, err := e.publish(ctx, nil)
	return result, Findings{outputs.tasks, outputs.firstStarts, outputs.inputColumns[0], outputs.all.StageColumns, outputs.all.UnreadBy}, err
}

func (e *execution) sendItems(ctx context.Context, runs []*spill.Run, send func(int, *sortx.Item) error) error {
	memory := e.plan.budget.merge(e.store.Kept())
	shuffle, err := e.store.Gather(ctx, runs, e.plan.budget.Workers, memory)
	if err != nil {
		return err
	}
	fold := func(in *sortx.Merger, _ *spill.Output) error {
		for it := in.Next(); it != nil; it = in.Next() {
			if err := send(e.store.Order.Partition(it), it); err != nil {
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

func (p *Plan) gatherFindings(shares []Findings) (*mapOutput, error) {
	outputs := newMapOutputs(p, nil, nil) // findings have no runs and no skipped records
	for i, share := range shares {
		if share.Tasks == 0 {
			continue
		}
		mapped := &mapOutput{InputColumns: share.InputColumns, StageColumns: share.StageColumns, UnreadBy: share.UnreadBy}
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
// that [Plan.MapShare] has sent it. Those with equal keys must come in input order. The task
// writes the first and only part of the job's output, and the job's source is not read.
func ReducePartition(ctx context.Context, job Job, partition int, shares []Findings, items *sortx.Sequence) (*Result, error) {
	job.Only = &Task{Phase: Reducing, Number: partition}
	plan, err := NewPlan(job)
	if err != nil {
		return nil, err
	}
	e, err := startApart(plan, job.Output)
	defer e.close()
	if err != nil {
		return nil, err
	}
	mapped, err := plan.gatherFindings(shares)
	if err == nil {
		mapped.runs, err = e.store.Receive(items)
	}
	if err == nil {
		err = e.reducePhase(ctx, 0, mapped)
	}
	if err != nil {
		return nil, err
	}
	return e.publish(ctx, nil)
}
