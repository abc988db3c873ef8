package aggregate

// This file keeps a result's total in a few words of the hash table.
//
// A sum, least or greatest value is a wide number: two words that hold an integer of
// 120 bits, and a byte with its scale plus one, or 0 if there is no value yet. That is
// 35 digits, enough to add doubles exactly. A value that does not fit goes to the sorter
// as a partial result of its own, so no state ever has to grow.

import (
	"math/big"
	"math/bits"
)

type wide = [2]uint64

const (
	maxWideScale = 30
	// A wide number's upper word stays within this many bits, and so cannot overflow
	// in one addition.
	wideHighBits = 53
)

// stateWords returns the size of a function's state: a short text; or else any of a wide
// number, another for the sum of squares, and a count of values.
func (f Function) stateWords() (words int) {
	if f.keepsText() {
		return len(shortText{})
	}
	if f.hasValue() {
		words = len(wide{})
	}
	if f == Deviation {
		words += len(wide{})
	}
	if f.countsValues() {
		words++
	}
	return words
}

func (f Function) countsValues() bool { return f == Mean || f == Deviation || f == Percentile }

// totalOf reads a function's state.
func (f Function) totalOf(state []uint64) (t total) {
	if f.hasValue() && byte(state[1]) != 0 {
		t = total{values: 1, value: wideToDecimal((*wide)(state))}
		if f == Deviation {
			t.squares = wideToDecimal((*wide)(state[len(wide{}):]))
		}
	}
	if f.keepsText() && state[len(shortText{})-1] != 0 {
		t = total{values: 1, text: (*shortText)(state).text()}
	}
	if f.countsValues() {
		t.values = state[f.stateWords()-1]
	}
	return t
}

// addSums adds each value to its row's sum, which is at an offset in the row's state. It
// stops at a value that is missing or has another scale, and returns how many it took.
func addSums(words []uint64, states []uint32, offset int, values []Decimal) int {
	for i, state := range states {
		value, at := &values[i], int(state)+offset
		sum := (*wide)(words[at : at+2])
		low, carry := bits.Add64(sum[0], uint64(value.small), 0)
		high := sum[1] + (uint64(value.small>>63)+carry)<<8
		if int(byte(high))-1 != value.scale || value.big != nil || !fitsWide(int64(high)>>8) {
			return i
		}
		sum[0], sum[1] = low, high
	}
	return len(states)
}

func fitsWide(high int64) bool { return uint64(high+1<<wideHighBits) < 2<<wideHighBits }

// addToWide combines any value with a wide number, and reports whether the result fits.
func (f Function) addToWide(w *wide, value Decimal) bool {
	scale := int(byte(w[1])) - 1
	switch {
	case scale < 0:
		return decimalToWide(w, value)
	case f == Min || f == Max || value.big != nil || value.scale > scale || scale-value.scale > wordDigits:
		return decimalToWide(w, f.Combine(wideToDecimal(w), value))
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
	*w = wide{low, high<<8 | uint64(scale+1)}
	return true
}

func wideToDecimal(w *wide) Decimal {
	high, scale := int64(w[1])>>8, int(byte(w[1]))-1
	if high == int64(w[0])>>63 {
		return Decimal{small: int64(w[0]), scale: scale}
	}
	n := big.NewInt(high)
	return Decimal{big: n.Add(n.Lsh(n, 64), new(big.Int).SetUint64(w[0])), scale: scale}
}

func decimalToWide(w *wide, d Decimal) (fits bool) {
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
	*w = wide{low, uint64(high)<<8 | uint64(d.scale+1)}
	return true
}

// addToSquares adds a value to a sum, and its square to the next wide number: both or neither.
func addToSquares(state []uint64, value Decimal) (fits bool) {
	sum, squares := wide(state), wide(state[len(wide{}):])
	if !Sum.addToWide(&sum, value) || !Sum.addToWide(&squares, value.times(value)) {
		return false
	}
	state[0], state[1], state[2], state[3] = sum[0], sum[1], squares[0], squares[1]
	return true
}
