package join

// This file says what a row is between the map step and the fold:
//
//	sort key | tag | the key's text, as a cell | body
//
// The sort key is each key field as [sortx.AppendText] writes it. A cell is a length and
// that many bytes, ready for the output. The key's cell is left out, as a length of 0,
// where the sort key has the same text; else its length is one too great.
//
// The map step does all it can of the formatting, since the fold may write a row many
// times. So the body is usually the very text that follows the key in the output. Only
// if the columns are listed, or not yet known, is it a cell for each.

import (
	"bytes"
	"encoding/binary"

	"linemill/engine/table"
	"linemill/sortx"
)

// The right side's rows sort first, since the fold holds them.
const rightTag, leftTag = 0, 1

var tags = [2]byte{Left: leftTag, Right: rightTag}

// A layout is what the map steps and the fold agree on.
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

// A tagged row is a whole record of the shuffle.
type tagged struct {
	sortKey []byte
	side    int
	row
}

func (l *layout) parse(record []byte) tagged {
	end := sortKeyEnd(record, len(l.Sides[Left].Keys))
	t := tagged{sortKey: record[:end], side: Left}
	if record[end] == rightTag {
		t.side = Right
	}
	t.set(t.sortKey, record[end+1:])
	return t
}

// set reads what follows the tag.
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

func sortKeyEnd(record []byte, fields int) (end int) {
	for range fields {
		end += bytes.IndexByte(record[end:], 0) + 1
	}
	return end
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

// A keyer finds the sort key and the tag, which the map step has normalised already.
type keyer struct{ fields int }

// AppendKey implements [sortx.Keyer].
func (k keyer) AppendKey(dst, record []byte) ([]byte, sortx.KeyShape, error) {
	end := sortKeyEnd(record, k.fields)
	return append(dst, record[:end+1]...), sortx.KeyShape{Group: end, Lead: end + 1}, nil
}
