package table

import (
	"bytes"
	"encoding/binary"
	"math/bits"

	"linemill/engine/record"
	"linemill/sortx/keys"
)

// A Dialect says how a record is cut into fields, and how their numbers are written.
type Dialect struct {
	Syntax    Syntax
	Separator byte // unless the syntax is Blanks; under JSON and Aligned, that of the output
	// IsTable says that fields are the values of columns, as people see them. Else a
	// record is its very bytes, as it is to GNU sort.
	IsTable bool
	// ReadsExponents is implied by IsTable.
	ReadsExponents bool
	DecimalComma   bool
	// Width is the number of columns, if they are Aligned.
	Width int
	// Paths are the fields of a JSON record.
	Paths *Paths
}

// A Syntax is a way to cut records into fields.
type Syntax uint8

const (
	Blanks    Syntax = iota // a field is some blanks and then some other bytes
	Separated               // every separator ends a field
	CSV                     // as Separated, with the quotes of RFC 4180
	JSON                    // a record is a JSON value, and its fields are what the Paths lead to
	Aligned                 // blanks lie between the values, and the last takes the rest of the line
)

// UsualSeparators are those with which tables are saved.
const UsualSeparators = ",;\t|"

// HasQuotes reports whether fields are values, which the record spells in another way:
// with quotes, escapes or padding. Else they are stretches of the record.
func (d *Dialect) HasQuotes() bool { return d.Syntax >= CSV }

// Format returns where records end, unless that is at NUL.
func (d *Dialect) Format() record.Format {
	if d.Syntax == CSV {
		return csvFormat(d.Separator)
	}
	return record.Lines
}

// Numbers returns what a numeric key may be.
func (d *Dialect) Numbers() keys.Numbers {
	switch {
	case d.Syntax == JSON:
		return keys.WholeOrSpecial
	case d.HasQuotes(), d.IsTable && d.Syntax != Blanks:
		return keys.Whole
	case d.IsTable, d.ReadsExponents:
		return keys.WithExponents
	}
	return keys.AsGNU
}

// Split returns a record's values.
func (d *Dialect) Split(record []byte) (values []string) {
	if d.Syntax == JSON {
		return []string{string(record)}
	}
	var row Row
	_ = row.Parse(d, record) // only JSON can be malformed
	for i := range row.Len() {
		values = append(values, string(row.Value(i)))
	}
	return values
}

// CutField returns a record's first value, and what follows its separator.
func (d *Dialect) CutField(record []byte) (value, rest []byte, found bool) {
	end := 0
	if d.Syntax == CSV && bytes.HasPrefix(record, quote) {
		value, end = appendCSVValue(nil, record, 0, d.Separator)
	} else {
		end = fieldEnd(record, 0, d.Separator)
		value = record[:end]
	}
	return value, record[min(end+1, len(record)):], end < len(record)
}

// trimReturns takes off what is left of a line end: the CR of a CRLF, or the two that
// Python writes on Windows.
func trimReturns(record []byte) []byte {
	for len(record) > 0 && record[len(record)-1] == '\r' {
		record = record[:len(record)-1]
	}
	return record
}

// fieldEnd returns the end of the field that starts at the given offset.
func fieldEnd(record []byte, at int, separator byte) int {
	// Most fields are so short that starting a vector search costs more than they do.
	for stop := min(at+16, cap(record)-7); at < stop; at += 8 {
		word := binary.LittleEndian.Uint64(record[at:at+8]) ^ ones*uint64(separator)
		if found := (word - ones) &^ word & (0x80 * ones); found != 0 {
			return min(at+bits.TrailingZeros64(found)/8, len(record))
		}
	}
	if at < len(record) {
		if i := bytes.IndexByte(record[at:], separator); i >= 0 {
			return at + i
		}
	}
	return len(record)
}

// locate returns where a key lies in a record, and whether the record has the
// fields that the key names. It is not for a dialect that has quotes.
func (d *Dialect) locate(k *keys.Key, record []byte) (from, to int, found bool) {
	if d.IsTable {
		record = trimReturns(record)
	}
	first, last, to, found := 0, 0, len(record), true
	if k.End.Field > 0 {
		last, to, found = d.field(record, k.End.Field)
	}
	if k.Start.Field == k.End.Field {
		first = last
	} else if k.Start.Field > 1 {
		var hasFirst bool
		first, _, hasFirst = d.field(record, k.Start.Field)
		found = found && hasFirst
	}
	if d.IsTable && k.Start.Field != k.End.Field && k.IsNumeric() { // a number never runs into the next column
		_, to, _ = d.field(record, k.Start.Field)
	}
	from, to = narrow(k, record, first, last, to)
	return from, to, found
}

// narrow applies a key's character positions, given the starts of its first
// and last fields and its end without them.
func narrow(k *keys.Key, text []byte, first, last, end int) (from, to int) {
	if k.Has(keys.SkipStartBlanks) {
		first = keys.PastBlanks(text, first)
	}
	from = min(first+max(k.Start.Char-1, 0), len(text))
	if k.End.Char > 0 {
		if k.Has(keys.SkipEndBlanks) {
			last = keys.PastBlanks(text, last)
		}
		end = min(last+k.End.Char, len(text))
	}
	return from, max(from, end)
}

// part returns where a key's part lies in its value.
func (d *Dialect) part(k *keys.Key, value []byte) (from, to int) {
	start := 0
	if d.Syntax == Blanks && !k.IsFile {
		start = keys.PastBlanks(value, 0)
	}
	from, to = k.Part.Within(value[start:])
	return start + from, start + to
}

// Derive returns a derived key's value, given that of its field and the input's path.
func (d *Dialect) Derive(k *keys.Key, value, path []byte) []byte {
	if k.IsFile {
		value = path
	}
	from, to := d.part(k, value)
	return value[from:to]
}
