package runcmd

// This file tells the observers what they cannot see in the engine's events.

import (
	"fmt"
	"strings"

	"linemill/engine"
	"linemill/engine/builtin"
	"linemill/engine/input"
	"linemill/engine/record"
	"linemill/engine/table"
	"linemill/internal/command/launch"
	"linemill/internal/observe/check"
	"linemill/internal/observe/progress"
	"linemill/internal/observe/show"
	"linemill/sortx"
)

// newLens says how to show the job's records, which a built-in reducer has
// begun to work on before they are sorted.
func (o *options) newLens(job *engine.Job, c *columns) show.Lens {
	lens := show.Lens{Key: show.GroupKey(c.keys)}
	plan, err := engine.NewPlan(*job)
	if err != nil { // running the job reports it
		return lens
	}
	aggregate, isAggregate := plan.Job().Reduce.Aggregate.(builtin.Aggregate)
	if !isAggregate {
		return lens
	}
	lens.Sorted = aggregate.Describe
	lens.Note = fmt.Sprintf("%s folds each key's records as they come, so only subtotals are sorted: \"KEY: VALUES (of RECORDS)\".", o.reducer)
	if o.reducer == "@count" {
		lens.Note = "@count needs only the keys, so the rest of each record is dropped at once."
	}
	if plan.Decisions().FusesProjection {
		key := lens.Key
		lens.Record = throughStage(job.Inputs[0].Map.Project.Stage)
		lens.Key = func(record []byte) []byte { return key(lens.Record(record)) }
	}
	return lens
}

// throughStage returns what a stage makes of one record.
func throughStage(stage record.Stage) show.View {
	var in sortx.Block
	var out []byte
	sink := stage(record.SinkFunc(func(b *sortx.Block) error {
		if len(b.Spans) > 0 {
			out = b.Record(0)
		}
		return nil
	}))
	return func(record []byte) []byte {
		in.Reset()
		in.Append(record)
		out = nil
		_ = sink.Put(&in) // a malformed record fails its task
		return out
	}
}

func (o *options) checkOptions(t *table.Table) check.Options {
	options := check.Options{Syntax: t.SyntaxOnACluster, SplitAdvice: "--header gives every mapper the file's header, and --split-by file keeps files whole"}
	options.OffersSharedReducer = true
	options.OffersBatches = o.mayBatchFiles()
	if o.table.Header {
		options.SplitAdvice = "--split-by file keeps files whole"
	}
	return options
}

func (o *options) mayBatchFiles() bool {
	return o.hasMapCommand() && o.splitBy.Place != table.Nowhere && !strings.Contains(o.mapper, "LINEMILL_INPUT")
}

// speedups offers no flag that the user has ruled out.
func (o *options) speedups() (speedups progress.Speedups) {
	if o.hasMapCommand() && o.splits == 0 && o.splitSize == 0 && o.splitBy.Place != table.Nowhere {
		speedups.Splits = func(n int, kind input.Kind) string {
			if kind != input.Plain {
				return fmt.Sprintf("--splits %d and %s", n, launch.CutFlag(kind))
			}
			return fmt.Sprint("--splits ", n)
		}
	}
	if o.mayBatchFiles() && !o.batchFiles {
		speedups.Batches = "--batch-files"
	}
	return speedups
}
