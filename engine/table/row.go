package table

import (
	"bytes"
	"slices"

	"linemill/sortx"
	"linemill/sortx/keys"
)

// A Row is the values of one record, without quotes, escapes and padding. Its memory is
// reused. This is the general way to split a record; a [Picker] has a quicker one for blocks.
type Row struct {
	text   []byte // the record, or scratch
	values []sortx.Span
	width  int

	// wanted, if not 0, is how many of a record's values are kept. A record may have millions.
	wanted  int
	scratch []byte
	json    []JSONValue
}

// Len returns the number of values.
func (r *Row) Len() int { return r.width }

// Value returns the i'th value, counted from 0.
func (r *Row) Value(i int) []byte { return r.text[r.values[i].Start:r.values[i].End] }

// Parse reads a record, which must stay as it is while the row is used.
func (r *Row) Parse(d *Dialect, record []byte) error {
	if d.IsTable || d.HasQuotes() {
		record = trimReturns(record)
	}
	r.text, r.values, r.width = record, r.values[:0], 0
	switch {
	case d.Syntax == JSON:
		return r.parseJSON(record, d.Paths)
	case d.Syntax == Blanks, d.Syntax == Aligned:
		r.parseBlanks(record, d.Width)
	case d.Syntax == CSV && bytes.IndexByte(record, '"') >= 0:
		r.parseQuoted(record, d.Separator)
	default:
		r.parseSeparated(record, d.Separator)
	}
	return nil
}

func (r *Row) wantsMore() bool { return r.wanted == 0 || len(r.values) < r.wanted }

func (r *Row) add(start, end int) {
	if r.width++; r.wantsMore() {
		r.values = append(r.values, sortx.Span{Start: uint32(start), End: uint32(end)})
	}
}

// parseBlanks gives the last of so many columns the rest of the record, unless that is 0.
func (r *Row) parseBlanks(record []byte, columns int) {
	for at := keys.PastBlanks(record, 0); at < len(record); at = keys.PastBlanks(record, at) {
		start := at
		for at < len(record) && !keys.IsBlank(record[at]) {
			at++
		}
		if r.width+1 == columns {
			at = len(bytes.TrimRight(record, " \t\n"))
		}
		r.add(start, at)
	}
}

func (r *Row) parseSeparated(record []byte, separator byte) {
	at := 0
	for ; at <= len(record) && r.wantsMore(); at++ {
		start := at
		at = fieldEnd(record, at, separator)
		r.values = append(r.values, sortx.Span{Start: uint32(start), End: uint32(at)})
	}
	if r.width = len(r.values); at <= len(record) {
		r.width += 1 + bytes.Count(record[at:], []byte{separator})
	}
}

func (r *Row) parseQuoted(record []byte, separator byte) {
	text := r.scratch[:0]
	for at := 0; at <= len(record); at++ {
		start, isWanted := len(text), r.wantsMore()
		text, at = appendCSVValue(text, record, at, separator)
		if r.add(start, len(text)); !isWanted {
			text = text[:start]
		}
	}
	r.scratch, r.text = text, text
}

// parseJSON reads the values that paths lead to. A missing one is empty.
func (r *Row) parseJSON(record []byte, paths *Paths) (err error) {
	r.json, err = paths.Find(r.json, record)
	r.width = len(r.json)
	if !slices.ContainsFunc(r.json, func(value JSONValue) bool { return value.Kind == Escaped }) {
		for _, value := range r.json {
			r.values = append(r.values, sortx.Span{Start: value.Start, End: value.End})
		}
		return err
	}
	text := r.scratch[:0]
	for _, value := range r.json {
		start := len(text)
		text = value.AppendTo(text, record)
		r.values = append(r.values, sortx.Span{Start: uint32(start), End: uint32(len(text))})
	}
	r.scratch, r.text = text, text
	return err
}

// has reports whether the record has the fields that a key names.
func (r *Row) has(k *keys.Key) bool {
	if r.json != nil {
		return k.IsFile || r.json[k.Start.Field-1].Kind != Absent
	}
	return k.LastField() <= r.Len()
}

// span returns the first and the last field of a key, which is a list of their values:
// "x,y",z and x,"y,z" differ. A number never runs into the next column.
func (r *Row) span(k *keys.Key) (first, last int) {
	first, last = k.Start.Field-1, k.End.Field-1
	switch {
	case k.IsNumeric() || last >= 0 && last < first:
		last = first
	case last < 0 || last >= max(r.Len(), first+maxPadding):
		last = max(r.Len()-1, first)
	}
	return first, last
}

// part returns a key's part of one field of its span.
func (r *Row) part(k *keys.Key, i int) (value []byte) {
	if i < r.Len() {
		value = r.Value(i)
	}
	if k.Start.Char|k.End.Char > 0 || k.Has(keys.SkipStartBlanks) {
		value = narrowValue(k, value, i == k.Start.Field-1, i == k.End.Field-1)
	}
	return value
}

func (r *Row) appendValues(values [][]byte, k *keys.Key) [][]byte {
	for i, last := r.span(k); i <= last; i++ {
		values = append(values, r.part(k, i))
	}
	return values
}

// maxPadding is how many fields a key may span and still be a list of fixed length,
// in which the fields that a record lacks are empty.
const maxPadding = 1 << 10

// narrowValue applies a key's character positions to one of its values.
func narrowValue(k *keys.Key, value []byte, isFirst, isLast bool) []byte {
	own := *k
	if !isFirst {
		own.Start.Char, own.Flags = 0, own.Flags&^keys.SkipStartBlanks
	}
	if !isLast {
		own.End.Char = 0
	}
	from, to := narrow(&own, value, 0, 0, len(value))
	return value[from:to]
}

// hasFixedLength reports whether a key of a table has equally many values in all records.
func hasFixedLength(k *keys.Key) bool {
	return k.IsNumeric() || k.End.Field > 0 && k.End.Field-k.Start.Field < maxPadding
}
