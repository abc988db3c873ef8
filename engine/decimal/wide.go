package decimal

import (
	"math/big"
	"math/bits"
)

// This file keeps a running sum, least or greatest value in two words of a hash table.

// A Wide holds an integer of 120 bits, and a byte with its scale plus one, or 0 if there is
// no value yet. That is 35 digits, enough to add doubles exactly.
type Wide [2]uint64

const (
	maxWideScale = 30
	// The upper word stays within this many bits, and so cannot overflow in one addition.
	wideHighBits = 53
)

// IsEmpty reports whether the wide number has no value yet.
func (w *Wide) IsEmpty() bool { return byte(w[1]) == 0 }

// Number returns the value.
func (w *Wide) Number() Number {
	high, scale := int64(w[1])>>8, int(byte(w[1]))-1
	if high == int64(w[0])>>63 {
		return Number{small: int64(w[0]), scale: scale}
	}
	n := big.NewInt(high)
	return Number{big: n.Add(n.Lsh(n, 64), new(big.Int).SetUint64(w[0])), scale: scale}
}

// Set changes nothing unless the value fits.
func (w *Wide) Set(d Number) (fits bool) {
	low, high := uint64(d.small), d.small>>63
	if d.big != nil {
		if d.big.BitLen() >= 64+wideHighBits {
			return false
		}
		upper := new(big.Int).Rsh(d.big, 64)
		high = upper.Int64()
		low = upper.Sub(d.big, upper.Lsh(upper, 64)).Uint64()
	}
	if d.scale > maxWideScale {
		return false
	}
	*w = Wide{low, uint64(high)<<8 | uint64(d.scale+1)}
	return true
}

// Add changes nothing unless the sum fits.
func (w *Wide) Add(value Number) (fits bool) {
	scale := int(byte(w[1])) - 1
	switch {
	case scale < 0:
		return w.Set(value)
	case value.big != nil || value.scale > scale || scale-value.scale > wordDigits:
		return w.Set(w.Number().Add(value))
	}
	// Doubles differ in their number of places, so this case must be quick too.
	power := powersOfTen[scale-value.scale]
	high, low := bits.Mul64(uint64(value.small), power)
	high -= uint64(value.small>>63) & power // the product is signed
	low, carry := bits.Add64(w[0], low, 0)
	high += uint64(int64(w[1])>>8) + carry
	if !fitsWide(int64(high)) {
		return false
	}
	*w = Wide{low, high<<8 | uint64(scale+1)}
	return true
}

func fitsWide(high int64) bool { return uint64(high+1<<wideHighBits) < 2<<wideHighBits }

// AddEach adds each value to the wide number at its place in words. It stops at a value that is
// missing or does not fit, and returns how many it took.
func AddEach(words []uint64, places []uint32, values []Number) int {
	values = values[:len(places)]
	for i, at := range places {
		value, sum := &values[i], (*Wide)(words[at:int(at)+2])
		low, carry := bits.Add64(sum[0], uint64(value.small), 0)
		high := sum[1] + (uint64(value.small>>63)+carry)<<8
		if int(byte(high))-1 == value.scale && value.big == nil && fitsWide(int64(high)>>8) {
			sum[0], sum[1] = low, high
		} else if value.IsMissing() || !sum.Add(*value) {
			return i
		}
	}
	return len(places)
}

// BoundEach is [AddEach] for the least or the greatest value. It stops at a value that may be a
// new one, as few are. That makes such a job a third quicker than comparing numbers would.
func BoundEach(words []uint64, places []uint32, values []Number, isLeast bool) int {
	var flip int64 // inverting both sides turns the order round
	if isLeast {
		flip = -1
	}
	values = values[:len(places)]
	for i, at := range places {
		value, bound := &values[i], (*Wide)(words[at:int(at)+2])
		held := int64(bound[0])
		if bound[1] != uint64(held>>63)<<8|uint64(value.scale+1) || value.big != nil || value.scale > maxWideScale || value.IsMissing() || value.small^flip > held^flip {
			return i
		}
	}
	return len(places)
}
