package aggregate

// This file is the reduce side of an aggregate: it makes a row of each group's partials.

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"strconv"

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
	passed    uint64
	lastValue []byte
}

// A sortedResult is what a percentile or a distinct count has taken of its values.
type sortedResult struct {
	values   int // the result under whose number they come
	distinct uint64
	// A percentile lies between the values of two ranks.
	rank         uint64
	fraction     Decimal
	lower, upper Decimal
}

func (a Reducer) fold(order *sortx.Order) spill.Fold {
	return func(in *sortx.Merger, out *spill.Output) error {
		g := a.newGroup()
		g.out = out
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
		g.add(partialOf(order, it), it.Count)
	}
	return g.finish()
}

func (a *Reducer) newGroup() *group {
	return &group{aggregate: a, spells: a.spellsKeys(), onlyCount: a.countsByRepeats(), separator: a.ResultSeparator()}
}

// begin starts a group with the keys of its first partial, which holds totals.
func (g *group) begin(first partial) {
	g.current, g.sorted = -1, g.sorted[:0]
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
		if len(value) > sortx.MaxTallied && !fields.HasQuotes() { // not worth a copy
			g.out.Add(g.row)
			g.out.Add(value)
			g.row = g.row[:0]
		} else {
			g.row = fields.AppendValue(g.row, value)
		}
		if len(normalised) > 0 {
			g.row = append(g.row, fields.Separator)
		}
	}
}

// add takes a partial that stands so many times.
func (g *group) add(p partial, times uint64) {
	if p.rest[0] == valueTag {
		g.addValue(int(binary.BigEndian.Uint16(p.rest[1:])), p.rest[3:], times)
		return
	}
	if g.spells && len(p.rest) == 1 {
		_, p.value = sortx.CutText(p.value)
	}
	for ; times > 0 && len(p.value) > 0; times-- {
		g.totals.addEncoded(g.aggregate, p.value)
	}
}

// addValue takes the next value in order of one column. The totals are known by then.
func (g *group) addValue(result int, normalised []byte, times uint64) {
	a := g.aggregate
	if result != g.current {
		g.findRanks()
		g.current, g.passed, g.lastValue = result, 0, g.lastValue[:0]
	}
	from, to := g.passed, g.passed+times
	g.passed = to
	isNew := a.result(result).Function == Distinct && !bytes.Equal(normalised, g.lastValue)
	if isNew {
		g.lastValue = append(g.lastValue[:0], normalised...)
	}
	last := len(g.sorted) - 1
	if a.readsRest() {
		last = result
	}
	for i := result; i <= last; i++ {
		switch r := &g.sorted[i]; {
		case r.values != result:
		case isNew:
			r.distinct++
		case a.result(i).Function == Percentile && from <= r.rank+1 && r.rank < to:
			var room [64]byte
			value, _ := ParseDecimal(keys.AppendDigits(room[:0], normalised))
			r.upper = value
			if from <= r.rank {
				r.lower = value
			}
		}
	}
}

// findRanks works out, once for each group, which values its percentiles need. The
// p'th of n values lies at p% of the way from the first to the last.
func (g *group) findRanks() {
	for i := len(g.sorted); i < len(g.totals.results); i++ {
		r, values := sortedResult{values: g.aggregate.valuesOf(i)}, g.totals.results[i].values
		if result := g.aggregate.result(i); result.Function == Percentile && values > 0 {
			place := result.Percent.times(Decimal{small: int64(values - 1), scale: 2})
			rank := place.floor()
			r.rank, r.fraction = uint64(rank), place.minus(Decimal{small: rank})
		}
		g.sorted = append(g.sorted, r)
	}
}

// finish appends the results to the row.
func (g *group) finish() error {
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
		g.row = strconv.AppendUint(g.row, sorted.distinct, 10)
	case total.values == 0, f == Deviation && total.values == 1: // the result is missing too
	case f.keepsText():
		g.row = g.aggregate.Keys.Dialect.AppendValue(g.row, []byte(total.text))
	case f == Deviation:
		g.appendNumber(deviation(total.values, total.value, total.squares))
	case f == Mean:
		g.appendNumber(total.value.dividedBy(total.values))
	case f == Percentile:
		g.appendNumber(sorted.lower.Add(sorted.upper.minus(sorted.lower).times(sorted.fraction)).withoutEndZeros())
	default:
		g.appendNumber(total.value)
	}
}

func (g *group) appendNumber(d Decimal) {
	fields := g.aggregate.Keys.Dialect
	if !fields.DecimalComma {
		g.row = d.Append(g.row)
		return
	}
	g.row = fields.AppendValue(g.row, keys.AppendWithPoint(nil, d.Append(nil)))
}
