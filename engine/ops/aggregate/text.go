package aggregate

import (
	"encoding/binary"
	"slices"
)

// This file keeps the least or the greatest text of a key.

// A shortText is a text that is not empty, padded with zeros, and then a byte with its length.
// Its words order as the texts do. It has room for any timestamp and for a UUID; a longer text
// goes to the sorter as a partial result of its own.
type shortText [5]uint64

const maxShortText = 8*len(shortText{}) - 1

// keep makes s the text, if that is the better one for the function.
func (s *shortText) keep(f Function, text []byte) {
	var padded [maxShortText + 1]byte
	padded[maxShortText] = byte(copy(padded[:], text))
	var other shortText
	for i := range other {
		other[i] = binary.BigEndian.Uint64(padded[8*i:])
	}
	if s[len(s)-1] == 0 || f.prefers(slices.Compare(other[:], s[:])) {
		*s = other
	}
}

func (s *shortText) text() []byte {
	var padded [maxShortText + 1]byte
	for i, word := range s {
		binary.BigEndian.PutUint64(padded[8*i:], word)
	}
	return padded[:padded[maxShortText]]
}

// prefers is given how a text compares with the best so far.
func (f Function) prefers(order int) bool { return (order < 0) == (f == Least) }

// addTexts is [aggregator.addNumbers] for such a function.
func (t *aggregator) addTexts(result, from int, words []uint64, states []uint32) error {
	r := t.layout.results[result]
	for i, state := range states {
		switch text := t.picker.Value(r.column, from+i); {
		case t.reader.IsMissing(text):
		case len(text) <= maxShortText:
			(*shortText)(words[int(state)+r.offset:]).keep(r.function, text)
		default:
			if err := t.sendTotal(result, from+i); err != nil {
				return err
			}
		}
	}
	return nil
}
