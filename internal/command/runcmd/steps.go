package runcmd

// This file makes a job's steps of the flags.

import (
	"slices"
	"strings"

	"linemill/engine"
	"linemill/engine/builtin"
	"linemill/engine/proc"
	"linemill/engine/record"
	"linemill/engine/table"
	"linemill/internal/command/launch"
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
			return launch.Usagef("--%s has no built-in %s: choose from %s", step.flag, step.value, strings.Join(step.builtins, ", "))
		}
	}
	if name, column, isCall := strings.Cut(o.reducer, "("); isCall && strings.HasSuffix(column, ")") {
		if _, err := builtin.ParseResults("@"+name, false); err == nil { // as SQL spells it
			return launch.Usagef("%s is no command; built-in reducers are written as in -r @count,@sum=3", o.reducer)
		}
	}
	c, err := o.parseColumns()
	if err != nil {
		return err
	}
	switch {
	case c.results == nil && o.total:
		return launch.Usagef("--total needs an aggregate as the reducer, such as -r @sum=2")
	case c.results == nil && o.table.Missing != nil && !isBuiltin(o.combiner) && !slices.ContainsFunc(c.keys.Keys, func(k keys.Key) bool { return k.IsNumeric() }):
		return launch.Usagef("--na needs an aggregate as the reducer, such as -r @sum=2, or a numeric key")
	case o.combiner == "":
	case isBuiltin(o.combiner) && isBuiltin(o.reducer) && o.combiner != o.reducer && !needsAllRecords(c.results):
		return launch.Usagef("the combiner %s would change what %s finds; use the same for both, or no combiner", o.combiner, o.reducer)
	case needsAllRecords(c.results):
		return launch.Usagef("a combiner would change the records that %s reads; drop it, since %[1]s combines by itself", o.reducer)
	}
	return nil
}

// needsAllRecords reports whether some result changes if records are combined first.
func needsAllRecords(results []builtin.Result) bool {
	return slices.ContainsFunc(results, func(r builtin.Result) bool {
		return r.Function != builtin.Sum && r.Function != builtin.Min && r.Function != builtin.Max
	})
}

func (o *options) mapStep(c *columns) engine.Step {
	step := engine.Step{Attempts: o.attempts}
	switch {
	case o.hasMapCommand():
		step.Command, step.Verbatim = proc.Shell(o.mapper), o.raw
	case o.mapper == "@words":
		step.Before = builtin.Words
	case c.picked != nil:
		// Only a bare count of plain text counts empty lines, as uniq -c does.
		d := &c.picked.Dialect
		skipsBlankRows := d.IsTable && (d.Syntax != table.JSON || c.results != nil) || c.results != nil && (c.readsRest() || !builtin.IsBare(c.results))
		step.Project = &builtin.Fields{Set: c.picked, SkipsBlankRows: skipsBlankRows}
	}
	return step
}

func (o *options) shuffle(c *columns) engine.Shuffle {
	shuffle := engine.Shuffle{Format: c.keys.Format(), Reducers: o.reducers, SharesReducer: o.sharesReducer, FixedRanges: o.splitSize > 0}
	if o.reducers == 0 {
		return shuffle
	}
	shuffle.Order, shuffle.Columns = sortx.Order{NewKeyer: c.keys.NewKeyer}, c.all
	if o.stable {
		shuffle.Order.Ties = sortx.ByArrival
	}
	switch {
	case o.partitioner == "@range":
		shuffle.Partitioner = &engine.Partitioner{}
	case o.hasPartitionerCommand():
		shuffle.Partitioner = &engine.Partitioner{Command: proc.Shell(o.partitioner)}
	}
	switch {
	case o.combiner == "" || isBuiltin(o.combiner) && o.combiner == o.reducer: // the reducer combines by itself
	case isBuiltin(o.combiner):
		results, _ := builtin.ParseResults(o.combiner, false) // it is one of builtinCombiners
		combiner := o.aggregate(c, results)
		combiner.KeepsPlaces = true
		shuffle.Combine = &engine.Step{Aggregate: combiner}
	default:
		shuffle.Combine = &engine.Step{Command: proc.Shell(o.combiner)}
	}
	return shuffle
}

func (o *options) aggregate(c *columns, results []builtin.Result) builtin.Aggregate {
	return builtin.Aggregate{Keys: c.keys, Results: results, IsStable: o.stable, KeepsBlankRows: c.picked != nil}
}

// header returns the row that names an aggregate's columns, given the names of those that
// it reads. A bare function by numbered keys has none, as in a pipeline.
func (o *options) header(c *columns, names []string) []byte {
	if c.results == nil || names == nil || o.named || builtin.IsBare(c.results) && table.Names(c.keys.Keys) == nil {
		return nil
	}
	// These may be of another task than that which placed the columns.
	own, _ := o.parseColumns()
	own.keys.Dialect = c.keys.Dialect
	if own.all.Dialect = c.keys.Dialect; own.all.Resolve(names) != nil {
		return nil
	}
	aggregate := o.aggregate(own, own.results)
	return aggregate.Header(names)
}

func (o *options) reduceStep(c *columns, format record.Format) (step engine.Step) {
	step.Attempts = o.attempts
	switch {
	case c.results != nil:
		step.Aggregate = o.aggregate(c, c.results)
	case o.reducer == "@first":
		step.Fold = builtin.First(format)
	case o.reducer != "":
		step.Command = proc.Shell(o.reducer)
	}
	return step
}

func isBuiltin(command string) bool { return strings.HasPrefix(command, "@") }

func (o *options) hasMapCommand() bool { return o.mapper != "" && !isBuiltin(o.mapper) }

func (o *options) hasPartitionerCommand() bool {
	return o.partitioner != "" && !isBuiltin(o.partitioner)
}

// readsFields reports whether linemill itself reads the fields of the input.
func (o *options) readsFields() bool { return !o.hasMapCommand() && o.mapper != "@words" }
