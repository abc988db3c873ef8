package sortcmd

import (
	"cmp"

	"linemill/engine"
	"linemill/engine/ops"
	"linemill/engine/output"
	"linemill/engine/record"
	"linemill/engine/table"
	"linemill/internal/command/cmdline"
)

func (o *options) job(in engine.Input, set *table.Columns, header []byte, target output.Target) engine.Job {
	stage := engine.Stage{Inputs: []engine.Input{in}, Order: o.order(set), Reducers: 1, IsSorted: o.merge}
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
		tuning.Memory = cmp.Or(tuning.Memory, cmdline.MemoryForTop(o.top))
	}
	return engine.Job{Stages: []engine.Stage{stage}, Format: o.format, Header: header, Output: target, Tuning: tuning}
}
