package runcmd

// This file tells the observers what they cannot see in the engine's events.

import (
	"fmt"
	"strings"

	"linemill/engine/input"
	"linemill/engine/ops"
	"linemill/engine/record"
	"linemill/engine/table"
	"linemill/internal/command/cmdline"
	"linemill/internal/observe/check"
	"linemill/internal/observe/progress"
	"linemill/internal/observe/show"
	"linemill/sortx"
)

// aggregateNote says where an aggregate departs from the textbook.
func (o *options) aggregateNote() string {
	if o.reducer == "@count" {
		return "@count needs only the keys, so the rest of each record is dropped at once."
	}
	return fmt.Sprintf("%s folds each key's records as they come, so only subtotals are sorted: \"KEY: VALUES (of RECORDS)\".", o.reducer)
}

// fusedLens shows each record as the fields would have written it.
func fusedLens(lens show.Lens, fields *ops.Fields) show.Lens {
	var in sortx.Block
	var out []byte
	sink := fields.Transform(record.SinkFunc(func(b *sortx.Block) error {
		if len(b.Spans) > 0 {
			out = b.Record(0)
		}
		return nil
	}))
	mapped := func(record []byte) []byte {
		in.Reset()
		in.Append(record)
		out = nil
		_ = sink.Put(&in) // a malformed record fails its task
		return out
	}
	return show.Lens{IsFused: true, Record: mapped, Key: func(record []byte) []byte { return lens.Key(mapped(record)) }}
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
				return fmt.Sprintf("--splits %d and %s", n, cmdline.CutFlag(kind))
			}
			return fmt.Sprint("--splits ", n)
		}
	}
	if o.mayBatchFiles() && !o.batchFiles {
		speedups.Batches = "--batch-files"
	}
	return speedups
}
