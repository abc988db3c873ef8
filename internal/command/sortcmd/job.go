package sortcmd

import (
	"runtime"

	"linemill/engine"
	"linemill/engine/input"
	"linemill/engine/output"
	"linemill/engine/record"
	"linemill/engine/table"
	"linemill/sortx"
)

// topMemory is ample for a worker that drops nearly all it reads, and topRecord
// for each line that is wanted.
const topMemory, topRecord = 32 << 20, 1 << 10

func (o *options) job(source *input.Source, set *table.Columns, header []byte, target output.Target) engine.Job {
	job := engine.Job{
		Inputs:  []engine.Input{{Source: source}},
		Shuffle: engine.Shuffle{Format: o.format, Order: o.order(set), Reducers: 1, IsSorted: o.merge},
		Header:  header, Output: target, Tuning: o.tuning,
	}
	if set.Dialect.HasQuotes() || o.top >= 0 { // GNU sort takes a field that no line has for empty
		job.Columns = set
	}
	if o.unique || o.count {
		job.Reduce.Fold = o.distinct(set)
	}
	if o.top >= 0 {
		job.First, job.Reduce.After = max(o.top, 1), keepFirst(o.top)
		if o.count {
			job.Reduce.Format = record.Prefixed{}
		}
		if job.Memory == 0 {
			job.Memory = min(engine.DefaultMemory(), topMemory*runtime.GOMAXPROCS(0)+min(o.top, 1<<40)*topRecord)
		}
	}
	return job
}

// keepFirst returns a stage that ends the job after n records.
func keepFirst(n int) record.Stage {
	return func(next record.Sink) record.Sink {
		left := n
		return record.SinkFunc(func(b *sortx.Block) error {
			wanted := b.Slice(0, min(left, len(b.Spans)))
			if err := next.Put(&wanted); err != nil {
				return err
			}
			if left -= len(wanted.Spans); left == 0 {
				return engine.ErrEnough
			}
			return nil
		})
	}
}
