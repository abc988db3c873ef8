package aggregate

// This file is the map side of a percentile, which needs every value of a key.
//
// Sorting them would take five times as long as all else. So each value is packed into a word,
// the words of a key are gathered here and cross the sorter as a few large pairs, and the fold
// selects among them (select.go). A number too long to be packed exactly is also sent by itself.

import (
	"encoding/binary"

	"linemill/engine/decimal"
	"linemill/sortx/keys"
	"linemill/sortx/offheap"
)

const (
	// A chunk is a word that links to the key's chunk before it, and then values.
	chunkWords = 16
	// maxPacked is about how many bytes of values make a pair.
	maxPacked = 16 << 10
)

// A valueArena holds the packed values of all keys in the tally. A key's state has the index
// of the word after its last value, or 0 if it has none.
type valueArena struct {
	limit  int // in bytes
	atOnce int // values that may be added between two looks at the limit

	memory offheap.Region
	words  []uint64
	packed []byte
}

func (a *valueArena) open() (err error) {
	if a.words == nil {
		a.memory, err = offheap.Reserve(a.limit+8*chunkWords*(a.atOnce+1), a.limit >= 8*offheap.HugePageSize)
		a.words = offheap.As[uint64](a.memory)[:0]
	}
	return err
}

func (a *valueArena) isFull() bool { return 8*len(a.words) > a.limit }
func (a *valueArena) reset()       { a.words = a.words[:0] }

func (a *valueArena) free() {
	a.memory.Free()
	a.words = nil
}

// add adds a value to those that end at next.
func (a *valueArena) add(next *uint64, value decimal.Packed) {
	if *next%chunkWords == 0 {
		start := len(a.words)
		a.words = a.words[:start+chunkWords]
		a.words[start], *next = *next, uint64(start)+1
	}
	a.words[*next] = uint64(value)
	*next++
}

// send hands on the values that end at next, in no order.
func (a *valueArena) send(next uint64, write func(packed []byte) error) error {
	for a.packed = a.packed[:0]; next != 0; {
		start := (next - 1) / chunkWords * chunkWords
		for _, value := range a.words[start+1 : next] {
			a.packed = binary.LittleEndian.AppendUint64(a.packed, value)
		}
		if next = a.words[start]; next == 0 || len(a.packed) >= maxPacked {
			if err := write(a.packed); err != nil {
				return err
			}
			a.packed = a.packed[:0]
		}
	}
	return nil
}

// addForPercentile is [aggregator.addNumbers] for a percentile.
func (t *aggregator) addForPercentile(result, from int, words []uint64, states []uint32) error {
	r := t.layout.results[result]
	err := t.arena.open()
	for i, values := 0, t.numbers[r.column][from:]; i < len(states) && err == nil; i++ {
		if state := words[states[i]:][:2]; values[i].IsMissing() {
			state[1]++
		} else if r.sendsValues {
			packed := values[i].Pack()
			if t.arena.add(&state[0], packed); !packed.IsExact() {
				err = t.sendExactly(result, from+i)
			}
		}
	}
	return err
}

// sendNumber hands the sorter the value of a row that is not in the tally.
func (t *aggregator) sendNumber(result, row int) error {
	packed := t.numbers[t.layout.results[result].column][row].Pack()
	t.scratch = binary.LittleEndian.AppendUint64(t.scratch[:0], uint64(packed))
	if err := t.out.writePacked(t.keyOfRow(row), result, t.scratch); err != nil || packed.IsExact() {
		return err
	}
	return t.sendExactly(result, row)
}

func (t *aggregator) sendExactly(result, row int) error {
	t.scratch = t.numbers[t.layout.results[result].column][row].Append(t.scratch[:0])
	return t.out.writeValue(t.keyOfRow(row), result, keys.AppendNumber, t.scratch)
}
