package aggregate

import (
	"context"
	"io"
	"slices"
	"strings"

	"linemill/engine"
	"linemill/engine/ops"
	"linemill/engine/table"
	"linemill/sortx"
	"linemill/sortx/keys"
)

// A Reducer writes a row for each group: its keys, and then its results.
type Reducer struct {
	// Keys all group; with none, all records are one group. Their Dialect says how records
	// are read, and how rows are written.
	Keys    *table.Columns
	Results []Result

	// KeepsBlankRows says that the mapper has dropped those that were blank in the input.
	KeepsBlankRows bool
	// IsStable spells a group's keys as its first record does, and not as the least.
	IsStable bool
	// KeepsPlaces writes all fields up to the last key, so that a combiner leaves the
	// keys where the reducer expects them.
	KeepsPlaces bool

	// values, if not nil, are the columns of a bare function, which fused fields know.
	values []keys.Key
	// dropsBlankRows says that the fused fields would have.
	dropsBlankRows bool
}

// Traits implements [engine.Reducer].
func (a Reducer) Traits() engine.ReducerTraits {
	order := &sortx.Order{HasPairs: true}
	if a.keepsArrival() {
		order.Ties = sortx.ByArrival
	}
	return engine.ReducerTraits{NewAggregator: a.newAggregator, Order: order, DropsCounts: !a.countsByRepeats()}
}

// Reduce implements [engine.Reducer].
func (a Reducer) Reduce(ctx context.Context, attempt *engine.ReduceAttempt) error {
	// Parts that await their turn seldom need all their share of memory.
	budget := attempt.Plan.Budget()
	fold := a.fold(attempt.Order, attempt.Plan.Job().Disk, budget.Output/budget.Workers/2)
	return attempt.Out.Take(nil, func(w io.Writer) error { return attempt.Merge(ctx, fold, w) })
}

// Fused returns a reducer that reads the input of fields, and picks the columns itself, if
// that can be done. It saves writing each record, only to cut it into fields again.
func (a Reducer) Fused(fields *ops.Fields) (_ Reducer, ok bool) {
	picked, lastKey := fields.Set.Keys, a.lastKeyField()
	a.Keys, a.Results = &table.Columns{Keys: a.keyColumns(), Dialect: fields.Set.Dialect, Missing: a.Keys.Missing}, slices.Clone(a.Results)
	a.KeepsBlankRows, a.dropsBlankRows = false, fields.SkipsBlankRows
	columns := []*keys.Key{}
	for i := range a.Keys.Keys {
		columns = append(columns, &a.Keys.Keys[i])
	}
	for i := range a.Results {
		if r := &a.Results[i]; r.Column != nil {
			r.Column = new(*r.Column)
			columns = append(columns, r.Column)
		}
	}
	for _, column := range columns {
		// Numbers in JSON are checked more strictly than those in the TSV that is made of it.
		if !column.IsField() || column.Start.Field > len(picked) || column.IsNumeric() && a.Keys.Dialect.Syntax == table.JSON {
			return a, false
		}
		from := picked[column.Start.Field-1]
		from.Flags = column.Flags
		*column = from
	}
	if a.readsRest() {
		a.values = append([]keys.Key{}, picked[min(lastKey, len(picked)):]...)
	}
	return a, true
}

// countsByRepeats reports whether a partial is just its key, and stands once for each row.
// Such a partial cannot stand for no rows, as a mere spelling or an empty total must.
func (a *Reducer) countsByRepeats() bool {
	return a.onlyCounts() && len(a.Keys.Keys) > 0 && !a.keepsArrival()
}

func (a *Reducer) onlyCounts() bool { return IsBare(a.Results) && a.Results[0].Function == Count }

// skipsBlankRows reports whether records of nothing but blanks and separators are no rows.
// Only a bare count of plain text counts empty lines, as uniq -c does.
func (a *Reducer) skipsBlankRows() bool {
	return a.dropsBlankRows || !a.KeepsBlankRows && (!a.onlyCounts() || a.Keys.Dialect.IsTable)
}

