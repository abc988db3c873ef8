package decimal

// This file reads a column of numbers.

import (
	"encoding/binary"
	"math/bits"
	"slices"
	"strings"

	"linemill/sortx"
	"linemill/sortx/keys"
)

// missing is the Number of a cell that has no value.
var missing = Number{scale: -2}

// IsMissing reports whether a [Reader] found no value. No arithmetic may be done with that.
func (d *Number) IsMissing() bool { return d.scale < 0 }

// A Reader reads cells as a job's numbers are written, for one goroutine.
type Reader struct {
	// Missing are the texts that stand for no value, as an empty cell does.
	Missing      []string
	DecimalComma bool

	withPoint []byte
}

// IsMissing reports whether a cell has no value.
func (r *Reader) IsMissing(text []byte) bool {
	return (len(text) == 0 || text[0] <= ' ' || r.Missing != nil) && keys.IsMissing(text, r.Missing)
}

// Read parses cells into values, and returns how many: all, or those before the error.
func (r *Reader) Read(values []Number, data []byte, cells []sortx.Span) (n int, err error) {
	point := byte('.')
	if r.DecimalComma {
		point = ','
	}
	// A run of numbers is not searched for the missing texts, so none of those may be one.
	readsRuns := !slices.ContainsFunc(r.Missing, func(text string) bool { return strings.ContainsAny(text, "0123456789") })
	triesShort := true
	for i := 0; i < len(cells); i++ {
		cell, value := cells[i], &values[i]
		text := data[cell.Start:cell.End]
		if r.IsMissing(text) {
			*value = missing
			continue
		}
		var ok bool
		if value.small, value.scale, ok = parsePlain(data, int(cell.Start), int(cell.End), point); ok {
			value.big = nil
			scale := value.scale
			if readsRuns && triesShort && len(text) <= 8 {
				i += parseShort(values[i+1:], data, cells[i+1:], scale, point)
			} else if readsRuns && len(text) <= 16 {
				triesShort = false
				i += parseAlike(values[i+1:], data, cells[i+1:], scale, point)
			}
			continue
		}
		if r.DecimalComma {
			r.withPoint = keys.AppendWithPoint(r.withPoint[:0], text)
			text = r.withPoint
		}
		if *value, err = Parse(text); err != nil {
			return i, err
		}
	}
	return len(cells), nil
}

// In a word of text that has been XORed with zeros, digits are their values. Adding pastNine
// then sets the top bit of any other byte.
const zeros, pastNine, tops = 0x3030303030303030, 0x7676767676767676, 0x8080808080808080

// IsDigits reports whether a cell is one to eight digits. It may miss one near the end of data.
func IsDigits(data []byte, cell sortx.Span) bool {
	length := uint(cell.End - cell.Start)
	if length-1 >= 8 || int(cell.Start)+8 > len(data) {
		return false
	}
	word := (binary.LittleEndian.Uint64(data[cell.Start:]) ^ zeros) << ((64 - 8*length) & 63)
	return (word|(word+pastNine))&tops == 0
}

// parseShort is parseAlike for numbers of up to eight bytes, which take half the work.
func parseShort(values []Number, data []byte, cells []sortx.Span, scale int, point byte) int {
	// A number is moved to the top of a word, so that its point has one place.
	var pointMask, pointByte, whole uint64
	least := uint(1) // the bytes of a number without a sign
	if scale > 0 {
		shift := 8 * uint(7-scale) & 63
		pointMask, pointByte, whole, least = 0xff<<shift, uint64(point^'0')<<shift, 1<<shift-1, uint(scale)+2
	}
	values = values[:len(cells)]
	for i, cell := range cells {
		if int(cell.Start)+8 > len(data) {
			return i
		}
		word, length := binary.LittleEndian.Uint64(data[cell.Start:int(cell.Start)+8])^zeros, uint(cell.End-cell.Start)
		negative := ((word&0xff ^ ('-' ^ '0')) - 1) >> 63
		word = (word&^(-negative&0xff))<<((64-8*length)&63) ^ pointByte
		value := &values[i]
		if length > 8 || length < least+uint(negative) || (word|(word+pastNine))&tops|word&pointMask != 0 || value.big != nil {
			return i
		}
		value.small, value.scale = int64((eightDigits(word&^whole|(word&whole)<<8)^-negative)+negative), scale
	}
	return len(cells)
}

// parseAlike reads numbers for as long as they have the given scale, and up to eight digits
// on either side of the point. A column of prices does, and with the point's place known,
// no branch depends on a number's length. It returns how many it has read.
func parseAlike(values []Number, data []byte, cells []sortx.Span, scale int, point byte) int {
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
