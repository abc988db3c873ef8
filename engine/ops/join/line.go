package join

import (
	"slices"

	"linemill/engine/table"
)

// A line writes pairs of rows, for one goroutine.
type line struct {
	*layout
	absent [2][]byte // the text for a missing row, if bodies are text
	// If bodies are cells, each of columns is an index into a side's cells.
	columns []Column
	cells   [2][][]byte

	separator, terminator []byte
	text                  [][]byte
}

// newLine must be called after the map phase, which may have measured the rows.
func (l *layout) newLine() *line {
	w := &line{layout: l, separator: []byte{l.Output.Separator}, terminator: []byte{l.Terminator}}
	switch {
	case l.survey != nil:
		w.columns = []Column{{Field: Key}}
		for side, s := range l.Sides {
			for _, field := range s.otherFields(l.survey.width(side)) {
				w.columns = append(w.columns, Column{side, field})
			}
		}
	case l.hasCells:
		var next [2]int
		for _, c := range l.Columns {
			if c.Field != Key {
				c.Field = next[c.Side]
				next[c.Side]++
			}
			w.columns = append(w.columns, c)
		}
	default:
		for side, kept := range l.kept {
			for range kept {
				w.absent[side] = append(append(w.absent[side], l.Output.Separator), l.filler...)
			}
		}
	}
	return w
}

// pieces returns the line for two rows, of which one may be missing. The pieces belong end
// to end, and are valid until the next call.
func (w *line) pieces(left, right *row) [][]byte {
	key, leftBody, rightBody := left.key, left.body, right.body
	if !left.isPresent {
		key, leftBody = right.key, w.absent[Left]
	} else if !right.isPresent {
		rightBody = w.absent[Right]
	}
	if !w.hasCells {
		w.text = append(w.text[:0], key, leftBody, rightBody, w.terminator)
		return w.text
	}

	w.cells[Left], w.cells[Right] = appendCells(w.cells[Left][:0], leftBody), appendCells(w.cells[Right][:0], rightBody)
	w.text = w.text[:0]
	for _, c := range w.columns {
		text := w.filler
		if c.Field == Key {
			text = key
		} else if cells := w.cells[c.Side]; c.Field < len(cells) {
			text = cells[c.Field]
		}
		w.text = append(w.text, text, w.separator)
	}
	w.text[len(w.text)-1] = w.terminator
	if hasValue := func(text []byte) bool { return !table.IsBlank(text, w.Output.Separator) }; len(w.text[0]) == 0 && !slices.ContainsFunc(w.text[:len(w.text)-1], hasValue) {
		w.text[0] = w.Output.KeepRow(nil, 0)
	}
	return w.text
}

func appendCells(cells [][]byte, body []byte) [][]byte {
	for len(body) > 0 {
		var text []byte
		text, body = cutCell(body)
		cells = append(cells, text)
	}
	return cells
}
