package decimal

import (
	"math"
	"math/bits"
	"strconv"
	"strings"
)

// This file packs numbers into words that order as they do, so that they can be compared and
// selected without arithmetic.

// A Packed is a number's sign, its exponent and its first 17 digits, which are all that a
// double has. It is even if that is the whole number. An odd one stands for all numbers
// between its two neighbours.
type Packed int64

const (
	packedDigits = 17
	// A mantissa is from leastMantissa up to ten times that.
	leastMantissa = 1e16
	mantissas     = 9 * leastMantissa
	// A number is 0.DIGITS times ten to its exponent. So many exponents fill the word.
	leastExponent, greatestExponent = -28, 22
)

// IsExact reports whether [Packed.Number] gives the number back.
func (p Packed) IsExact() bool { return p&1 == 0 }

// Pack returns the number, packed.
func (d Number) Pack() Packed {
	mantissa, sign := uint64(max(d.small, -d.small)), Packed(1|d.small>>63)
	digits, inexact := digitsOf(mantissa), Packed(0)
	if d.big != nil || digits > packedDigits {
		integer := d.bigAt(d.scale)
		sign = Packed(integer.Sign())
		text := integer.Abs(integer).String()
		if digits = len(text); strings.Trim(text[packedDigits:], "0") != "" {
			inexact = 1
		}
		mantissa, _ = strconv.ParseUint(text[:packedDigits], 10, 64) // they are digits
	} else {
		mantissa *= powersOfTen[packedDigits-digits]
	}
	switch exponent := digits - d.scale; {
	case mantissa == 0:
		return 0
	case exponent < leastExponent:
		return sign
	case exponent > greatestExponent:
		return sign * math.MaxInt64
	default:
		return sign * (2*(Packed(exponent-leastExponent)*mantissas+Packed(mantissa-leastMantissa)+1) + inexact)
	}
}

// digitsOf goes by the number's bits, of which each is 0.301 digits.
func digitsOf(n uint64) int {
	digits := min(bits.Len64(n)*1233>>12, wordDigits)
	if n >= powersOfTen[digits] {
		digits++
	}
	return digits
}

// Number unpacks an exact number.
func (p Packed) Number() Number {
	if p == 0 {
		return Number{}
	}
	place := max(p, -p)/2 - 1
	d := Number{small: int64(1|p>>63) * int64(place%mantissas+leastMantissa), scale: packedDigits - int(place/mantissas) - leastExponent}
	if d.scale < 0 {
		return fromBig(d.bigAt(0), 0)
	}
	return d.WithoutEndZeros()
}
