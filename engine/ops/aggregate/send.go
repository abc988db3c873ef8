package aggregate

// This file turns a table's totals and values into partial results.

import (
	"encoding/binary"
)

// A key is a group as some row spells it.
type key struct {
	cells     [][]byte // as many as the layout's identity has
	partition int      // -1 if the hash of the key is to pick it
}

func (k key) size() (size int) {
	for _, cell := range k.cells {
		size += len(cell)
	}
	return size
}

// blockSize is how many bytes of partial results go to the sorter at a time.
const blockSize = 64 << 10

// Flush implements [engine.Aggregator].
func (t *aggregator) Flush() error {
	if err := t.drain(); err != nil {
		return err
	}
	return t.out.flush()
}

// drain empties the hash table into the sorter.
func (t *aggregator) drain() error {
	defer t.arena.reset()
	return t.tally.Each(func(identity []byte, rows uint64, state []uint64) error {
		key, totals := t.keyOfIdentity(identity), &t.totals
		if t.out.onlyCount {
			totals.rows = rows
			return t.out.writeTotals(key, totals)
		}
		totals.reset(len(t.layout.results))
		totals.rows, totals.narrowest, totals.widest = rows, uint32(len(t.layout.results)), uint32(len(t.layout.results))
		if at := t.layout.widthWord; at >= 0 {
			totals.narrowest, totals.widest = ^uint32(state[at]), uint32(state[at]>>32)
		}
		for i, r := range t.layout.results {
			r.function.readState(&totals.results[i], state[r.offset:], rows)
			var err error
			if r.sendsValues && r.function == Distinct {
				err = t.sendTexts(key, i, chain(state[r.offset]))
			} else if r.sendsValues {
				err = t.sendNumbers(key, i, chain(state[r.offset]))
			}
			if err != nil {
				return err
			}
		}
		return t.out.writeTotals(key, totals)
	})
}

// keyOfIdentity undoes [aggregator.identify].
func (t *aggregator) keyOfIdentity(identity []byte) key {
	t.cells = t.cells[:0]
	if t.layout.identity() == 1 && !t.hasPartitions {
		t.cells = append(t.cells, identity)
		return key{t.cells, -1}
	}
	partition := -1
	if t.hasPartitions {
		partition, identity = int(binary.BigEndian.Uint16(identity)), identity[2:]
	}
	for d := decoder(identity); len(d) > 0; {
		t.cells = append(t.cells, d.bytes(int(d.uvarint())))
	}
	return key{t.cells, partition}
}

func (t *aggregator) keyOfRow(row int) key {
	t.cells = t.cells[:0]
	for column := range t.layout.identity() {
		t.cells = append(t.cells, t.picker.Value(column, row))
	}
	if t.partitions != nil {
		return key{t.cells, int(t.partitions[row])}
	}
	return key{t.cells, -1}
}

// sendRow hands the sorter a row that does not fit in the hash table.
func (t *aggregator) sendRow(row int) error {
	totals := &t.totals
	totals.reset(len(t.layout.results))
	totals.rows, totals.narrowest, totals.widest = 1, uint32(t.width(row)), uint32(t.width(row))
	for i, r := range t.layout.results {
		totals.results[i] = t.totalOfRow(r, row)
		var err error
		if r.sendsValues && r.function == Distinct {
			err = t.sendText(i, row)
		} else if r.sendsValues && totals.results[i].values > 0 {
			err = t.sendNumber(i, row)
		}
		if err != nil {
			return err
		}
	}
	return t.out.writeTotals(t.keyOfRow(row), totals)
}

// totalOfRow returns a result's total for one row alone.
func (t *aggregator) totalOfRow(r resultLayout, row int) total {
	if r.function.keepsText() && !t.reader.IsMissing(t.picker.Value(r.column, row)) {
		return total{values: 1, text: t.picker.Value(r.column, row)}
	}
	if !r.function.readsNumbers() || t.numbers[r.column][row].IsMissing() {
		return total{}
	}
	alone := total{values: 1, value: t.numbers[r.column][row]}
	if r.function == Deviation {
		alone.squares = alone.value.Times(alone.value)
	}
	return alone
}

// sendTotal hands the sorter one value that does not fit in its state.
func (t *aggregator) sendTotal(result, row int) error {
	t.totals.reset(len(t.layout.results))
	t.totals.results[result] = t.totalOfRow(t.layout.results[result], row)
	return t.out.writeTotals(t.keyOfRow(row), &t.totals)
}

// sendSpellings hands the sorter each spelling of a key when it is first seen, since the
// hash table forgets their order. A word at the end of the state says that it was.
func (t *aggregator) sendSpellings(from int, words []uint64, states []uint32) error {
	for i, state := range states {
		seen := &words[int(state)+t.layout.stateWords-1]
		if *seen != 0 {
			continue
		}
		*seen = 1
		if err := t.out.writeTotals(t.keyOfRow(from+i), nil); err != nil {
			return err
		}
	}
	return nil
}
