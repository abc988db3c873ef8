package runcmd

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"strings"

	"linemill/engine/ops"
	"linemill/engine/ops/aggregate"
	"linemill/engine/table"
	"linemill/internal/command/cmdline"
	"linemill/internal/message"
	"linemill/sortx/keys"
)

// This file finds the columns that a job's flags name.

const fieldsPrefix, topPrefix = "@fields=", "@top="

// columns are all that the flags say about fields. where and picked are the input's. The others
// are those of the mapper's output, which is the input if there is no mapper.
type columns struct {
	where  *table.Where
	picked *table.Columns // by @fields; nil for any other mapper
	// all are the keys and then the results' columns, of which keys are a part.
	all, keys *table.Columns
	top       int                // of @top=N, or 0
	results   []aggregate.Result // nil unless the reducer is an aggregate
	names     []string           // of the mapper's columns; nil if they have none, or a command has yet to write them
}

// takesNames reports whether a column of the mapper's output may go by its name.
func (o *options) takesNames() bool { return o.table.Header || o.mapWritesHeader }

func (o *options) parseColumns() (c *columns, err error) {
	c = &columns{all: &table.Columns{Missing: o.table.Missing}}
	if c.where, err = o.table.Where(); err != nil {
		return nil, err
	}
	if list, ok := strings.CutPrefix(o.mapper, fieldsPrefix); ok {
		c.picked = new(table.Columns)
		if c.picked.Keys, err = ops.ParseColumns(list, o.table.Header); err != nil {
			return nil, message.Usagef("%s: %w", o.mapper, err)
		}
	}
	specs := o.keys
	if len(specs) == 0 && !o.total && o.reducers > 0 {
		specs = []string{"1,1"}
	}
	for _, spec := range specs {
		key, err := keys.Parse(spec, o.takesNames())
		if err != nil {
			return nil, message.Usagef("%w", err)
		}
		c.all.Keys = append(c.all.Keys, key)
	}
	if count, isTop := strings.CutPrefix(o.reducer, topPrefix); isTop || o.reducer == "@top" {
		if c.top, err = cmdline.ParseCount(count, 1, math.MaxInt); err != nil {
			return nil, message.Usagef("--reduce %s: want a number of rows from 1, and no other function, as in -k day -k views:nr -r @top=3", o.reducer)
		}
	} else if isBuiltin(o.reducer) && o.reducer != "@first" {
		c.results, err = aggregate.ParseResults(o.reducer, o.takesNames())
		if errors.Is(err, aggregate.ErrUnknownFunction) {
			return nil, message.Usagef("--reduce has no built-in %s: choose from @first, @top=N, %s", o.reducer, aggregate.FunctionNames)
		} else if err != nil {
			return nil, message.Usagef("--reduce %s: %w", o.reducer, err)
		}
	}
	c.all.Keys = slices.Grow(c.all.Keys, len(c.results)) // so that none moves
	for i := range c.results {
		if r := &c.results[i]; r.Column != nil {
			c.all.Keys = append(c.all.Keys, *r.Column)
			r.Column = &c.all.Keys[len(c.all.Keys)-1]
		}
	}
	// Under an aggregate all keys group, and else the first.
	c.keys = &table.Columns{Keys: c.all.Keys[:len(specs):len(specs)], GroupsByAll: c.results != nil, Missing: o.table.Missing}
	return c, cmp.Or(o.checkNames(c), c.checkKeysEnd())
}

func (o *options) checkNames(c *columns) error {
	names := table.Names(c.all.Keys)
	for _, name := range names {
		if o.mapper == "@words" && !keys.IsPath(name) {
			return message.Usagef("the column %q is one of the mapper's output, which has no header: give it by number", name)
		}
	}
	readsJSON := c.picked == nil && slices.ContainsFunc(names, keys.IsPath) && (!o.table.Header || !o.readsFields())
	switch {
	case !readsJSON:
	case len(o.keys) == 0 && !o.total:
		return message.Usagef("JSON has no first field to group by: add a key such as -k .name, or --total")
	case c.readsRest(), isBuiltin(o.combiner):
		return message.Usagef("JSON has no columns after the key: give the function its path, as in @sum=.amount, and no combiner")
	}
	return nil
}

// readsRest reports whether the reducer is a function that reads every column after the keys.
func (c *columns) readsRest() bool {
	return aggregate.IsBare(c.results) && c.results[0].Function != aggregate.Count
}

// checkKeysEnd refuses a key that takes in a function's column, as -k3 does that of @sum=4.
func (c *columns) checkKeysEnd() error {
	for _, key := range c.keys.Keys {
		follows := func(value keys.Key) bool { return value.Start.Field > key.Start.Field }
		if key.Column == "" && key.MaybeColumn == "" && key.End.Field == 0 && !key.IsNumeric() && slices.ContainsFunc(c.all.Keys[len(c.keys.Keys):], follows) {
			return message.WithHint(message.Usagef("-k%d runs to the end of the line, so the values would be part of the key", key.Start.Field),
				"for that field alone, write -k%d,%[1]d", key.Start.Field)
		}
	}
	return nil
}

// resolvePicked places the job's columns among those that @fields picks of a table.
func (c *columns) resolvePicked(t *table.Table) error {
	for _, column := range c.picked.Keys {
		switch field := column.Start.Field; {
		case t.Dialect.Syntax == table.JSON, column.IsDerived() && (t.Names != nil || t.IsEmpty):
			c.names = append(c.names, column.Name())
		case field <= len(t.Names):
			c.names = append(c.names, t.Names[field-1])
		case t.Names != nil || t.IsEmpty:
			c.names = append(c.names, column.Column)
		}
	}
	c.all.Dialect, c.keys.Dialect = t.Dialect.Written(), t.Dialect.Written()
	if c.names == nil && table.Names(c.all.Keys) == nil {
		return nil
	}
	return c.all.Resolve(c.names)
}
