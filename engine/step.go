package engine

import (
	"iter"

	"linemill/engine/proc"
	"linemill/engine/record"
	"linemill/engine/table"
	"linemill/sortx"
	"linemill/spill"
)

// A Step is what a mapper, combiner or reducer does to its records:
//
//	map:              split → Project → Before →┐
//	                                            ├→ Command → After → onwards
//	combine, reduce:  merge → Fold ────────────→┘
//
// Any of these may be left out, and then the records pass unchanged.
type Step struct {
	Project Projection
	Before  record.Stage

	// Fold is given the order of the items that it will read.
	Fold func(*sortx.Order) spill.Fold
	// Aggregate replaces Fold, and does most of its work before the sort.
	Aggregate Aggregate

	Command *proc.Command
	// Feed ends each record for a map command; nil is the job's format.
	Feed record.Format
	// Verbatim feeds a map command its split's very bytes, and adds no terminator.
	Verbatim bool
	// Format is that of the bytes which Command, or else Fold, writes; nil is the job's.
	Format record.Format

	After record.Stage
	// Terminator ends each record that After hands to the job's output; nil is
	// that of the job's format.
	Terminator []byte

	// Attempts is how often a task is tried if its command fails; 0 is once.
	// A combiner and a partitioner go by the mapper's.
	Attempts int
}

// A Projection is a mapper that keeps some columns of each record.
type Projection interface {
	Stage(next record.Sink) record.Sink
	// Columns are those that it reads. The job fails if no record has one of them.
	Columns() *table.Columns
}

// An Aggregate is a reducer or combiner that works in two halves. Before the sort, an
// [Aggregator] turns records into partial results. After it, a fold merges those.
type Aggregate interface {
	NewAggregator(next record.Sink, memory int) Aggregator
	// Order and Fold are for the partial results.
	Order() sortx.Order
	Fold(*sortx.Order) spill.Fold

	// Fused returns an aggregate that does the projection's work too, or nil.
	Fused(Projection) Aggregate
	// KeepsCounts reports whether the partial results stand once for each record.
	KeepsCounts() bool
}

// An Aggregator passes its partial results on when its memory is full, and on Flush.
type Aggregator interface {
	record.Sink
	Flush() error
	Free()
}

// MapFunc returns a map step that calls f for each record, on many goroutines at once.
func MapFunc(f func(record []byte, emit func(record []byte)) error) Step {
	rewrite := record.Rewrite(func(out, in *sortx.Block) error {
		for i := range in.Spans {
			if err := f(in.Record(i), out.Append); err != nil {
				return err
			}
		}
		return nil
	})
	return Step{Before: rewrite}
}

// ReduceFunc returns a reduce step that calls f with each group's records, in order,
// on many goroutines at once. A record is valid until the next one. Each call of emit
// writes a line.
func ReduceFunc(f func(records iter.Seq[[]byte], emit func(line []byte)) error) Step {
	return Step{Fold: func(order *sortx.Order) spill.Fold {
		return func(in *sortx.Merger, out *spill.Output) error {
			groups, newline := order.Groups(in), record.Lines.Terminator()
			var text []byte
			records := func(yield func([]byte) bool) {
				for it := groups.Item(); it != nil; it = groups.Item() {
					text = order.AppendRecord(text[:0], it)
					for range it.Count {
						if !yield(text) {
							return
						}
					}
				}
			}
			for groups.Next() {
				if err := f(records, func(line []byte) { out.Repeat(1, line, newline) }); err != nil {
					return err
				}
				out.CountGroups(1)
			}
			return nil
		}
	}}
}
