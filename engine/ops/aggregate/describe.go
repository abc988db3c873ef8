package aggregate

// This file shows partial results to people.

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"slices"

	"linemill/engine/decimal"
	"linemill/sortx"
	"linemill/sortx/keys"
	"linemill/spill"
)

// Describe returns a sample of a run as text.
func (a Reducer) Describe(sample spill.Sample) []byte {
	pair, lengths := sample.Record, sample.Pair
	if len(pair) >= spill.SampleSize { // it may have been cut
		return pair
	}
	p, g := partial{pair[:lengths.Group], pair[lengths.Group:lengths.Key], pair[lengths.Key:]}, a.newGroup()
	if p.rest[0] == valuesTag {
		return g.describeValue(p)
	}
	g.begin(p)
	if a.onlyCounts() {
		return g.row
	}
	_ = g.add(p, 1) // only values can fail
	text := append(g.row, ':')
	for i, total := range g.totals.results {
		if a.result(i).Function.hasValue() && total.values > 0 {
			text = total.value.Append(append(text, ' '))
		} else if total.text != nil {
			text = append(append(text, ' '), total.text...)
		}
	}
	return fmt.Appendf(text, " (of %d)", g.totals.rows)
}

func (g *group) describeValue(p partial) []byte {
	text := []byte("the key above")
	if !g.spells {
		g.begin(p)
		text = g.row
	}
	result, normalised := g.aggregate.result(int(binary.BigEndian.Uint16(p.rest[1:]))), p.rest[4:]
	text = fmt.Appendf(text, ": for @%s, ", result.Name)
	if result.Function == Distinct {
		return appendTexts(text, p)
	}
	for i, packed := range appendUnpacked(nil, p.value) {
		if i > 0 {
			text = append(text, ' ')
		}
		if text = append(text, '~'); packed.IsExact() {
			text = packed.Number().Append(text[:len(text)-1])
		}
	}
	if len(normalised) == 0 {
		return text
	}
	value, _ := decimal.Parse(keys.AppendDigits(nil, normalised))
	return value.Append(text)
}

func appendTexts(text []byte, p partial) []byte {
	if p.rest[3] == oneValue {
		value, _ := sortx.CutText(p.rest[4:])
		return append(text, value...)
	}
	var set textSet
	set.add(p.value)
	var values [][]byte
	for _, packed := range set.texts {
		values = append(values, packed.text())
	}
	slices.SortFunc(values, bytes.Compare)
	return append(text, bytes.Join(values, []byte{' '})...)
}
