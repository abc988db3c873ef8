package dedupcmd

import (
	"io"

	"linemill/engine"
	"linemill/engine/dedup"
	"linemill/engine/input"
	"linemill/engine/table"
	"linemill/internal/command/launch"
	"linemill/internal/observe"
	"linemill/internal/observe/show"
	"linemill/sortx/keys"
)

func (o *options) job(inputs []string, stdout, stderr io.Writer) (observe.Job, error) {
	set, err := o.keySet()
	if err != nil {
		return observe.Job{}, err
	}
	target, err := o.output.Target(stdout)
	if err != nil {
		return observe.Job{}, err
	}
	files, err := launch.ListInputs(inputs, "", stdout, stderr)
	if err != nil {
		return observe.Job{}, err
	}
	t, err := o.open(files, set)
	if err != nil {
		return observe.Job{}, err
	}

	job := engine.Job{
		Inputs:  []engine.Input{{Source: t.Source}},
		Shuffle: engine.Shuffle{Format: t.Format(), Reducers: 1},
		Header:  t.Top, Output: target, Tuning: o.tuning,
	}
	reducer := dedup.Reducer{KeepsLast: o.keepsLast, IgnoresCR: (t.Dialect.IsTable || len(o.keys) > 0) && !o.zero, Terminator: job.Format.Terminator()}
	lens := show.Lens{Note: "Records are numbered as SPLIT:RECORD, and a hash table drops the repeats that it sees."}
	if len(set.Keys) == 0 && set.Dialect.Syntax == table.CSV {
		set.Keys = []keys.Key{{Start: keys.Position{Field: 1}}}
	}
	if len(set.Keys) > 0 {
		job.Columns, reducer.Keys, lens.Key = set, set, show.GroupKey(set)
	}
	job.Reduce.Aggregate, lens.Sorted = reducer, reducer.Describe
	return observe.Job{Job: job, Lens: lens}, nil
}

// keySet also refuses flags that make no sense together.
func (o *options) keySet() (*table.Columns, error) {
	switch {
	case o.table.CSV && o.zero:
		return nil, launch.Usagef("--csv and -z are incompatible")
	case o.separator == '\n' && !o.zero:
		return nil, launch.Usagef("a newline ends a record, and cannot separate its fields")
	}
	set := &table.Columns{GroupsByAll: true}
	for _, spec := range o.keys {
		key, err := keys.Parse(spec, o.table.Header)
		if err != nil {
			return nil, launch.Usagef("%w", err)
		}
		set.Keys = append(set.Keys, key)
	}
	return set, nil
}

// open reads files as their users see them, if there is a key, a header or CSV. Else a line
// is its very bytes, as it is to awk.
func (o *options) open(files []input.File, set *table.Columns) (*table.Table, error) {
	options := o.table.Options(table.Dialect{Syntax: table.Separated, Separator: o.separator}, set)
	options.Zero, options.PrintsHeader, options.ParsesJSON = o.zero, true, true
	if len(o.keys) > 0 {
		options.TrustsNames, options.Returns = true, table.KeepReturns
	}
	return launch.OpenTable(files, options)
}
