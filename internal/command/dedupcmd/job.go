package dedupcmd

import (
	"io"

	"linemill/engine"
	"linemill/engine/input"
	"linemill/engine/ops"
	"linemill/engine/ops/dedup"
	"linemill/engine/table"
	"linemill/internal/command/cmdline"
	"linemill/internal/message"
	"linemill/internal/observe"
	"linemill/internal/observe/show"
	"linemill/sortx/keys"
)

func (o *options) job(inputs []string, stdout, stderr io.Writer) (observe.Job, error) {
	set, err := o.keySet()
	if err != nil {
		return observe.Job{}, err
	}
	where, err := o.table.Where()
	if err != nil {
		return observe.Job{}, err
	}
	target, err := o.output.Target(stdout)
	if err != nil {
		return observe.Job{}, err
	}
	files, err := cmdline.ListInputs(inputs, "", stdout, stderr)
	if err != nil {
		return observe.Job{}, err
	}
	t, err := o.open(files, set, where)
	if err != nil {
		return observe.Job{}, err
	}

	stage := engine.Stage{Inputs: []engine.Input{cmdline.RowsIf(len(o.keys) > 0 && t.Dialect.Syntax != table.JSON, t, where)}, Reducers: 1}
	reducer := dedup.Reducer{KeepsLast: o.keepsLast, IgnoresCR: (t.Dialect.IsTable || len(o.keys) > 0) && !o.zero}
	lens := show.Lens{Note: "Records are numbered as SPLIT:RECORD, and a hash table drops the repeats that it sees."}
	if len(set.Keys) == 0 && set.Dialect.Syntax == table.CSV {
		set.Keys = []keys.Key{{Start: keys.Position{Field: 1}}}
	}
	if len(set.Keys) > 0 {
		stage.Columns, reducer.Keys, lens.Key = set, set, show.GroupKey(set)
	}
	stage.Reducer, lens.Sorted = reducer, reducer.Describe
	job := engine.Job{
		Stages: []engine.Stage{stage, ops.InInputOrder(t.Format().Terminator())},
		Format: t.Format(), Header: t.Top, Output: target, Tuning: o.tuning,
	}
	return observe.Job{Job: job, Lens: lens}, nil
}

// keySet returns the columns to compare, which may be none.
func (o *options) keySet() (*table.Columns, error) {
	if o.separator == '\n' && !o.zero {
		return nil, message.Usagef("a newline ends a record, and cannot separate its fields")
	}
	set := &table.Columns{GroupsByAll: true}
	for _, spec := range o.keys {
		key, err := keys.Parse(spec, o.table.Header)
		if err != nil {
			return nil, message.Usagef("%w", err)
		}
		set.Keys = append(set.Keys, key)
	}
	return set, nil
}

// open reads files as their users see them, if there is a key, a test, a header or CSV. Else a line
// is its very bytes, as it is to awk.
func (o *options) open(files []input.File, set *table.Columns, where *table.Where) (*table.Table, error) {
	options := o.table.Options(table.Dialect{Syntax: table.Separated, Separator: o.separator}, set, &where.Columns)
	options.Zero, options.PrintsHeader, options.ParsesJSON = o.zero, true, true
	if options.Use == table.ByFields {
		options.TrustsNames, options.Returns = true, table.KeepReturns
	}
	return cmdline.OpenTable(files, options)
}
