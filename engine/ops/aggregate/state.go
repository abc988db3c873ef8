package aggregate

// This file keeps a result's total in a few words of the tally. A value that does not fit there
// goes to the sorter as a partial result of its own, so no state ever has to grow.
//
//	Sum, Min, Max     a wide number
//	Mean              a wide number | absent
//	Deviation         a wide number | the sum of squares, as another | absent
//	Percentile        a chain of values | absent
//	Distinct          a chain of values
//	Least, Greatest   a short text
//
// Absent counts the key's rows that have no value in the state. Most have one, and the tally
// counts those anyway.

import (
	"linemill/engine/decimal"
)

const wideWords = len(decimal.Wide{})

func (f Function) stateWords() int {
	switch f {
	case Sum, Min, Max:
		return wideWords
	case Mean:
		return wideWords + 1
	case Deviation:
		return 2*wideWords + 1
	case Percentile:
		return 2
	case Distinct:
		return 1
	case Least, Greatest:
		return len(shortText{})
	}
	return 0
}

func (f Function) countsValues() bool { return f == Mean || f == Deviation || f == Percentile }

// readState sets a total from the function's state, for a key of so many rows.
func (f Function) readState(t *total, state []uint64, rows uint64) {
	if f.hasValue() && !(*decimal.Wide)(state).IsEmpty() {
		t.values, t.value = 1, (*decimal.Wide)(state).Number()
		if f == Deviation {
			t.squares = (*decimal.Wide)(state[wideWords:]).Number()
		}
	}
	if f.keepsText() && state[len(shortText{})-1] != 0 {
		t.values, t.text = 1, (*shortText)(state).text()
	}
	if f.countsValues() {
		t.values = rows - state[f.stateWords()-1]
	}
}

// addUsual adds values to the states at some places in words, for as long as they are of the
// usual kind. It returns how many it took.
func (f Function) addUsual(words []uint64, places []uint32, values []decimal.Number) int {
	switch f {
	case Sum, Mean:
		return decimal.AddEach(words, places, values)
	case Min, Max:
		return decimal.BoundEach(words, places, values, f == Min)
	}
	return 0
}

// addAny adds one value to a state that has a wide number, if the result fits.
func (f Function) addAny(state []uint64, value decimal.Number) (fits bool) {
	w := (*decimal.Wide)(state)
	switch {
	case f == Deviation:
		sum, squares := *w, (*decimal.Wide)(state[wideWords:])
		if fits = sum.Add(value) && squares.Add(value.Times(value)); fits {
			*w = sum
		}
		return fits
	case f == Sum || f == Mean || w.IsEmpty():
		return w.Add(value)
	}
	return w.Set(f.Combine(w.Number(), value))
}
