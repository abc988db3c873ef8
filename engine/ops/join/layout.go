package join

// This file says what a row is between the mapper and the reducer. It is a pair:
//
//	key: sort key | tag      value: the key's text, as a cell | body
//
// The sort key is each key field as [sortx.AppendText] writes it. A cell is a length and
// that many bytes, ready for the output. The key's cell is left out, as a length of 0,
// where the sort key has the same text; else its length is one too great.
//
// The mapper does all it can of the formatting, since the reducer may write a row many
// times. So the body is usually the very text that follows the key in the output. Only
// if the columns are listed, or not yet known, is it a cell for each.

import (
	"encoding/binary"

	"linemill/engine/table"
)

// The right side's rows sort first, since the reducer holds them.
const rightTag, leftTag = 0, 1

var tags = [2]byte{Left: leftTag, Right: rightTag}

// A layout is what the mappers and the reducer agree on.
type layout struct {
	*Join
	filler   []byte // as the output spells it
	hasCells bool   // whether a body is cells, and not text
	// kept are the fields in each side's bodies, unless those have all that their rows had.
	kept   [2][]int
	survey *widthSurvey // nil unless the widths depend on the rows
}

func newLayout(j *Join) *layout {
	l := &layout{Join: j}
	l.filler = []byte(j.Filler)
	if j.Output.Syntax == table.CSV {
		l.filler = j.Output.AppendValue(nil, l.filler)
	}
	switch {
	case j.Columns != nil:
		l.hasCells = true
		for _, c := range j.Columns {
			if c.Field != Key {
				l.kept[c.Side] = append(l.kept[c.Side], c.Field)
			}
		}
	case j.Width == OfHeader:
		for side, s := range j.Sides {
			l.kept[side] = s.otherFields(len(s.Header))
		}
	case j.Width != OfEachRow:
		l.hasCells, l.survey = true, &widthSurvey{layout: l}
	}
	return l
}

// keepsAll reports whether a body has as many fields as its row.
func (l *layout) keepsAll() bool { return l.Columns == nil && l.Width != OfHeader }

// A row is the parts of a record that are written. The zero row is a missing one.
type row struct {
	key, body []byte
	isPresent bool
}

// set reads a pair's value.
func (r *row) set(sortKey, rest []byte) {
	r.isPresent = true
	if rest[0] == 0 {
		r.key, r.body = sortKey[:len(sortKey)-1], rest[1:]
		return
	}
	size, n := binary.Uvarint(rest)
	end := min(n+int(size)-1, len(rest)) // a sample may be cut short
	r.key, r.body = rest[n:end], rest[end:]
}

func appendCell(dst, text []byte) []byte {
	return append(binary.AppendUvarint(dst, uint64(len(text))), text...)
}

// cutCell returns the first of some cells, and the others.
func cutCell(cells []byte) (text, rest []byte) {
	size, n := binary.Uvarint(cells)
	if n <= 0 {
		return nil, nil
	}
	end := min(n+int(size), len(cells))
	return cells[n:end], cells[end:]
}
