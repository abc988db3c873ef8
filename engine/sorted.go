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

// sortedFiles are a reduce task's input, in place of a shuffle.
type sortedFiles struct {
	files     []spill.SortedFile
	config    spill.Config
	openFiles int
}

func (s *sortedFiles) merge(ctx context.Context, fold spill.Fold, w io.Writer) (spill.Counts, error) {
	return spill.MergeSorted(ctx, s.config, s.files, s.openFiles, fold, w)
}

func (*sortedFiles) isEmpty(context.Context) (bool, error) { return false, nil } // only reading would tell

func (e *execution) mergeSortedFiles(ctx context.Context) (*Result, error) {
	stage, budget := &e.plan.stages[0], e.plan.budget
	in, source := stage.Inputs[0], stage.Inputs[0].Source
	sorted := &sortedFiles{config: e.store.Config, openFiles: budget.OpenFiles}
	sorted.config.Memory = budget.Memory - budget.FileList // no other share is in use
	coverages := [2][]table.Coverage{make([]table.Coverage, len(source.Files)), make([]table.Coverage, len(source.Files))}
	for i, f := range source.Files {
		sorted.files = append(sorted.files, spill.SortedFile{
			Memory: scanMemory + min(codec.ByName(f.Path).ReaderMemory(), serialDecoderMemory),
			Scan: func(ctx context.Context, giants spill.Giants, put func(*sortx.Block) error) error {
				sink := cover(in.Columns, &coverages[0][i], in.Filter.Into(cover(stage.Columns, &coverages[1][i], record.SinkFunc(put))))
				return scanUntilDone(ctx, source, i, record.NewLonePass(giants.Size, giants.Await), fromFile(f.Path, sink))
			},
		})
	}
	e.events.emit(PhaseStarted{Mapping}) // progress goes by the input that is read
	counts, err := e.reduceTask(ctx, Task{Phase: Reducing}, partition{input: sorted, count: 1, header: e.job.Header})
	if err != nil {
		return nil, err
	}
	for i, columns := range []*table.Columns{in.Columns, stage.Columns} {
		if columns == nil || stage.finalSort().traits.Least > 0 { // then some records were not read
			continue
		}
		var all table.Coverage
		for _, coverage := range coverages[i] {
			all.Add(coverage)
		}
		if err := columns.CheckFound(all); err != nil {
			return nil, err
		}
	}
	counts.MapInput = counts.ReduceInput
	e.result.Counts = counts
	return e.publish(ctx, nil)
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
