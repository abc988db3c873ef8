package sortcmd

import (
	"cmp"
	"runtime"

	"linemill/engine/ops"

	"linemill/engine"
	"linemill/engine/input"
	"linemill/engine/output"
	"linemill/engine/record"
	"linemill/engine/table"
)

// topMemory is ample for a worker that drops nearly all it reads, and topRecord
// for each line that is wanted.
const topMemory, topRecord = 32 << 20, 1 << 10

func (o *options) job(source *input.Source, set *table.Columns, header []byte, target output.Target) engine.Job {
	stage := engine.Stage{Inputs: []engine.Input{{Source: source}}, Order: o.order(set), Reducers: 1, IsSorted: o.merge}
	if set.Dialect.HasQuotes() || o.top >= 0 { // GNU sort takes a field that no line has for empty
		stage.Columns = set
	}
	var fold ops.Fold
	if o.unique || o.count {
		fold.New = o.distinct(set)
		stage.Reducer = fold
	}
	tuning := o.tuning
	if o.top >= 0 {
		if o.count {
			fold.Format = record.Prefixed{}
		}
		stage.Reducer = fold.Head(o.top)
		tuning.Memory = cmp.Or(tuning.Memory, min(engine.DefaultMemory(), topMemory*runtime.GOMAXPROCS(0)+min(o.top, 1<<40)*topRecord))
	}
	return engine.Job{Stages: []engine.Stage{stage}, Format: o.format, Header: header, Output: target, Tuning: tuning}
}
