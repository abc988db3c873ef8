package aggregate

import (
	"cmp"
	"slices"

	"linemill/engine/table"
	"linemill/sortx/keys"
)

// A layout says which columns an aggregate picks, and what it keeps of them.
type layout struct {
	// columns are the keys; then, for a combiner, the fields that spell them; then the values.
	columns      table.Columns
	keys, spells int

	results    []resultLayout
	stateWords int
	// widthWord is where a key's state holds its rows' numbers of values; or -1.
	widthWord int
}

type resultLayout struct {
	function Function
	column   int // among those that are picked
	offset   int // in a key's state
	// sendsValues is set for the first result that needs the column's values in order.
	sendsValues bool
}

// newLayout is given how many values a bare function is to read, if that varies.
func (a *Reducer) newLayout(width int) layout {
	l := layout{columns: table.Columns{Keys: a.keyColumns(), Dialect: a.Keys.Dialect}, widthWord: -1}
	l.keys = len(l.columns.Keys)
	for field := 1; a.KeepsPlaces && field <= min(a.lastKeyField(), maxResults); field++ {
		l.columns.Keys, l.spells = append(l.columns.Keys, keys.Field(field)), field
	}
	firstValue := len(l.columns.Keys)
	add := func(i int, column keys.Key) {
		r := resultLayout{function: a.result(i).Function, column: -1, offset: l.stateWords}
		if r.function != Count {
			r.column = len(l.columns.Keys)
			if !a.readsRest() {
				if same := slices.Index(l.columns.Keys[firstValue:], column); same >= 0 {
					r.column = firstValue + same
				}
			}
			if r.column == len(l.columns.Keys) {
				l.columns.Keys = append(l.columns.Keys, column)
			}
		}
		r.sendsValues = r.function.sortsValues() && a.valuesOf(i) == i
		l.results, l.stateWords = append(l.results, r), l.stateWords+r.function.stateWords()
	}
	switch {
	case !a.readsRest():
		for i, r := range a.Results {
			add(i, *cmp.Or(r.Column, new(keys.Key)))
		}
	case a.values != nil:
		for i, column := range a.values {
			add(i, column)
		}
	default:
		l.widthWord, l.stateWords = 0, 1
		for i := range width {
			add(i, keys.Field(a.lastKeyField()+1+i))
		}
	}
	if a.keepsArrival() {
		l.stateWords++ // see aggregator.sendSpellings
	}
	return l
}

// valuesOf returns the result under whose number the i'th result's values are sorted.
// Two percentiles of one column share them.
func (a *Reducer) valuesOf(i int) int {
	if a.readsRest() {
		return i
	}
	return slices.IndexFunc(a.Results, func(r Result) bool {
		return r.Function == a.Results[i].Function && r.Column != nil && *r.Column == *a.Results[i].Column
	})
}

// identity returns how many of the picked columns tell keys apart in the hash table.
func (l *layout) identity() int { return l.keys + l.spells }
