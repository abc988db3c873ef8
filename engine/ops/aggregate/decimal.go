package aggregate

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

// A Decimal is an exact number: an integer, with a point so many digits from its
// end. The integer is a machine word until it outgrows one. The zero value is 0.
type Decimal struct {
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

func fromBig(n *big.Int, scale int) Decimal {
	if n.IsInt64() {
		return Decimal{small: n.Int64(), scale: scale}
	}
	return Decimal{big: n, scale: scale}
}

func powerOfTen(n int) *big.Int { return new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(n)), nil) }

// bigAt returns a new integer that is d at a scale no less than its own.
func (d Decimal) bigAt(scale int) *big.Int {
	n := powerOfTen(scale - d.scale)
	if d.big != nil {
		return n.Mul(n, d.big)
	}
	return n.Mul(n, big.NewInt(d.small))
}

// smallAt is bigAt for a result that leaves a word room for one addition.
func (d Decimal) smallAt(scale int) (n int64, ok bool) {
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
func (d Decimal) Add(e Decimal) Decimal {
	scale := max(d.scale, e.scale)
	if a, ok := d.smallAt(scale); ok {
		if b, ok := e.smallAt(scale); ok {
			return Decimal{small: a + b, scale: scale}
		}
	}
	sum := d.bigAt(scale)
	return fromBig(sum.Add(sum, e.bigAt(scale)), scale)
}

// Compare returns -1, 0 or 1 as d is less than, equal to or greater than e.
func (d Decimal) Compare(e Decimal) int {
	scale := max(d.scale, e.scale)
	if a, ok := d.smallAt(scale); ok {
		if b, ok := e.smallAt(scale); ok {
			return cmp.Compare(a, b)
		}
	}
	return d.bigAt(scale).Cmp(e.bigAt(scale))
}

// Int64 returns the number, if it is written without a point and fits.
func (d Decimal) Int64() (n int64, ok bool) { return d.small, d.big == nil && d.scale == 0 }

// dividedBy returns the exact quotient if that ends, and else a rounded one.
// Neither has zeros at its end.
func (d Decimal) dividedBy(n uint64) Decimal {
	if quotient, ok := d.dividedInWords(n); ok {
		return quotient
	}
	return d.dividedAtAnySize(n)
}

// dividedInWords is long division, for a quotient whose digits fit in a word. A million
// means would else spend their time allocating.
func (d Decimal) dividedInWords(n uint64) (_ Decimal, ok bool) {
	const limit = math.MaxInt64 / 100
	magnitude, sign := uint64(max(d.small, -d.small)), int64(1)|d.small>>63
	if d.big != nil || magnitude > limit || n > limit {
		return Decimal{}, false
	}
	odd := n >> bits.TrailingZeros64(n)
	for odd%5 == 0 {
		odd /= 5
	}
	ends := magnitude%odd == 0
	quotient, remainder, scale := magnitude/n, magnitude%n, d.scale
	for remainder > 0 && (ends || quotient < powersOfTen[meanDigits-1] || scale < d.scale+3) {
		if quotient > limit {
			return Decimal{}, false
		}
		quotient, remainder, scale = quotient*10+remainder*10/n, remainder*10%n, scale+1
	}
	if 2*remainder >= n {
		quotient++
	}
	return Decimal{small: sign * int64(quotient), scale: scale}.withoutEndZeros(), true
}

func (d Decimal) withoutEndZeros() Decimal {
	for d.big == nil && d.scale > 0 && d.small%10 == 0 {
		d.small, d.scale = d.small/10, d.scale-1
	}
	if d.big != nil {
		return d.dividedAtAnySize(1)
	}
	return d
}

// Times returns the sum of n copies.
func (d Decimal) Times(n uint64) Decimal { return d.times(Decimal{small: int64(n)}) }

// times returns the product.
func (d Decimal) times(e Decimal) Decimal {
	high, low := bits.Mul64(uint64(max(d.small, -d.small)), uint64(max(e.small, -e.small)))
	if d.big == nil && e.big == nil && high == 0 && low < math.MaxInt64 {
		return Decimal{small: d.small * e.small, scale: d.scale + e.scale}
	}
	product := d.bigAt(d.scale)
	return fromBig(product.Mul(product, e.bigAt(e.scale)), d.scale+e.scale)
}

func (d Decimal) minus(e Decimal) Decimal { return d.Add(e.times(Decimal{small: -1})) }

// floor returns the whole part of a number that is not negative, and fits in a word.
func (d Decimal) floor() int64 {
	if d.big == nil && d.scale <= wordDigits {
		return d.small / int64(powersOfTen[d.scale])
	}
	n := d.bigAt(d.scale)
	return n.Quo(n, powerOfTen(d.scale)).Int64()
}

func (d Decimal) dividedAtAnySize(n uint64) Decimal {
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
func (d Decimal) Append(dst []byte) []byte {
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
