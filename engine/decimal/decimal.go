// Package decimal is exact arithmetic on numbers as people write them, and quick ways to read,
// add and order whole columns of them.
package decimal

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/big"
	"math/bits"
	"strconv"
	"strings"
)

// A Number is an exact number: an integer, with a point so many digits from its
// end. The integer is a machine word until it outgrows one. The zero value is 0.
type Number struct {
	small int64
	scale int
	big   *big.Int // replaces small if not nil, and is never changed
}

const (
	// wordDigits always fit in a word.
	wordDigits = 18
	// maxDigits bounds a number written out in full, since 1e999999999 is short.
	maxDigits = 10_000
	// meanDigits are the significant digits of a mean that does not end: as many
	// as a double holds.
	meanDigits = 15
)

var (
	// ErrNotANumber completes a sentence that starts with a value.
	ErrNotANumber = errors.New("is not a number")
	errTooLong    = fmt.Errorf("has more than the limit of %d digits", maxDigits)
)

// Whole returns a count as a number.
func Whole(n uint64) Number { return Number{small: int64(n)} }

// Hundredth is 0.01.
var Hundredth = Number{small: 1, scale: 2}

func fromBig(n *big.Int, scale int) Number {
	if n.IsInt64() {
		return Number{small: n.Int64(), scale: scale}
	}
	return Number{big: n, scale: scale}
}

func powerOfTen(n int) *big.Int { return new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(n)), nil) }

// bigAt returns a new integer that is d at a scale no less than its own.
func (d Number) bigAt(scale int) *big.Int {
	n := powerOfTen(scale - d.scale)
	if d.big != nil {
		return n.Mul(n, d.big)
	}
	return n.Mul(n, big.NewInt(d.small))
}

// smallAt is bigAt for a result that leaves a word room for one addition.
func (d Number) smallAt(scale int) (n int64, ok bool) {
	const limit = math.MaxInt64 / 2
	n = d.small
	for s := d.scale; s < scale; s++ {
		if n > limit/10 || n < -limit/10 {
			return 0, false
		}
		n *= 10
	}
	return n, d.big == nil && -limit <= n && n <= limit
}

// Add returns the sum, with as many places as the longer of the two has.
func (d Number) Add(e Number) Number {
	scale := max(d.scale, e.scale)
	if a, ok := d.smallAt(scale); ok {
		if b, ok := e.smallAt(scale); ok {
			return Number{small: a + b, scale: scale}
		}
	}
	sum := d.bigAt(scale)
	return fromBig(sum.Add(sum, e.bigAt(scale)), scale)
}

// Compare returns -1, 0 or 1 as d is less than, equal to or greater than e.
func (d Number) Compare(e Number) int {
	scale := max(d.scale, e.scale)
	if a, ok := d.smallAt(scale); ok {
		if b, ok := e.smallAt(scale); ok {
			return cmp.Compare(a, b)
		}
	}
	return d.bigAt(scale).Cmp(e.bigAt(scale))
}

// Least returns the lesser number. Of 1.0 and 1.00 it returns the longer, whichever comes first.
func Least(d, e Number) Number { return pick(d, e, d.Compare(e)) }

// Greatest returns the greater number, or the longer of two equal ones.
func Greatest(d, e Number) Number { return pick(d, e, e.Compare(d)) }

func pick(d, e Number, order int) Number {
	if order < 0 || order == 0 && d.scale > e.scale {
		return d
	}
	return e
}

// Int64 returns the number, if it is written without a point and fits.
func (d Number) Int64() (n int64, ok bool) { return d.small, d.big == nil && d.scale == 0 }

// DividedBy returns the exact quotient if that ends, and else a rounded one.
// Neither has zeros at its end.
func (d Number) DividedBy(n uint64) Number {
	if quotient, ok := d.dividedInWords(n); ok {
		return quotient
	}
	return d.dividedAtAnySize(n)
}

