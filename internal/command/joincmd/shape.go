package joincmd

// This file decides the shape of the output.

import (
	"slices"

	"linemill/engine/ops/join"
	"linemill/engine/table"
)

func (o *options) join(sides [2]*side) join.Join {
	j := join.Join{
		IgnoreCase: o.ignoreCase, DropsPairs: o.dropsPairs, Filler: o.filler.text, Terminator: '\n',
		Columns: o.listedColumns(sides), Width: o.width(sides), Output: outputFields(sides[join.Left], sides[join.Right]),
	}
	if o.zero {
		j.Terminator = 0
	}
	for i, s := range sides {
		j.Sides[i] = s.Side
		// A table of one column shows no separator, so its values may hold blanks.
		j.Sides[i].IsWholeLine = s.IsWholeLine || s.Dialect.IsTable && len(s.Header) == 1 && s.Dialect.Syntax == table.Blanks
	}
	return j
}

func (o *options) listedColumns(sides [2]*side) (columns []join.Column) {
	var taken [2]int
	for _, item := range o.list {
		column := join.Column{Field: join.Key}
		if !item.isKey {
			column = join.Column{Side: item.side, Field: sides[item.side].Field(sides[item.side].listed[taken[item.side]])}
			taken[item.side]++
		}
		columns = append(columns, column)
	}
	return columns
}

// width keeps the values of tables in their columns, as -o auto does for other text.
func (o *options) width(sides [2]*side) join.Width {
	isTable := sides[join.Left].Dialect.IsTable
	lacksHeader := func(s *side) bool { return s.Header == nil && !s.table.IsEmpty }
	switch {
	case !isTable && !o.auto:
		return join.OfEachRow
	case !slices.ContainsFunc(sides[:], lacksHeader):
		return join.OfHeader
	case isTable:
		return join.OfWidestRow
	}
	return join.OfFirstRow
}

// outputFields returns a way to write fields that can hold the values of both inputs.
func outputFields(left, right *side) table.Dialect {
	written := func(s *side) table.Dialect {
		if s.isJSON {
			return s.Dialect
		}
		return s.Dialect.Written()
	}
	fitsTabs := func(s *side) bool {
		d := s.Dialect
		return d.Syntax == table.Blanks || d.Syntax == table.Aligned || d.Syntax != table.CSV && d.Separator == '\t'
	}
	switch {
	case written(left) == written(right), right.table.IsEmpty && !left.isJSON:
		return written(left)
	case left.table.IsEmpty && !right.isJSON:
		return written(right)
	case fitsTabs(left) && fitsTabs(right):
		return table.Dialect{Syntax: table.Separated, Separator: '\t', IsTable: true}
	}
	csv := table.Dialect{Syntax: table.CSV, Separator: ',', IsTable: true}
	for _, s := range []*side{right, left} {
		if showsSeparator := !s.isJSON && len(s.Header) != 1 && s.Dialect.Syntax != table.Blanks && s.Dialect.Syntax != table.Aligned; showsSeparator {
			csv.Separator = s.Dialect.Separator
		}
	}
	return csv
}
