package aggregate

// This file is the reduce side of an aggregate: it makes a row of each group's partials.

import (
	"fmt"
	"strconv"

	"linemill/engine/decimal"
	"linemill/sortx"
	"linemill/sortx/keys"
	"linemill/spill"
)

// A group is what is known of one group so far.
type group struct {
	aggregate         *Reducer
	spells, onlyCount bool
	separator         byte // before each result

	out    *spill.Output // nil if the group is only described
	row    []byte        // starts with the keys
	totals totals
	sorted []sortedResult // by result

	// About the result whose values are passing:
	current   int
	packed    selection
	texts     distinctCounter
	isSettled bool   // whether its packed values have been dealt with
	passed    uint64 // values that came by themselves
	lastValue []byte
}

// A sortedResult is what a percentile or a distinct count has taken of its values.
type sortedResult struct {
	distinct uint64
	// A percentile lies a fraction of the way between the values of two ranks. If one of those
	// was not packed exactly, it is awaited: that is its place among such values, from 1.
	fraction decimal.Number
	between  [2]decimal.Number
	awaited  [2]uint64
}

// fold may hold a key's values in so much memory on each goroutine, and then on the disk.
func (a Reducer) fold(order *sortx.Order, disk spill.Disk, memory int) spill.Fold {
	return func(in *sortx.Merger, out *spill.Output) error {
		g := a.newGroup()
		g.out, g.packed = out, selection{limit: memory / 8, spool: spill.Spool{Disk: disk, Memory: min(memory, 1<<20)}}
		defer g.packed.spool.Free()
		isEmpty := true
		for groups := order.Groups(in); groups.Next(); isEmpty = false {
			if err := g.makeRow(order, groups); err != nil {
				return err
			}
			out.Add(g.row)
			out.CountGroups(1)
			out.End()
		}
		if isEmpty && len(a.Keys.Keys) == 0 && in.Err() == nil { // a total has a row even if there is no input
			g.totals.reset(len(a.Results))
			err := g.finish()
			out.Add(g.row)
			out.CountGroups(1)
			return err
		}
		return nil
	}
}

// makeRow takes all partials of the present group.
func (g *group) makeRow(order *sortx.Order, groups *sortx.Groups) error {
	it := groups.Item()
	if g.onlyCount {
		g.spell(partialOf(order, it))
		rows := it.Count
		g.row = append(strconv.AppendUint(append(g.row, g.separator), rows+groups.Count(), 10), '\n')
		return nil
	}
	g.begin(partialOf(order, it))
	for ; it != nil; it = groups.Item() {
		if err := g.add(partialOf(order, it), it.Count); err != nil {
			return err
		}
	}
	return g.finish()
}

func (a *Reducer) newGroup() *group {
	return &group{aggregate: a, spells: a.spellsKeys(), onlyCount: a.countsByRepeats(), separator: a.ResultSeparator()}
}

// begin starts a group with the keys of its first partial, which holds totals.
func (g *group) begin(first partial) {
	g.current, g.sorted, g.isSettled = -1, g.sorted[:0], true
	g.totals.reset(len(g.aggregate.Results))
	g.spell(first)
}

// spell starts the row with a partial's keys.
func (g *group) spell(p partial) {
	fields := &g.aggregate.Keys.Dialect
	g.row = g.row[:0]
	if g.spells {
		spelled := p.rest[1:]
		if len(spelled) == 0 {
			spelled = p.value
		}
		spelled, _ = sortx.CutText(spelled)
		g.row = append(g.row, spelled...)
		return
	}
	for normalised := p.group; len(normalised) > 0; {
		var value []byte
		value, normalised = sortx.CutText(normalised)
		g.appendText(value)
		if len(normalised) > 0 {
			g.row = append(g.row, fields.Separator)
		}
	}
}

// appendText writes a giant value straight out, after what the row has so far.
func (g *group) appendText(value []byte) {
	if fields := &g.aggregate.Keys.Dialect; len(value) <= sortx.MaxTallied || fields.HasQuotes() {
		g.row = fields.AppendValue(g.row, value)
		return
	}
	g.out.Add(g.row)
	g.out.Add(value)
	g.row = g.row[:0]
}

// add takes a partial that stands so many times.
func (g *group) add(p partial, times uint64) error {
	if p.rest[0] == valuesTag {
		return g.addValues(p, times)
	}
	if g.spells && len(p.rest) == 1 {
		_, p.value = sortx.CutText(p.value)
	}
	for ; times > 0 && len(p.value) > 0; times-- {
		g.totals.addEncoded(g.aggregate, p.value)
	}
	return nil
}

// finish appends the results to the row.
func (g *group) finish() error {
	if err := g.settle(); err != nil {
		return err
	}
	a, t := g.aggregate, &g.totals
	results := len(a.Results)
	if a.readsRest() && t.rows > 0 {
		if t.narrowest != t.widest {
			return fmt.Errorf("the key %.200q has records of %d and of %d values", g.row, t.narrowest, t.widest)
		}
		results = int(t.widest)
	}
	for i := range results {
		if i > 0 || len(a.Keys.Keys) > 0 {
			g.row = append(g.row, g.separator)
		}
		g.appendResult(i)
	}
	g.row = append(a.Keys.Dialect.KeepRow(g.row, 0), '\n')
	return nil
}

func (g *group) appendResult(i int) {
	total := &g.totals.results[i]
	var sorted sortedResult
	if i < len(g.sorted) {
		sorted = g.sorted[i]
	}
	switch f := g.aggregate.result(i).Function; {
	case f == Count:
		g.row = strconv.AppendUint(g.row, g.totals.rows, 10)
	case f == Distinct:
		if shared := g.aggregate.valuesOf(i); shared < len(g.sorted) {
			sorted = g.sorted[shared]
		}
		g.row = strconv.AppendUint(g.row, sorted.distinct, 10)
	case total.values == 0, f == Deviation && total.values == 1: // the result is missing too
	case f.keepsText():
		g.appendText(total.text)
	case f == Deviation:
		g.appendNumber(decimal.Deviation(total.values, total.value, total.squares))
	case f == Mean:
		g.appendNumber(total.value.DividedBy(total.values))
	case f == Percentile:
		g.appendNumber(sorted.between[0].Add(sorted.between[1].Minus(sorted.between[0]).Times(sorted.fraction)).WithoutEndZeros())
	default:
		g.appendNumber(total.value)
	}
}

func (g *group) appendNumber(d decimal.Number) {
	fields := g.aggregate.Keys.Dialect
	if !fields.DecimalComma {
		g.row = d.Append(g.row)
		return
	}
	g.row = fields.AppendValue(g.row, keys.AppendWithPoint(nil, d.Append(nil)))
}