// dividedInWords is long division, for a quotient whose digits fit in a word. A million
// means would else spend their time allocating.
func (d Number) dividedInWords(n uint64) (_ Number, ok bool) {
	const limit = math.MaxInt64 / 100
	magnitude, sign := uint64(max(d.small, -d.small)), int64(1)|d.small>>63
	if d.big != nil || magnitude > limit || n > limit {
		return Number{}, false
	}
	odd := n >> bits.TrailingZeros64(n)
	for odd%5 == 0 {
		odd /= 5
	}
	ends := magnitude%odd == 0
	quotient, remainder, scale := magnitude/n, magnitude%n, d.scale
	for remainder > 0 && (ends || quotient < powersOfTen[meanDigits-1] || scale < d.scale+3) {
		if quotient > limit {
			return Number{}, false
		}
		quotient, remainder, scale = quotient*10+remainder*10/n, remainder*10%n, scale+1
	}
	if 2*remainder >= n {
		quotient++
	}
	return Number{small: sign * int64(quotient), scale: scale}.WithoutEndZeros(), true
}

// WithoutEndZeros returns the number with as few places as it needs.
func (d Number) WithoutEndZeros() Number {
	for d.big == nil && d.scale > 0 && d.small%10 == 0 {
		d.small, d.scale = d.small/10, d.scale-1
	}
	if d.big != nil {
		return d.dividedAtAnySize(1)
	}
	return d
}

// Times returns the product.
func (d Number) Times(e Number) Number {
	high, low := bits.Mul64(uint64(max(d.small, -d.small)), uint64(max(e.small, -e.small)))
	if d.big == nil && e.big == nil && high == 0 && low < math.MaxInt64 {
		return Number{small: d.small * e.small, scale: d.scale + e.scale}
	}
	product := d.bigAt(d.scale)
	return fromBig(product.Mul(product, e.bigAt(e.scale)), d.scale+e.scale)
}

// Minus returns the difference.
func (d Number) Minus(e Number) Number { return d.Add(e.Times(Number{small: -1})) }

// Floor returns the whole part of a number that is not negative, and fits in a word.
func (d Number) Floor() int64 {
	if d.big == nil && d.scale <= wordDigits {
		return d.small / int64(powersOfTen[d.scale])
	}
	n := d.bigAt(d.scale)
	return n.Quo(n, powerOfTen(d.scale)).Int64()
}

func (d Number) dividedAtAnySize(n uint64) Number {
	quotient := new(big.Rat).SetFrac(d.bigAt(d.scale), new(big.Int).Mul(new(big.Int).SetUint64(n), powerOfTen(d.scale)))
	places, isExact := quotient.FloatPrec()
	if !isExact {
		// At this scale even the least quotient shows a digit, which tells its size.
		const spare = 21
		shifted := d.bigAt(d.scale + spare)
		size := len(shifted.Abs(shifted.Quo(shifted, new(big.Int).SetUint64(n))).String()) - d.scale - spare
		places = max(meanDigits-size, d.scale+3)
	}
	whole, fraction, _ := strings.Cut(quotient.FloatString(places), ".")
	fraction = strings.TrimRight(fraction, "0")
	digits, _ := new(big.Int).SetString(whole+fraction, 10)
	return fromBig(digits, len(fraction))
}

// Append appends the number in plain digits.
func (d Number) Append(dst []byte) []byte {
	var room [24]byte
	digits := strconv.AppendInt(room[:0], d.small, 10)
	if d.big != nil {
		digits = d.big.Append(nil, 10)
	}
	if digits[0] == '-' {
		dst, digits = append(dst, '-'), digits[1:]
	}
	whole := max(len(digits)-d.scale, 0)
	dst = append(dst, digits[:whole]...)
	if whole == 0 {
		dst = append(dst, '0')
	}
	if d.scale > 0 {
		dst = append(dst, '.')
		for range d.scale - len(digits) {
			dst = append(dst, '0')
		}
	}
	return append(dst, digits[whole:]...)
}
