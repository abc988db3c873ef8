package runcmd

// This file makes a job's steps of the flags.

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"linemill/engine"
	"linemill/engine/command"
	"linemill/engine/ops"
	"linemill/engine/ops/aggregate"
	"linemill/engine/proc"
	"linemill/engine/record"
	"linemill/engine/table"
	"linemill/internal/command/cmdline"
	"linemill/internal/message"
	"linemill/internal/observe/show"
	"linemill/sortx"
	"linemill/sortx/keys"
)

var builtinCombiners = []string{"@sum", "@min", "@max"}

func (o *options) checkSteps() error {
	for _, step := range []struct {
		flag, value string
		builtins    []string
	}{
		{"map", o.mapper, []string{"@words", fieldsPrefix + "F,F..."}},
		{"combine", o.combiner, builtinCombiners},
		{"partitioner", o.partitioner, []string{"@hash", "@range"}},
	} {
		isFields := step.flag == "map" && strings.HasPrefix(step.value, fieldsPrefix)
		if isBuiltin(step.value) && !slices.Contains(step.builtins, step.value) && !isFields {
			return message.Usagef("--%s has no built-in %s: choose from %s", step.flag, step.value, strings.Join(step.builtins, ", "))
		}
	}
	if name, column, isCall := strings.Cut(o.reducer, "("); isCall && strings.HasSuffix(column, ")") {
		if _, err := aggregate.ParseResults("@"+name, false); err == nil { // as SQL spells it
			return message.Usagef("%s is no command; built-in reducers are written as in -r @count,@sum=3", o.reducer)
		}
	}
	c, err := o.parseColumns()
	if err != nil {
		return err
	}
	switch {
	case c.results == nil && o.total:
		return message.Usagef("--total needs an aggregate as the reducer, such as -r @sum=2")
	case c.results == nil && o.table.Missing != nil && !o.table.HasWhere() && !isBuiltin(o.combiner) && !slices.ContainsFunc(c.keys.Keys, func(k keys.Key) bool { return k.IsNumeric() }):
		return message.Usagef("--na needs an aggregate as the reducer, such as -r @sum=2, a numeric key, or --where")
	case o.batchFiles && slices.ContainsFunc([]*table.Columns{c.all, &c.where.Columns, cmp.Or(c.picked, c.all)}, (*table.Columns).HasFile):
		return message.Usagef("--batch-files gives one task many files, so it does not go with @file")
	case isBuiltin(o.combiner) && c.keys.HasFile():
		return message.Usagef("a built-in combiner cannot group by @file; drop it")
	case o.combiner == "":
	case isBuiltin(o.combiner) && isBuiltin(o.reducer) && o.combiner != o.reducer && !needsAllRecords(c.results):
		return message.Usagef("the combiner %s would change what %s finds; use the same for both, or no combiner", o.combiner, o.reducer)
	case needsAllRecords(c.results):
		return message.Usagef("a combiner would change the records that %s reads; drop it, since %[1]s combines by itself", o.reducer)
	}
	return nil
}

// needsAllRecords reports whether some result changes if records are combined first.
func needsAllRecords(results []aggregate.Result) bool {
	return slices.ContainsFunc(results, func(r aggregate.Result) bool {
		return r.Function != aggregate.Sum && r.Function != aggregate.Min && r.Function != aggregate.Max
	})
}

// stage puts the job's steps together, and says how to show its records.
func (o *options) stage(c *columns, t *table.Table, mapped *table.Output) (engine.Stage, show.Lens) {
	stage := engine.Stage{Reducers: o.reducers, SharesReducer: o.sharesReducer, FixedRanges: o.splitSize > 0}
	picksRows := c.top > 0 || o.reducer == "@first"
	in, lens := cmdline.RowsIf(picksRows && o.mapper == "", t, c.where), show.Lens{Key: show.GroupKey(c.keys)}
	if c.picked != nil {
		in.Columns = &table.Columns{Keys: slices.Concat(c.picked.Keys, c.where.Columns.Keys), Dialect: t.Dialect}
	}
	if o.reducers > 0 {
		o.addShuffle(&stage, c)
	}
	fields := c.fields()
	switch {
	case o.hasMapCommand():
		mapper := command.Mapper{Command: proc.Shell(o.mapper), Verbatim: o.raw, MustRead: o.mustRead, Table: mapped}
		if picksRows {
			mapper.After = func(next record.Sink) record.Sink { // the mapper's header has settled the dialect by then
				return (&table.Where{Columns: table.Columns{Dialect: c.keys.Dialect}, SkipsBlankRows: c.keys.Dialect.IsTable}).Transform(next)
			}
		}
		in.Mapper = mapper
	case o.mapper == "@words":
		in.Mapper = ops.Map(ops.Words)
	case fields != nil:
		in.Mapper = ops.Map(fields.Transform)
	}

	switch {
	case c.results != nil:
		reducer := o.aggregate(c, c.results)
		if fields != nil && stage.Combiners == nil && stage.Partitioner == nil {
			if fused, ok := reducer.Fused(fields); ok {
				reducer, in.Mapper, stage.Columns, lens = fused, nil, nil, fusedLens(lens, fields)
			}
		}
		stage.Reducer, lens.Sorted, lens.Note = reducer, reducer.Describe, o.aggregateNote()
	case c.top > 0:
		stage.Reducer = ops.Top(c.top, c.keys, record.Lines.Terminator())
		lens.Note = fmt.Sprintf("A record is dropped as soon as %d others of its key are known to come before it.", c.top)
	case o.reducer == "@first":
		stage.Reducer = ops.First(1, record.Lines.Terminator())
	case o.reducer != "":
		stage.Reducer = command.Reducer{Command: proc.Shell(o.reducer)}
	}
	stage.Inputs = []engine.Input{in}
	return stage, lens
}

