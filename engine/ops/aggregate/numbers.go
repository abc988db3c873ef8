package aggregate

// This file reads a column of numbers.

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math/bits"

	"linemill/sortx"
	"linemill/sortx/keys"
)

// missing is the Decimal of a cell that has no value.
var missing = Decimal{scale: -2}

// A ValueError reports a value that an aggregate cannot read as a number.
type ValueError struct {
	Column string
	Text   string
	Record string // its start
	Err    error
	// ReadsRest says that the column was not asked for by itself.
	ReadsRest bool
}

func (e *ValueError) Error() string {
	return fmt.Sprintf("column %s: %.100q %v, in the record %.200q", e.Column, e.Text, e.Err, e.Record)
}

func (e *ValueError) Unwrap() error { return e.Err }

// A numberReader reads cells as a job's numbers are written.
type numberReader struct {
	missing      []string
	decimalComma bool
	withPoint    []byte
}

func (r *numberReader) isMissing(text []byte) bool {
	return (len(text) == 0 || text[0] <= ' ' || r.missing != nil) && keys.IsMissing(text, r.missing)
}

// read parses cells into values, and returns how many: all, or those before the error.
// allPlain says that each is just digits, with any minus sign and point.
func (r *numberReader) read(values []Decimal, data []byte, cells []sortx.Span) (n int, allPlain bool, err error) {
	point := byte('.')
	if r.decimalComma {
		point = ','
	}
	allPlain = !r.decimalComma
	for i := 0; i < len(cells); i++ {
		cell := cells[i]
		text := data[cell.Start:cell.End]
		if len(text) == 0 || r.missing != nil && r.isMissing(text) {
			values[i] = missing
			continue
		}
		value := &values[i]
		var ok bool
		if value.small, value.scale, ok = parsePlain(data, int(cell.Start), int(cell.End), point); ok {
			value.big = nil
			if r.missing == nil && len(text) <= 16 {
				i += parseAlike(values[i+1:], data, cells[i+1:], value.scale, point)
			}
			continue
		}
		if r.isMissing(text) {
			*value = missing
			continue
		}
		if r.decimalComma {
			r.withPoint = keys.AppendWithPoint(r.withPoint[:0], text)
			text = r.withPoint
		}
		allPlain = allPlain && !bytes.ContainsAny(text, "eE+ \t")
		if *value, err = ParseDecimal(text); err != nil {
			return i, allPlain, err
		}
	}
	return len(cells), allPlain, nil
}

// parseAlike reads numbers for as long as they have the given scale, and up to eight digits
// on either side of the point. A column of prices does, and with the point's place known,
// no branch depends on a number's length. It returns how many it has read.
func parseAlike(values []Decimal, data []byte, cells []sortx.Span, scale int, point byte) int {
	const zeros, pastNine, tops = 0x3030303030303030, 0x7676767676767676, 0x8080808080808080
	if scale > 8 {
		return 0
	}
	tail, power := scale+min(scale, 1), powersOfTen[scale]
	values = values[:len(cells)]
	for i, cell := range cells {
		if int(cell.Start)+32 > len(data) {
			return i
		}
		text, negative := (*[32]byte)(data[cell.Start:]), uint(0)
		if text[0] == '-' {
			negative = 1
		}
		digits := uint(int(cell.End-cell.Start)-tail) - negative
		if digits-1 >= 8 {
			return i
		}
		at := (negative + digits) & 15
		whole := (binary.LittleEndian.Uint64(text[negative:]) ^ zeros) << ((64 - 8*digits) & 63)
		fraction := (binary.LittleEndian.Uint64(text[at+1:]) ^ zeros) << (64 - 8*uint(scale))
		value := &values[i]
		if (whole|(whole+pastNine)|fraction|(fraction+pastNine))&tops != 0 || scale > 0 && text[at] != point || value.big != nil {
			return i
		}
		value.small, value.scale = (int64(eightDigits(whole)*power+eightDigits(fraction))^-int64(negative))+int64(negative), scale
	}
	return len(cells)
}

// parsePlain reads digits, with any minus sign and point, that fit in a word. It takes
// eight digits at a time, and so needs eight more bytes of data after the number.
func parsePlain(data []byte, start, end int, point byte) (integer int64, scale int, ok bool) {
	if end+8 >= len(data) {
		return 0, 0, false
	}
	negative := 0
	if data[start] == '-' {
		negative = 1
	}
	at, digits, value := start+negative, 0, uint64(0)
	for fraction := -1; ; {
		const ones = 0x0101010101010101
		word := binary.LittleEndian.Uint64(data[at:at+8]) ^ '0'*ones
		n := min(bits.TrailingZeros64((word|(word+0x76*ones))&(0x80*ones))/8, end-at)
		if value == 0 {
			digits = 0 // zeros in front take no room
		}
		value, at, digits = value*powersOfTen[n&15]+eightDigits(word<<(64-8*uint(n))), at+n, digits+n
		switch {
		case digits > wordDigits:
			return 0, 0, false
		case at == end:
			if fraction >= 0 {
				scale = end - fraction
			}
			return (int64(value) ^ -int64(negative)) + int64(negative), scale, n > 0 && scale <= maxDigits
		case n == 8:
		case data[at] == point && fraction < 0:
			at++
			fraction = at
		default:
			return 0, 0, false
		}
	}
}

var powersOfTen = [wordDigits + 1]uint64{1, 10, 100, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18}

// eightDigits reads a word of eight digits' values, the first in its low byte. Neighbours
// are joined in pairs, then fours, then all eight, with one multiplication each.
func eightDigits(word uint64) uint64 {
	word = word * (10<<8 + 1) >> 8 & 0x00ff00ff00ff00ff
	word = word * (100<<16 + 1) >> 16 & 0x0000ffff0000ffff
	return word * (10000<<32 + 1) >> 32
}