// readsRest reports whether the one function reads every column after the keys.
func (a *Reducer) readsRest() bool { return IsBare(a.Results) && !a.onlyCounts() }

// result returns what the i'th result is.
func (a *Reducer) result(i int) *Result { return &a.Results[min(i, len(a.Results)-1)] }

// lastKeyField returns the field after which a bare function's columns start.
func (a *Reducer) lastKeyField() (last int) {
	for _, k := range a.Keys.Keys {
		if k.End.Field == 0 {
			return toRecordEnd
		}
		if !k.IsFile {
			last = max(last, k.End.Field)
		}
	}
	return last
}

const toRecordEnd = 1 << 30

// keyColumns returns the keys, with a range of a table's whole columns as one key for
// each. Their normalised bytes are the same.
func (a *Reducer) keyColumns() (columns []keys.Key) {
	const mostExpanded = 64
	for i, k := range a.Keys.Keys {
		isRange := a.Keys.IsList(i) && k.End.Field > 0 && k.End.Field-k.Start.Field < mostExpanded
		if !isRange || k.Start.Char > 0 || k.End.Char > 0 || k.Has(keys.SkipBlanks) {
			columns = append(columns, k)
			continue
		}
		for field := k.Start.Field; field <= k.End.Field; field++ {
			column := keys.Field(field)
			column.Flags = k.Flags
			columns = append(columns, column)
		}
	}
	return columns
}

// spellsKeys reports whether partial results carry their keys' text. Else the
// normalised keys give it back.
func (a *Reducer) spellsKeys() bool {
	set := table.Columns{Keys: a.keyColumns(), Dialect: a.Keys.Dialect}
	for i, k := range set.Keys {
		if k.Has(^keys.SkipBlanks) || set.IsList(i) {
			return true
		}
	}
	return a.KeepsPlaces
}

// keepsArrival reports whether it matters which of a group's records came first.
func (a *Reducer) keepsArrival() bool {
	return a.IsStable && (a.KeepsPlaces || slices.ContainsFunc(a.Keys.Keys, func(k keys.Key) bool { return !k.IsPlain() }))
}

// ResultSeparator returns what stands before each result. A bare count of anything but
// a table has a tab there, whatever ends its fields.
func (a *Reducer) ResultSeparator() byte {
	if a.onlyCounts() && !a.Keys.Dialect.IsTable {
		return '\t'
	}
	return a.Keys.Dialect.Separator
}

// Header returns a line that names the output's columns, given the names of the input's.
func (a *Reducer) Header(columns []string) []byte {
	var names [][]byte
	nameOf := func(field int) string {
		if field <= len(columns) {
			return columns[field-1]
		}
		return ""
	}
	for _, k := range a.Keys.Keys {
		if k.IsDerived() {
			names = append(names, []byte(k.Name()))
			continue
		}
		last := min(k.End.Field, max(len(columns), k.Start.Field))
		if k.End.Field == 0 {
			last = len(columns)
		}
		if k.IsNumeric() && a.Keys.Dialect.IsTable {
			last = k.Start.Field
		}
		for field := k.Start.Field; field <= max(last, k.Start.Field); field++ {
			names = append(names, []byte(nameOf(field)))
		}
	}
	header := a.Keys.Dialect.AppendRow(nil, names)
	add := func(name string) {
		if len(header) > 0 || len(names) > 0 {
			header = append(header, a.ResultSeparator())
		}
		header = a.Keys.Dialect.AppendValue(header, []byte(name))
	}
	for _, r := range a.Results {
		switch {
		case r.Function == Count:
			add(r.Name)
		case r.Column != nil && r.Column.IsDerived():
			add(r.Name + "_" + r.Column.Name())
		case r.Column != nil:
			add(r.Name + "_" + strings.TrimSpace(nameOf(r.Column.Start.Field)))
		default:
			for _, column := range columns[min(a.lastKeyField(), len(columns)):] {
				add(r.Name + "_" + strings.TrimSpace(column))
			}
		}
	}
	return append(header, '\n')
}
