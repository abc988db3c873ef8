package join

import (
	"bytes"

	"linemill/engine/record"
	"linemill/engine/table"
	"linemill/sortx"
	"linemill/sortx/keys"
)

// A keyReader finds the keys of one side of a semi-join, for one goroutine. Keys are equal if
// their values are, however the two sides spell them.
type keyReader struct {
	columns *table.Columns
	form    sortx.Form
	picker  *table.Picker // nil if the key is the whole row
	row     table.Row
	key     []byte
}

func (s *Semi) newKeyReader(side int) *keyReader {
	r := &keyReader{columns: s.Keys[side]}
	if len(r.columns.Keys) > 0 {
		r.picker = table.NewPicker(r.columns)
	}
	if s.IgnoreCase {
		r.form = sortx.Folded
	}
	return r
}

// each visits each record's index and key, up to any record that is bad.
func (r *keyReader) each(b *sortx.Block, visit func(i int, key []byte) error) (err error) {
	if r.picker == nil {
		for i := 0; i < len(b.Spans) && err == nil; i++ {
			err = visit(i, r.ofWholeRow(b.Record(i)))
		}
		return err
	}
	// One plain column is its own key. Through [table.Picker.Each] and ofPicked, a semi-join takes a tenth longer or more.
	isCell := len(r.picker.Cells) == 1 && r.form == sortx.Plain && r.columns.Dialect.Syntax != table.Blanks
	r.picker.Begin(b)
	for from := 0; from < len(b.Spans) && err == nil; {
		rows, bad := r.picker.Pick(b, from)
		for row := 0; row < rows && err == nil; row++ {
			if isCell {
				err = visit(from+row, r.picker.Value(0, row))
			} else {
				err = visit(from+row, r.ofPicked(row))
			}
		}
		if from += rows; bad != nil && err == nil {
			err = &record.Error{Index: from, Err: bad}
		}
	}
	return err
}

func (r *keyReader) ofPicked(row int) []byte {
	r.key = r.key[:0]
	for column := range r.picker.Cells {
		value := r.picker.Value(column, row)
		if r.columns.Dialect.Syntax == table.Blanks {
			value = value[keys.PastBlanks(value, 0):]
		}
		if len(r.picker.Cells) == 1 && r.form == sortx.Plain {
			return value
		}
		r.key = r.form.AppendText(r.key, value)
	}
	return r.key
}

// ofWholeRow takes a table's row for its values, without empty ones at its end; and any
// other line for its bytes, without a CR.
func (r *keyReader) ofWholeRow(text []byte) []byte {
	dialect := &r.columns.Dialect
	if r.key = r.key[:0]; !dialect.IsTable || dialect.Syntax == table.Blanks {
		r.key = r.form.AppendText(r.key, bytes.TrimRight(text, "\r"))
		return r.key[:len(r.key)-1]
	}
	_ = r.row.Parse(dialect, text) // only JSON can be malformed
	for i := range r.row.Len() {
		r.key = r.form.AppendText(r.key, r.row.Value(i))
	}
	return bytes.TrimRight(r.key, "\x00")
}
