package runcmd

// This file makes a job's steps of the flags.

import (
	"slices"
	"strings"

	"linemill/engine"
	"linemill/engine/builtin"
	"linemill/engine/proc"
	"linemill/engine/record"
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
	case c.results == nil && o.missing != nil && !isBuiltin(o.combiner):
		return launch.Usagef("--na needs an aggregate as the reducer, such as -r @sum=2")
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
		step.Project = &builtin.Fields{Set: keys.Set{Keys: c.picked, Fields: c.inputFields}, SkipsBlankRows: c.skipsBlankRows()}
	}
	return step
}

// skipsBlankRows reports whether the input's blank rows are no rows. Only a bare count of
// plain text counts empty lines, as uniq -c does.
func (c *columns) skipsBlankRows() bool {
	onlyCounts := builtin.IsBare(c.results) && c.results[0].Function == builtin.Count
	return c.results != nil && (!onlyCounts || c.inputFields.IsTable() || c.fields.IsTable())
}

func (o *options) shuffle(c *columns) engine.Shuffle {
	shuffle := engine.Shuffle{Format: record.Lines, Reducers: o.reducers, SharesReducer: o.sharesReducer, FixedRanges: o.splitSize > 0}
	if c.fields.Syntax == keys.CSV {
		shuffle.Format = record.CSV(c.fields.Separator)
	}
	if o.reducers == 0 {
		return shuffle
	}
	shuffle.Order = sortx.Order{NewKeyer: c.keySet().NewKeyer}
	shuffle.Columns = &keys.Set{Keys: slices.Concat(c.keys, c.values), Fields: c.fields}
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

// keySet returns the keys. Under an aggregate all of them group, and else the first.
func (c *columns) keySet() *keys.Set {
	return &keys.Set{Keys: c.keys, Fields: c.fields, GroupsByAll: c.results != nil}
}

func (o *options) aggregate(c *columns, results []builtin.Result) builtin.Aggregate {
	return builtin.Aggregate{
		Keys: *c.keySet(), Results: results, Missing: o.missing, IsStable: o.stable,
		SkipsBlankRows: c.picked == nil && c.skipsBlankRows(),
	}
}

// reduceStep also returns the header that the step's output has, or nil.
func (o *options) reduceStep(c *columns, format record.Format) (step engine.Step, header []byte) {
	step.Attempts = o.attempts
	switch {
	case c.results != nil:
		aggregate := o.aggregate(c, c.results)
		step.Aggregate = aggregate
		if o.table.Header && c.names != nil && !builtin.IsBare(c.results) && !o.named {
			header = aggregate.Header(c.names)
		}
	case o.reducer == "@first":
		step.Fold = builtin.First(format)
	case o.reducer != "":
		step.Command = proc.Shell(o.reducer)
	}
	return step, header
}

func isBuiltin(command string) bool { return strings.HasPrefix(command, "@") }

func (o *options) hasMapCommand() bool { return o.mapper != "" && !isBuiltin(o.mapper) }

func (o *options) hasPartitionerCommand() bool {
	return o.partitioner != "" && !isBuiltin(o.partitioner)
}

// readsFields reports whether linemill itself reads the fields of the input.
func (o *options) readsFields() bool { return !o.hasMapCommand() && o.mapper != "@words" }
