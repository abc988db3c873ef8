package table

import "slices"

// This file writes the rows that built-ins make of values.

// AppendRow appends values as the fields of a record.
func (d *Dialect) AppendRow(dst []byte, values [][]byte) []byte {
	for i, value := range values {
		if i > 0 {
			dst = append(dst, d.Separator)
		}
		dst = d.AppendValue(dst, value)
	}
	return dst
}

// AppendValue appends one field. What is made of CSV is CSV, and what is made of JSON is
// TSV, with tabs, line breaks and backslashes escaped.
func (d *Dialect) AppendValue(dst, value []byte) []byte {
	switch d.Syntax {
	case CSV, Aligned:
		return csvFormat(d.Separator).appendField(dst, value)
	case JSON:
		for _, c := range value {
			if letter := tsvEscapes[c]; letter != 0 {
				dst, c = append(dst, '\\'), letter
			}
			dst = append(dst, c)
		}
		return dst
	}
	return append(dst, value...)
}

var tsvEscapes = [256]byte{'\t': 't', '\n': 'n', '\r': 'r', '\\': '\\'}

// KeepRow makes sure that the row which dst ends with, from start on, is read as one. In
// CSV, a row of empty values would be taken for a blank row, and so starts with "".
func (d *Dialect) KeepRow(dst []byte, start int) []byte {
	if row := dst[start:]; d.Syntax == CSV && (len(row) == 0 || row[0] == d.Separator && IsBlank(row, d.Separator)) {
		return slices.Insert(dst, start, '"', '"')
	}
	return dst
}

// Written returns the dialect in which the rows that d writes are read again.
func (d Dialect) Written() Dialect {
	switch d.Syntax {
	case JSON:
		return Dialect{Syntax: Separated, Separator: '\t', ReadsExponents: true}
	case Aligned:
		d.Syntax, d.Width = CSV, 0
	}
	return d
}

// IsBlank finds the empty rows that people and spreadsheets leave in tables.
func IsBlank(record []byte, separator byte) bool {
	return !slices.ContainsFunc(record, func(c byte) bool { return c != separator && c != ' ' && c != '\t' && c != '\r' })
}