// fields returns nil unless the mapper is @fields.
func (c *columns) fields() *ops.Fields {
	if c.picked == nil {
		return nil
	}
	// Only a bare count of plain text counts empty lines, as uniq -c does.
	d := &c.picked.Dialect
	skipsBlankRows := d.IsTable && (d.Syntax != table.JSON || c.results != nil) || c.results != nil && (c.readsRest() || !aggregate.IsBare(c.results))
	return &ops.Fields{Set: c.picked, SkipsBlankRows: skipsBlankRows}
}

// addShuffle says how records get from the mapper to the reducer.
func (o *options) addShuffle(stage *engine.Stage, c *columns) {
	stage.Order, stage.Columns, stage.ByRanges = c.keys.Order(sortx.ByRecord), c.all, o.partitioner == "@range"
	if o.stable {
		stage.Order.Ties = sortx.ByArrival
	}
	if o.hasPartitionerCommand() {
		stage.Partitioner = command.Partitioner{Command: proc.Shell(o.partitioner)}
	}
	switch {
	case o.combiner == "" || isBuiltin(o.combiner) && o.combiner == o.reducer: // the reducer combines by itself
	case isBuiltin(o.combiner):
		results, _ := aggregate.ParseResults(o.combiner, false) // it is one of builtinCombiners
		combiner := o.aggregate(c, results)
		combiner.KeepsPlaces = true
		stage.Combiners = []engine.Reducer{combiner}
	default:
		stage.Combiners = []engine.Reducer{command.Reducer{Command: proc.Shell(o.combiner)}}
	}
}

func (o *options) aggregate(c *columns, results []aggregate.Result) aggregate.Reducer {
	return aggregate.Reducer{Keys: c.keys, Results: results, IsStable: o.stable, KeepsBlankRows: c.picked != nil}
}

// ownHeader returns the header of a job that has no map command, or nil. A job has one if it
// names a column, filters, or takes the top rows; unless a reducer command makes other rows.
func (o *options) ownHeader(c *columns, t *table.Table) []byte {
	isNamed := slices.ContainsFunc(c.all.Keys, goesByName) || c.picked != nil && slices.ContainsFunc(c.picked.Keys, goesByName)
	switch {
	case !o.table.Header:
		return nil
	case c.results != nil:
		return o.header(c, c.names)
	case o.named || o.reducer != "" && !isBuiltin(o.reducer) || !isNamed && c.top == 0 && !o.table.HasWhere():
		return nil
	case o.mapper == "":
		return t.Header
	case c.names == nil:
		return nil
	}
	var names [][]byte
	for _, name := range c.names {
		names = append(names, []byte(name))
	}
	return append(t.Dialect.AppendRow(nil, names), '\n')
}

func goesByName(k keys.Key) bool { return k.Column != "" || k.IsDerived() }

// header returns the row that names an aggregate's columns, given the names of those that
// it reads. A bare function by numbered keys has none, as in a pipeline.
func (o *options) header(c *columns, names []string) []byte {
	if c.results == nil || names == nil || o.named || aggregate.IsBare(c.results) && !slices.ContainsFunc(c.keys.Keys, goesByName) {
		return nil
	}
	// These may be of another task than that which placed the columns.
	own, _ := o.parseColumns()
	own.keys.Dialect = c.keys.Dialect
	if own.all.Dialect = c.keys.Dialect; own.all.Resolve(names) != nil {
		return nil
	}
	reducer := o.aggregate(own, own.results)
	return reducer.Header(names)
}

func isBuiltin(command string) bool { return strings.HasPrefix(command, "@") }

func (o *options) hasMapCommand() bool { return o.mapper != "" && !isBuiltin(o.mapper) }

func (o *options) hasPartitionerCommand() bool {
	return o.partitioner != "" && !isBuiltin(o.partitioner)
}

// readsFields reports whether linemill itself reads the fields of the input.
func (o *options) readsFields() bool { return !o.hasMapCommand() && o.mapper != "@words" }
