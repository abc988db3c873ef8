package aggregate

import (
	"slices"

	"linemill/engine/record"
	"linemill/engine/table"
	"linemill/sortx"
)

// A partialWriter gathers partial results into blocks.
type partialWriter struct {
	aggregate                       *Reducer
	layout                          *layout
	next                            record.Sink
	spells, onlyCount, keepsArrival bool
	normaliser                      *table.Reader

	// Totals have counts, which keeps the sorter from looking for repeats among them.
	totals, values sortx.Block
	scratch        []byte
}

func newPartialWriter(a *Reducer, l *layout, next record.Sink) partialWriter {
	return partialWriter{aggregate: a, layout: l, next: next, spells: a.spellsKeys(), onlyCount: a.countsByRepeats(), keepsArrival: a.keepsArrival(), normaliser: a.Keys.NewReader()}
}

// checkKey returns an error if a cell cannot be the column's key.
func (w *partialWriter) checkKey(column int, cell []byte) (err error) {
	w.scratch, err = w.normaliser.Append(w.scratch[:0], w.layout.columns.Keys[column].Flags, cell)
	return err
}

func (w *partialWriter) appendNormalised(dst []byte, k key) []byte {
	columns := &w.layout.columns
	for i, cell := range k.cells[:w.layout.keys] {
		switch {
		case !w.spells:
			dst = sortx.AppendText(dst, cell)
		case columns.IsList(i):
			dst = w.normaliser.AppendList(dst, &columns.Keys[i], cell)
		default:
			dst, _ = w.normaliser.Append(dst, columns.Keys[i].Flags, cell) // checkKey has passed it
		}
	}
	return dst
}

// appendSpelled writes a key as the output has it.
func (w *partialWriter) appendSpelled(dst []byte, k key) []byte {
	columns := &w.layout.columns
	if w.layout.spells > 0 {
		return columns.Dialect.AppendRow(dst, k.cells[w.layout.keys:])
	}
	for i, cell := range k.cells {
		if i > 0 {
			dst = append(dst, columns.Dialect.Separator)
		}
		if columns.IsList(i) {
			dst = append(dst, cell...)
		} else {
			dst = columns.Dialect.AppendValue(dst, cell)
		}
	}
	return dst
}

// writeTotals is given nil for a partial that only spells its key.
func (w *partialWriter) writeTotals(k key, totals *totals) error {
	b, count := &w.totals, uint64(1)
	start := len(b.Data)
	if size := k.size() + totals.textSize(); size > blockSize { // growing step by step would leave copies of it behind
		b.Data = slices.Grow(b.Data, size+blockSize)
	}
	b.Data = append(w.appendNormalised(b.Data, k), totalsTag)
	groupEnd, keyEnd := len(b.Data)-1, len(b.Data)
	if w.spells {
		w.scratch = w.appendSpelled(w.scratch[:0], k)
		if b.Data = sortx.AppendText(b.Data, w.scratch); !w.keepsArrival {
			keyEnd = len(b.Data)
		}
	}
	switch {
	case w.onlyCount:
		count = totals.rows
	case totals != nil:
		b.Data = totals.appendTo(b.Data, w.aggregate)
	}
	b.Counts = append(b.Counts, count)
	b.EndPair(start, groupEnd, keyEnd)
	return w.end(b, k)
}

func (w *partialWriter) writeValue(k key, result int, normalise func(dst, text []byte) []byte, text []byte) error {
	b := &w.values
	start := len(b.Data)
	b.Data = w.appendNormalised(b.Data, k)
	groupEnd := len(b.Data)
	b.Data = normalise(append(b.Data, valuesTag, byte(result>>8), byte(result), oneValue), text)
	b.EndPair(start, groupEnd, len(b.Data))
	return w.end(b, k)
}

// writePacked writes some values as one pair, which sorts by order among the result's others.
func (w *partialWriter) writePacked(k key, result int, order, packed []byte) error {
	b := &w.totals
	start := len(b.Data)
	b.Data = w.appendNormalised(b.Data, k)
	groupEnd := len(b.Data)
	b.Data = append(append(append(b.Data, valuesTag, byte(result>>8), byte(result), packedValues), order...), packed...)
	b.EndPair(start, groupEnd, len(b.Data)-len(packed))
	b.Counts = append(b.Counts, 1)
	return w.end(b, k)
}

func (w *partialWriter) end(b *sortx.Block, k key) error {
	if k.partition >= 0 {
		b.Partitions = append(b.Partitions, uint16(k.partition))
	}
	if len(b.Data) < blockSize {
		return nil
	}
	return w.put(b)
}

func (w *partialWriter) put(b *sortx.Block) error {
	if len(b.Spans) == 0 {
		return nil
	}
	err := w.next.Put(b)
	counts, partitions := b.Counts[:0], b.Partitions[:0]
	b.Reset()
	b.Counts, b.Partitions = counts, partitions
	if cap(b.Data) > sortx.MaxTallied { // a giant key's memory is not kept
		b.Data = nil
	}
	return err
}

func (w *partialWriter) flush() error {
	if err := w.put(&w.totals); err != nil {
		return err
	}
	return w.put(&w.values)
}
