package aggregate

// This file is the form in which an aggregate's partial results pass through the sorter.
// They are pairs of three kinds, which sort in this order within a group and a result:
//
//	        group            rest of the key                         value
//	totals  normalised key | 0 | [spelled key]                     | rows, widths, a total for each result
//	packed  normalised key | 1 | result (2) | 0 | [least hash]     | packed numbers, or packed texts
//	value   normalised key | 1 | result (2) | 1 | normalised value |
//
// So the least spelling comes first. If the first to arrive is wanted, the spelled key starts
// the pair's value instead. A bare count has no value: its pair stands once for each row.

import (
	"bytes"
	"encoding/binary"
	"math"

	"linemill/engine/decimal"
	"linemill/sortx"
)

const (
	totalsTag, valuesTag   = 0, 1
	packedValues, oneValue = 0, 1

	// maxResults is what a value's two bytes can tell apart.
	maxResults = math.MaxUint16
)

// A partial is a pair in its three pieces.
type partial struct{ group, rest, value []byte }

func partialOf(order *sortx.Order, it *sortx.Item) partial {
	key, value, group := order.Pair(it)
	return partial{key[:group], key[group:], value}
}

// totals are those of some rows of one group.
type totals struct {
	rows uint64
	// The least and the greatest number of values in a row, for a bare function.
	narrowest, widest uint32
	results           []total
}

// A total is the state of one result.
type total struct {
	values  uint64 // how many were not missing; if the function does not count them, 1 stands for any
	value   decimal.Number
	squares decimal.Number // for Deviation
	text    []byte         // for Least and Greatest; a total that is added to owns it
}

func (t *total) add(f Function, more *total) {
	switch {
	case more.values == 0:
	case t.values == 0:
		t.value, t.squares, t.text = more.value, more.squares, bytes.Clone(more.text)
	case f.keepsText() && f.prefers(bytes.Compare(more.text, t.text)):
		t.text = append(t.text[:0], more.text...)
	case f == Deviation:
		t.value, t.squares = t.value.Add(more.value), t.squares.Add(more.squares)
	case f.hasValue():
		t.value = f.Combine(t.value, more.value)
	}
	t.values += more.values
}

func (t *totals) reset(results int) {
	t.rows, t.narrowest, t.widest = 0, math.MaxUint32, 0
	t.results = t.results[:0]
	t.widen(results)
}

func (t *totals) widen(results int) {
	for len(t.results) < results {
		t.results = append(t.results, total{})
	}
}

// textSize returns the bytes of the results' texts. t may be nil.
func (t *totals) textSize() (size int) {
	for i := 0; t != nil && i < len(t.results); i++ {
		size += len(t.results[i].text)
	}
	return size
}

func (t *totals) appendTo(dst []byte, a *Reducer) []byte {
	dst = binary.AppendUvarint(dst, t.rows)
	dst = binary.AppendUvarint(dst, uint64(t.narrowest+1)) // 0 for none
	dst = binary.AppendUvarint(dst, uint64(t.widest))
	for i := range t.results {
		result := &t.results[i]
		dst = binary.AppendUvarint(dst, result.values)
		switch f := a.result(i).Function; {
		case result.values == 0:
		case f.keepsText():
			dst = append(binary.AppendUvarint(dst, uint64(len(result.text))), result.text...)
		case f == Deviation:
			dst = result.squares.AppendEncoded(result.value.AppendEncoded(dst))
		case f.hasValue():
			dst = result.value.AppendEncoded(dst)
		}
	}
	return dst
}

// addEncoded adds what appendTo wrote.
func (t *totals) addEncoded(a *Reducer, encoded []byte) {
	d := decoder(encoded)
	t.rows += d.uvarint()
	t.narrowest, t.widest = min(t.narrowest, uint32(d.uvarint())-1), max(t.widest, uint32(d.uvarint()))
	for i := 0; len(d) > 0; i++ {
		more, f := total{values: d.uvarint()}, a.result(i).Function
		switch {
		case more.values == 0:
		case f.keepsText():
			more.text = d.bytes(int(d.uvarint()))
		case f == Deviation:
			more.value, more.squares = d.number(), d.number()
		case f.hasValue():
			more.value = d.number()
		}
		t.widen(i + 1)
		t.results[i].add(f, &more)
	}
}

// A decoder is the unread bytes of a partial.
type decoder []byte

func (d *decoder) uvarint() uint64 {
	value, n := binary.Uvarint(*d)
	*d = (*d)[n:]
	return value
}

func (d *decoder) bytes(n int) []byte {
	taken := (*d)[:n]
	*d = (*d)[n:]
	return taken
}

func (d *decoder) number() (n decimal.Number) {
	n, *d = decimal.CutEncoded(*d)
	return n
}
