package aggregate

// This file is the map side of an aggregate. It takes a few hundred rows at a time, and
// runs one tight loop after another over them: pick the columns, parse the numbers, find
// the keys in the hash table, add each column to its totals. All that can be wrong with
// a row shows before anything of it is added.

import (
	"errors"
	"fmt"
	"slices"

	"linemill/engine"
	"linemill/engine/decimal"
	"linemill/engine/record"
	"linemill/engine/table"
	"linemill/sortx"
	"linemill/sortx/keys"
)

// maxTable is where a table is so far out of the cache that more is no gain.
const maxTable = 256 << 20

// patience is how many keys the tally gathers before it must show that they repeat.
const patience = 1 << 20

// ErrNoValues reports a record in which a bare function has nothing to read.
var ErrNoValues = errors.New("there is no column after the key")

// A ValueError reports a value that an aggregate cannot read as a number.
type ValueError struct {
	Column string
	Text   string
	Record string // its start
	Err    error
	// ReadsRest says that the column was not asked for by itself.
	ReadsRest bool
}

func (e *ValueError) Error() string {
	return fmt.Sprintf("column %s: %.100q %v, in the record %.200q", e.Column, e.Text, e.Err, e.Record)
}

func (e *ValueError) Unwrap() error { return e.Err }

type aggregator struct {
	aggregate *Reducer
	memory    int
	next      record.Sink
	out       partialWriter

	layout layout
	picker *table.Picker
	reader decimal.Reader
	// Of the picked rows:
	numbers    [][]decimal.Number // by column; nil for one that is not read as numbers
	partitions []uint16           // or nil

	hasPartitions bool // whether the identities in the tally start with one
	arena         valueArena
	texts         textSet
	tally         sortx.Tally
	identities    sortx.Block // of keys that are more than one cell
	cells         [][]byte    // of one key
	totals        totals
	scratch       []byte
}

func (a Reducer) newAggregator(next record.Sink, memory int) engine.Aggregator {
	return &aggregator{aggregate: &a, memory: min(memory, maxTable), next: next}
}

// arrange readies the empty table for rows with so many values for a bare function.
func (t *aggregator) arrange(width int) {
	t.Free()
	t.layout = t.aggregate.newLayout(width)
	t.picker = table.NewPicker(&t.layout.columns)
	rows, columns := len(t.picker.Widths), len(t.layout.columns.Keys)
	t.numbers = make([][]decimal.Number, columns)
	memory, gathered := t.memory, 0
	for _, r := range t.layout.results {
		if r.function.readsNumbers() {
			t.numbers[r.column] = make([]decimal.Number, rows)
		}
		if r.sendsValues {
			memory, gathered = t.memory/2, gathered+1
		}
	}
	t.arena = valueArena{limit: t.memory - memory, atOnce: gathered * rows}
	// A row that goes without the tally costs many that are added to it.
	reach := 8 * memory / sortx.TallySize(t.layout.stateWords) * 128
	t.tally = sortx.Tally{Limit: memory, StateWords: t.layout.stateWords, Drain: t.drain, Trial: sortx.Trial{Reach: reach, LongReach: reach, Patience: patience}}
}

func (*aggregator) Begin(engine.Task) {}

func (t *aggregator) Free() {
	t.tally.Free()
	t.arena.free()
}

func (t *aggregator) Put(block *sortx.Block) error {
	if t.picker == nil { // not before, since a mapper's header may have yet to place the columns
		a := t.aggregate
		t.reader = decimal.Reader{Missing: a.Keys.Missing, DecimalComma: a.Keys.Dialect.DecimalComma}
		t.out = newPartialWriter(a, &t.layout, t.next)
		t.arrange(0)
	}
	t.picker.Begin(block)
	for from := 0; from < len(block.Spans); {
		rows, bad := t.picker.Pick(block, from)
		if width := t.widest(rows); width > len(t.layout.results) {
			if width > maxResults {
				return fmt.Errorf("a record has more than the limit of %d values", maxResults)
			}
			if err := t.drain(); err != nil {
				return err
			}
			t.arrange(width)
			t.picker.Begin(block)
			continue
		}
		picked := block.Slice(from, from+rows)
		if good, err := t.check(&picked); err != nil {
			picked, bad = picked.Slice(0, good), err
		}
		if err := t.addRows(&picked); err != nil {
			return err
		}
		from += len(picked.Spans)
		if bad != nil {
			return &record.Error{Index: from, Err: bad}
		}
	}
	return nil
}

// widest returns the most values that a bare function has in a picked row, if that varies.
func (t *aggregator) widest(rows int) int {
	if t.layout.widthWord < 0 || rows == 0 {
		return 0
	}
	return int(slices.Max(t.picker.Widths[:rows])) - t.aggregate.lastKeyField()
}

// width returns how many values a bare function has in a picked row.
func (t *aggregator) width(row int) int {
	if t.layout.widthWord < 0 {
		return len(t.layout.results)
	}
	return max(int(t.picker.Widths[row])-t.aggregate.lastKeyField(), 0)
}

// check parses the picked rows' numbers. It returns the first row that is bad, and why.
func (t *aggregator) check(picked *sortx.Block) (good int, bad error) {
	p, columns := t.picker, t.layout.columns.Keys
	good = len(picked.Spans)
	for column, values := range t.numbers {
		if values == nil {
			continue
		}
		if n, err := t.reader.Read(values, p.Data, p.Cells[column][:good]); err != nil {
			good, bad = n, &ValueError{columns[column].Name(), start(p.Value(column, n)), start(picked.Record(n)), err, t.layout.widthWord >= 0}
		}
	}
	for column, key := range columns[:t.layout.keys] {
		if !key.IsNumeric() || t.layout.columns.Dialect.Numbers() < keys.Whole {
			continue
		}
		for row := 0; row < good; row++ {
			if decimal.IsDigits(p.Data, p.Cells[column][row]) { // so only each group's key is normalised
				continue
			}
			if err := t.out.checkKey(column, p.Value(column, row)); err != nil {
				good, bad = row, table.BlameColumn(&key, picked.Record(row), err)
			}
		}
	}
	mayLackValues := t.aggregate.readsRest() && good > 0 &&
		(len(t.layout.results) == 0 || t.layout.widthWord >= 0 && int(slices.Min(p.Widths[:good])) <= t.aggregate.lastKeyField())
	for row := 0; mayLackValues && row < good; row++ {
		if t.width(row) == 0 && !t.isBlank(picked, row) {
			good, bad = row, fmt.Errorf("%w, in the record %.200q", ErrNoValues, picked.Record(row))
		}
	}
	return good, bad
}

func start(text []byte) string { return string(text[:min(len(text), 1<<10)]) }

// isBlank reports whether a picked row is no row at all. A bare function skips one that
// has neither a key nor a value.
func (t *aggregator) isBlank(picked *sortx.Block, row int) bool {
	if t.aggregate.values == nil {
		skips := t.aggregate.skipsBlankRows() || t.aggregate.readsRest()
		return skips && table.IsBlank(picked.Record(row), t.layout.columns.Dialect.Separator)
	}
	for column := range t.picker.Cells {
		if !t.layout.columns.Keys[column].IsFile && !table.IsBlank(t.picker.Value(column, row), ' ') {
			return false
		}
	}
	return true
}
