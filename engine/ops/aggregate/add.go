package aggregate

// This file adds the rows that a table has picked and checked to its totals.

import (
	"encoding/binary"
	"slices"

	"linemill/sortx"
	"linemill/sortx/keys"
)

// addRows adds the picked rows: most in stretches, and the unusual ones by themselves.
func (t *aggregator) addRows(picked *sortx.Block) error {
	t.partitions, t.hasPartitions = picked.Partitions, t.hasPartitions || picked.Partitions != nil
	var data []byte
	var identities []sortx.Span
	usesTally := !t.tally.Rests(len(picked.Spans)) && (t.layout.stateWords == 0 || sortx.TallySize(t.layout.stateWords) <= max(t.memory, 64<<10))
	if usesTally {
		data, identities = t.identify(len(picked.Spans))
	}
	for from := 0; from < len(picked.Spans); from++ {
		to := from
		if usesTally {
			to = t.nextUnusual(picked, data, identities, from)
			if err := t.tally.Add(data, identities[from:to], func(first, _ int, states []uint32) error { return t.addValues(from+first, states) }); err != nil {
				return err
			}
		}
		if to < len(picked.Spans) && !t.isBlank(picked, to) {
			if err := t.sendRow(to); err != nil {
				return err
			}
		}
		from = to
	}
	return nil
}

// nextUnusual returns the first row from an index on that is blank, or too large for the table.
func (t *aggregator) nextUnusual(picked *sortx.Block, data []byte, identities []sortx.Span, from int) int {
	end := len(identities)
	if len(data) > sortx.MaxTallied {
		if i := slices.IndexFunc(identities[from:], func(s sortx.Span) bool { return s.End-s.Start > sortx.MaxTalliedRecord }); i >= 0 {
			end = from + i
		}
	}
	if !t.aggregate.skipsBlankRows() && !t.aggregate.readsRest() {
		return end
	}
	for row := t.skipFilled(from, end); row < end; row = t.skipFilled(row+1, end) {
		if t.isBlank(picked, row) {
			return row
		}
	}
	return end
}

// skipFilled passes over the rows whose first cell shows that they are not blank.
func (t *aggregator) skipFilled(from, end int) int {
	first := slices.IndexFunc(t.layout.columns.Keys, func(k keys.Key) bool { return !k.IsFile })
	if first < 0 {
		return from
	}
	data, separator := t.picker.Data, t.layout.columns.Dialect.Separator
	for i, cell := range t.picker.Cells[first][from:end] {
		if cell.End == cell.Start || data[cell.Start] <= ' ' || data[cell.Start] == separator {
			return from + i
		}
	}
	return end
}

// identify returns the bytes by which the tally knows each picked row's key: its one
// cell, where it lies; or else its partition, if it has one, and each cell after its length.
func (t *aggregator) identify(rows int) (data []byte, identities []sortx.Span) {
	if t.layout.identity() == 1 && t.partitions == nil {
		return t.picker.Data, t.picker.Cells[0][:rows]
	}
	b := &t.identities
	b.Reset()
	source, columns := t.picker.Data, t.picker.Cells[:t.layout.identity()]
	data, spans := b.Data, slices.Grow(b.Spans, rows)[:rows]
	for row := range spans {
		start := len(data)
		if t.partitions != nil {
			data = binary.BigEndian.AppendUint16(data, t.partitions[row])
		}
		for _, cells := range columns {
			// One copy of a fixed size takes no call, and suits most cells.
			if cell, at := cells[row], len(data); cell.End-cell.Start <= 16 && int(cell.Start)+16 <= len(source) && at+17 <= cap(data) {
				to := (*[17]byte)(data[at : at+17])
				to[0], *(*[16]byte)(to[1:]) = byte(cell.End-cell.Start), [16]byte(source[cell.Start:])
				data = data[:at+1+int(cell.End-cell.Start)]
			} else {
				data = append(binary.AppendUvarint(data, uint64(cell.End-cell.Start)), source[cell.Start:cell.End]...)
			}
		}
		spans[row] = sortx.Span{Start: uint32(start), End: uint32(len(data))}
	}
	b.Data, b.Spans = data, spans
	return data, spans
}

// addValues adds the values of some rows, whose states the table has just found.
func (t *aggregator) addValues(from int, states []uint32) error {
	words := t.tally.States()
	if t.aggregate.keepsArrival() {
		if err := t.sendSpellings(from, words, states); err != nil {
			return err
		}
	}
	if at := t.layout.widthWord; at >= 0 {
		lastKey := uint32(t.aggregate.lastKeyField())
		for i, state := range states {
			widths, width := &words[int(state)+at], uint64(t.picker.Widths[from+i]-lastKey)
			*widths = max(*widths>>32, width)<<32 | uint64(max(uint32(*widths), ^uint32(width)))
		}
	}
	for i, r := range t.layout.results {
		var err error
		switch {
		case r.function.hasValue():
			err = t.addNumbers(i, from, words[r.offset:], states)
		case r.function.keepsText():
			err = t.addTexts(i, from, words, states)
		case r.function == Percentile:
			err = t.addForPercentile(i, from, words[r.offset:], states)
		case r.sendsValues:
			err = t.addForDistinct(i, from, words[r.offset:], states)
		}
		if err != nil {
			return err
		}
	}
	if t.arena.isFull(t.tally.Len()) {
		return t.drain()
	}
	return nil
}

// addNumbers is given the words of all states, from the result's offset on.
func (t *aggregator) addNumbers(result, from int, words []uint64, states []uint32) error {
	r := t.layout.results[result]
	f, values := r.function, t.numbers[r.column][from:]
	for i := 0; i < len(states); i++ {
		if i += f.addUsual(words, states[i:], values[i:]); i == len(states) {
			break
		}
		state, isMissing := words[states[i]:], values[i].IsMissing()
		if !isMissing && f.addAny(state, values[i]) {
			continue
		}
		if f.countsValues() {
			state[f.stateWords()-1]++
		}
		if !isMissing {
			if err := t.sendTotal(result, from+i); err != nil {
				return err
			}
		}
	}
	return nil
}
