package keys

import (
	"encoding/binary"
	"math/bits"
	"strconv"

	"linemill/sortx"
)

// A decimal is a number as it was written. It is never converted to binary, so
// it is exact at any length.
type decimal struct {
	negative        bool
	whole, fraction []byte // digits
	exponent        int
}

func takeDigits(text []byte) (digits, rest []byte) {
	i := 0
	for i < len(text) && isDigit(text[i]) {
		i++
	}
	return text[:i], text[i:]
}

// take reads -DIGITS.DIGITS, of which every part may be missing.
func (d *decimal) take(text []byte) (rest []byte) {
	if len(text) > 0 && text[0] == '-' {
		d.negative, text = true, text[1:]
	}
	if d.whole, text = takeDigits(text); len(text) > 0 && text[0] == '.' {
		d.fraction, text = takeDigits(text[1:])
	}
	return text
}

func (d *decimal) hasDigits() bool { return len(d.whole)+len(d.fraction) > 0 }

// normalise leaves the significant digits alone, as 0.DIGITS times ten to the
// exponent. Zero is left with no digits.
func (d *decimal) normalise() {
	for len(d.whole) > 0 && d.whole[0] == '0' {
		d.whole = d.whole[1:]
	}
	d.exponent += len(d.whole)
	for len(d.whole) == 0 && len(d.fraction) > 0 && d.fraction[0] == '0' {
		d.fraction = d.fraction[1:]
		d.exponent--
	}
	if d.fraction = trimZeros(d.fraction); len(d.fraction) == 0 {
		d.whole = trimZeros(d.whole)
	}
}

func trimZeros(digits []byte) []byte {
	for len(digits) > 0 && digits[len(digits)-1] == '0' {
		digits = digits[:len(digits)-1]
	}
	return digits
}

// A number's first byte holds its sign and, nearly always, its exponent.
const (
	zero         = 0x80
	tinyExponent = 0x81 // four bytes of exponent follow
	exponentZero = 0xc0
	hugeExponent = 0xff // likewise
)

// appendTo writes a normalised number: sign and exponent, then the digits, each
// plus one, two to a byte, then a zero half-byte. A negative number is its
// magnitude inverted.
//
//	-12.5  3d dc 9f       0  80       0.05  bf 60       12.5  c2 23 60
func (d *decimal) appendTo(dst []byte) []byte {
	if !d.hasDigits() {
		return append(dst, zero)
	}
	start := len(dst)
	first := min(max(exponentZero+d.exponent, tinyExponent), hugeExponent)
	dst = append(dst, byte(first))
	if first == tinyExponent || first == hugeExponent {
		dst = binary.BigEndian.AppendUint32(dst, uint32(d.exponent+1<<31))
	}
	var pending byte
	for _, digits := range [...][]byte{d.whole, d.fraction} {
		for _, c := range digits {
			if pending == 0 {
				pending = (c - '0' + 1) << 4
			} else {
				dst, pending = append(dst, pending|(c-'0'+1)), 0
			}
		}
	}
	dst = append(dst, pending)
	if d.negative {
		sortx.Reverse(dst[start:])
	}
	return dst
}

// AppendNumber appends the normalised key of the number that text starts with:
// an optional minus sign, digits, and a point with more digits. Text that
// starts with no number counts as zero.
func AppendNumber(dst, text []byte) []byte {
	dst, _ = appendDigits(dst, text)
	return dst
}

// appendDigits is AppendNumber, and also returns what follows the number.
func appendDigits(dst, text []byte) (key, rest []byte) {
	if key, size, rest := shortNumber(text); size > 0 {
		return binary.BigEndian.AppendUint64(dst, key)[:len(dst)+size], rest
	}
	var d decimal
	if rest = d.take(text); !d.hasDigits() {
		rest = text
	}
	d.normalise()
	return d.appendTo(dst), rest
}

