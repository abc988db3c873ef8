package aggregate

// This file is the reduce side of the functions that need every value of a key.

import (
	"bytes"
	"encoding/binary"

	"linemill/engine/decimal"
	"linemill/sortx/keys"
)

// addValues takes the next partial of one column's values. The totals are known by then.
func (g *group) addValues(p partial, times uint64) error {
	if result := int(binary.BigEndian.Uint16(p.rest[1:])); result != g.current {
		if err := g.settle(); err != nil {
			return err
		}
		g.packed.reset()
		g.current, g.isSettled, g.passed, g.lastValue = result, false, 0, g.lastValue[:0]
		g.sorted = append(g.sorted, make([]sortedResult, len(g.totals.results)-len(g.sorted))...)
	}
	normalised := p.rest[4:]
	switch isDistinct := g.aggregate.result(g.current).Function == Distinct; {
	case p.rest[3] == packedValues && isDistinct:
		g.sorted[g.current].distinct += g.texts.add(normalised, p.value)
		return nil
	case p.rest[3] == packedValues:
		return g.packed.add(p.value)
	case isDistinct:
		if !bytes.Equal(normalised, g.lastValue) {
			g.lastValue = append(g.lastValue[:0], normalised...)
			g.sorted[g.current].distinct++
		}
		return nil
	}
	err := g.settle()
	for result := range g.sharers {
		r := &g.sorted[result]
		for i, place := range r.awaited {
			if g.passed < place && place <= g.passed+times {
				r.between[i], _ = decimal.Parse(keys.AppendDigits(nil, normalised)) // it was a number before
			}
		}
	}
	g.passed += times
	return err
}

// sharers yields the results that read the values which are passing.
func (g *group) sharers(yield func(result int) bool) {
	for i := g.current; i < len(g.sorted) && (i == g.current || !g.aggregate.readsRest()); i++ {
		if g.aggregate.valuesOf(i) == g.current && !yield(i) {
			return
		}
	}
}

// settle counts the packed values that have passed, or selects their percentiles. The p'th of
// n values lies at p% of the way from the first to the last.
func (g *group) settle() error {
	if g.isSettled {
		return nil
	}
	if g.isSettled = true; g.aggregate.result(g.current).Function == Distinct {
		g.sorted[g.current].distinct += g.texts.finish()
		return nil
	}
	for result := range g.sharers {
		r, last := &g.sorted[result], g.totals.results[result].values-1
		place := g.aggregate.result(result).Percent.Times(decimal.Hundredth).Times(decimal.Whole(last))
		rank := uint64(place.Floor())
		r.fraction = place.Minus(decimal.Whole(rank))
		values, err := g.packed.at(rank, rank < last)
		for i := 0; i < len(values) && err == nil; i++ {
			if values[i].IsExact() {
				r.between[i] = values[i].Number()
				continue
			}
			var exact uint64
			exact, err = g.packed.exactBelow(values[i])
			r.awaited[i] = min(rank+uint64(i), last) - exact + 1
		}
		if err != nil {
			return err
		}
	}
	return nil
}
