package engine

// This file runs a job whose files are sorted already. Each file is then a run as it
// stands, so there is no map phase, and output starts as soon as input does.

import (
	"context"
	"io"
	"sync"

	"linemill/codec"
	"linemill/engine/input"
	"linemill/engine/record"
	"linemill/engine/table"
	"linemill/sortx"
	"linemill/spill"
)

// scanMemory is about what reading a file takes besides its decoder, with the garbage that
// the collector allows beside it.
const scanMemory = 2 << 20

func (run *execution) mergeSortedFiles(ctx context.Context) (*Result, error) {
	plan, job := run.plan, &run.plan.job
	source := job.Inputs[0].Source
	files, coverages := make([]spill.SortedFile, len(source.Files)), make([]table.Coverage, len(source.Files))
	for i := range files {
		files[i].Memory = scanMemory + min(codec.ByName(source.Files[i].Path).ReaderMemory(), serialDecoderMemory)
		files[i].Scan = func(ctx context.Context, giants spill.Giants, put func(*sortx.Block) error) error {
			return scanUntilDone(ctx, source, i, record.NewLonePass(giants.Size, giants.Await), cover(job.Columns, &coverages[i], record.SinkFunc(put)))
		}
	}
	config := run.store.Config
	config.Memory = plan.budget.Memory - plan.budget.FileList // no other share is in use
	t := reduceTask{
		runner: run.runner, part: partTarget{run.output, 0}, header: job.Header,
		merge: func(ctx context.Context, w io.Writer) (spill.Counts, error) {
			return spill.MergeSorted(ctx, config, files, plan.budget.OpenFiles, plan.finalSort().fold, w)
		},
	}
	run.runner.events.emit(PhaseStarted{Mapping}) // progress goes by the input that is read
	counts, err := t.run(ctx, Task{Phase: Reducing})
	if err != nil {
		return nil, err
	}
	if job.Columns != nil && job.First == 0 { // else some records were not read
		var all table.Coverage
		for _, coverage := range coverages {
			all.Add(coverage)
		}
		if err := job.Columns.CheckFound(all); err != nil {
			return nil, err
		}
	}
	counts.MapInput = counts.ReduceInput
	run.result.Counts = counts
	return run.publish(ctx, nil)
}

// scanUntilDone scans a file, but returns when ctx ends, even if a pipe is silent then.
func scanUntilDone(ctx context.Context, source *input.Source, file int, giants *record.Pass, sink record.Sink) error {
	var putting sync.Mutex
	scanned := make(chan error, 1)
	go func() {
		scanned <- source.ScanFile(ctx, file, giants, record.SinkFunc(func(b *sortx.Block) error {
			putting.Lock()
			defer putting.Unlock()
			if err := ctx.Err(); err != nil {
				return err
			}
			return sink.Put(b)
		}))
	}()
	select {
	case err := <-scanned:
		return err
	case <-ctx.Done():
		putting.Lock() // the sink is not called after this
		defer putting.Unlock()
		return ctx.Err()
	}
}