// AppendDigits undoes [AppendNumber]: it appends the number that a normalised key
// stands for, as its significant digits and an exponent, such as -125e-1.
func AppendDigits(dst, key []byte) []byte {
	if key[0] == zero {
		return append(dst, '0')
	}
	var flip byte
	if key[0] < zero {
		dst, flip = append(dst, '-'), 0xff
	}
	first, rest := key[0]^flip, key[1:]
	exponent := int(first) - exponentZero
	if first == tinyExponent || first == hugeExponent {
		exponent, rest = int(binary.BigEndian.Uint32(rest)^uint32(flip)*0x01010101)-1<<31, rest[4:]
	}
	for i := 0; ; i++ {
		nibble := (rest[i/2] ^ flip) >> (4 - i%2*4) & 0xf
		if nibble == 0 {
			return strconv.AppendInt(append(dst, 'e'), int64(exponent-i), 10)
		}
		dst = append(dst, '0'+nibble-1)
	}
}

// shortNumber makes the key of a usual number within one word, and returns its
// size: 0 for a number with too many digits, or a zero in front.
func shortNumber(text []byte) (key uint64, size int, rest []byte) {
	const mostDigits = 13
	if len(text) == 0 {
		return 0, 0, nil
	}
	var negative uint64
	if text[0] == '-' {
		negative = 1
	}
	if text = text[negative:]; len(text) == 0 || text[0]-'1' > 8 {
		return 0, 0, nil
	}
	var nibbles uint64
	i := 0
	for ; i < len(text) && isDigit(text[i]); i++ {
		nibbles = nibbles<<4 | uint64(text[i]-'0')
	}
	whole, digits := i, i
	if i < len(text) && text[i] == '.' {
		for i++; i < len(text) && isDigit(text[i]); i++ {
			nibbles = nibbles<<4 | uint64(text[i]-'0')
		}
		digits = i - 1
	}
	if digits > mostDigits {
		return 0, 0, nil
	}
	nibbles <<= uint(56-4*digits) & 63
	digits = 14 - bits.TrailingZeros64(nibbles)/4 // without zeros at the end
	nibbles += 0x11111111111111 &^ (1<<(uint(56-4*digits)&63) - 1)
	return (uint64(exponentZero+whole)<<56 | nibbles) ^ -negative, 2 + digits/2, text[i:]
}

var unitRanks = [256]int8{'k': 1, 'K': 1, 'M': 2, 'G': 3, 'T': 4, 'P': 5, 'E': 6, 'Z': 7, 'Y': 8, 'R': 9, 'Q': 10}

// appendHuman writes the order of -h: by sign, then unit, then number. It also
// returns what follows the unit.
func appendHuman(dst, text []byte) (key, rest []byte) {
	var d decimal
	rest = d.take(text)
	if !d.hasDigits() {
		return append(dst, zero, zero), text
	}
	d.normalise()
	unit := 0
	if len(rest) > 0 && unitRanks[rest[0]] > 0 {
		unit, rest = int(unitRanks[rest[0]]), rest[1:]
	}
	if !d.hasDigits() {
		unit = 0
	}
	if d.negative {
		unit = -unit
	}
	return d.appendTo(append(dst, byte(zero+unit))), rest
}

// takeScientific is take with a plus sign and an exponent allowed. If there is
// no number, it returns all of text.
func (d *decimal) takeScientific(text []byte) (rest []byte) {
	rest = text
	if len(text) > 1 && text[0] == '+' && text[1] != '-' {
		rest = text[1:]
	}
	rest = d.take(rest)
	if !d.hasDigits() {
		return text
	}
	d.exponent, rest = takeExponent(rest, 'e')
	return rest
}

// ScanNumber returns the pieces of the number that text starts with, such as -1.5e3, and what follows.
func ScanNumber(text []byte) (negative bool, whole, fraction []byte, exponent int, rest []byte) {
	var d decimal
	rest = d.takeScientific(text)
	return d.negative, d.whole, d.fraction, d.exponent, rest
}

// takeExponent reads the given letter, in either case, and a signed integer.
func takeExponent(text []byte, letter byte) (exponent int, rest []byte) {
	if len(text) < 2 || text[0]|0x20 != letter {
		return 0, text
	}
	rest = text[1:]
	if rest[0] == '-' || rest[0] == '+' {
		rest = rest[1:]
	}
	digits, rest := takeDigits(rest)
	if len(digits) == 0 {
		return 0, text
	}
	for _, c := range digits {
		exponent = min(exponent*10+int(c-'0'), 1<<30)
	}
	if text[1] == '-' {
		exponent = -exponent
	}
	return exponent, rest
}
