package aggregate

// This file is the map side of a percentile, which needs every value of a key.
//
// Sorting them would take five times as long as all else. So each value is packed into a word,
// the words of a key are gathered here and cross the sorter as a few large pairs, and the fold
// selects among them (select.go). A number too long to be packed exactly is also sent by itself.

import (
	"encoding/binary"

	"linemill/sortx/keys"
	"linemill/sortx/offheap"
)

const (
	// A key's chunks double between these sizes, in words. Small ones waste little on a key with
	// few values, and large ones cost few cache misses when they are read.
	leastChunk, greatestChunk = 2, 64
	// maxPacked is about how many bytes of values make a pair.
	maxPacked = 16 << 10
)

// A chain is where a key's values lie, as a word of its state: the size of its last chunk (16
// bits), the words left in that (16), and the index of the first of those (32). 0 is no values.
// The word before each chunk is the chain without that chunk.
type chain uint64

func (c chain) size() int { return int(c >> 48) }
func (c chain) left() int { return int(uint16(c >> 32)) }
func (c chain) next() int { return int(uint32(c)) }

// A valueArena holds the packed values of all keys in the tally.
type valueArena struct {
	limit  int // in bytes
	atOnce int // values that may be added between two looks at the limit

	memory offheap.Region
	words  []uint64
}

func (a *valueArena) open() (err error) {
	if a.words == nil {
		a.memory, err = offheap.Reserve(a.limit+8*(greatestChunk+1)*(a.atOnce+1), a.limit >= 8*offheap.HugePageSize)
		a.words = offheap.As[uint64](a.memory)[:0]
	}
	return err
}

// isFull is given the number of keys. With a hash set's worth of values for each, to gather
// more would only leave the cache.
func (a *valueArena) isFull(keys int) bool {
	return 8*len(a.words) > min(a.limit, keys*textsAtOnce*packedTextSize)
}

func (a *valueArena) reset() { a.words = a.words[:0] }

func (a *valueArena) free() {
	a.memory.Free()
	a.words = nil
}

// add adds a word to a chain.
func (a *valueArena) add(c *chain, word uint64) {
	if c.left() == 0 {
		a.addChunk(c)
	}
	a.words[c.next()] = word
	*c -= 1<<32 - 1
}

func (a *valueArena) addChunk(c *chain) {
	link, size := len(a.words), min(max(2*c.size(), leastChunk), greatestChunk)
	a.words = a.words[:link+1+size]
	a.words[link], *c = uint64(*c), chain(size<<48|size<<32|(link+1))
}

// take appends up to maxPacked bytes of a chain's values, in no order, and returns the rest of the chain.
func (a *valueArena) take(packed []byte, c chain) (_ []byte, rest chain) {
	for c != 0 && len(packed)+8*greatestChunk <= maxPacked {
		start := c.next() + c.left() - c.size()
		for _, word := range a.words[start:c.next()] {
			packed = binary.LittleEndian.AppendUint64(packed, word)
		}
		c = chain(a.words[start-1])
	}
	return packed, c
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
			if t.arena.add((*chain)(&state[0]), uint64(packed)); !packed.IsExact() {
				err = t.sendExactly(result, from+i)
			}
		}
	}
	return err
}

// sendNumbers hands the sorter a key's values in the arena.
func (t *aggregator) sendNumbers(k key, result int, values chain) (err error) {
	for values != 0 && err == nil {
		t.scratch, values = t.arena.take(t.scratch[:0], values)
		err = t.out.writePacked(k, result, nil, t.scratch)
	}
	return err
}

// sendNumber hands the sorter the value of a row that is not in the tally.
func (t *aggregator) sendNumber(result, row int) error {
	packed := t.numbers[t.layout.results[result].column][row].Pack()
	t.scratch = binary.LittleEndian.AppendUint64(t.scratch[:0], uint64(packed))
	if err := t.out.writePacked(t.keyOfRow(row), result, nil, t.scratch); err != nil || packed.IsExact() {
		return err
	}
	return t.sendExactly(result, row)
}

func (t *aggregator) sendExactly(result, row int) error {
	t.scratch = t.numbers[t.layout.results[result].column][row].Append(t.scratch[:0])
	return t.out.writeValue(t.keyOfRow(row), result, keys.AppendNumber, t.scratch)
}
