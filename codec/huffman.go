package codec

import (
	"errors"
	"math/bits"
)

// An entry is what a Huffman table says of the next bits of input:
//
//	value (16 bits) | kind (4) | extra (4) | unused (2) | size (6)
//
// The code is size bits long, and extra bits follow it. Those are read as a number and
// added to the value, which gives a literal, a length or a distance.
type entry uint32

const (
	literal    entry = 1 << 12
	endOfBlock entry = 1 << 13
	link       entry = 1 << 14 // the code goes on: the value is where its subtable starts
	invalid    entry = 1 << 15
)

func newEntry(value, extra int) entry { return entry(value<<16 | extra<<8) }

func (e entry) size() uint  { return uint(e & 63) }
func (e entry) extra() uint { return uint(e >> 8 & 15) }

// number returns the value plus the extra bits at the low end of input.
func (e entry) number(input uint64) int { return int(e>>16) + int(input&(1<<e.extra()-1)) }

// A table is indexed by the next few bits of input. A short code fills every entry whose
// index starts with that code. A long code takes a second lookup, in a subtable after
// those entries. The table's size is a power of two, so that a mask spares the bounds check.
type table [8192]entry

// How many bits index each table.
const literalBits, distanceBits, codeLengthBits = 11, 8, 7

const maxCodeSize = 15

var errCode = errors.New("a block has an invalid Huffman code")

// build fills t with the canonical code in which each symbol has the given size.
func (t *table) build(indexBits int, sizes []uint8, meaning func(symbol int) entry) error {
	var count, next [maxCodeSize + 1]int
	for _, size := range sizes {
		count[size]++
	}
	code, longest := 0, 0
	for size := 1; size <= maxCodeSize; size++ {
		next[size] = code << 1
		code = next[size] + count[size]
		if count[size] > 0 {
			longest = size
		}
	}
	// Every string of bits must start exactly one code, unless there is at most one.
	if code > 1<<maxCodeSize || code < 1<<maxCodeSize && longest > 1 {
		return errCode
	}

	primary, used := t[:1<<indexBits], 1<<indexBits
	if code < 1<<maxCodeSize || longest > indexBits { // else the codes replace all that is there
		for i := range primary {
			primary[i] = invalid | 1
		}
	}
	for symbol, size := range sizes {
		size := int(size)
		if size == 0 {
			continue
		}
		index, within := int(bits.Reverse16(uint16(next[size]))>>(16-size)), primary
		next[size]++
		if size > indexBits {
			first, subBits := &primary[index&(len(primary)-1)], longest-indexBits
			if *first&link == 0 {
				*first = link | newEntry(used, subBits) | entry(indexBits)
				used += 1 << subBits
			}
			within, index, size = t[first.number(0):][:1<<subBits], index>>indexBits, size-indexBits
		}
		for e := meaning(symbol) | entry(size); index < len(within); index += 1 << size {
			within[index] = e
		}
	}
	return nil
}

// The three alphabets are those of RFC 1951, sections 3.2.5 and 3.2.7.

func literalOrLength(symbol int) entry {
	switch n := symbol - 257; {
	case symbol < 256:
		return literal | newEntry(symbol, 0)
	case symbol == 256:
		return endOfBlock
	case n < 8:
		return newEntry(3+n, 0)
	case n < 28:
		return newEntry(3+(4+n%4)<<(n/4-1), n/4-1)
	case n == 28:
		return newEntry(maxMatch, 0)
	}
	return invalid
}

func distance(symbol int) entry {
	switch {
	case symbol < 4:
		return newEntry(1+symbol, 0)
	case symbol < 30:
		return newEntry(1+(2+symbol%2)<<(symbol/2-1), symbol/2-1)
	}
	return invalid
}

// codeLength returns a literal for a code's length, or else a count of repeats.
func codeLength(symbol int) entry {
	switch symbol {
	case 16:
		return repeatPrevious | newEntry(3, 2)
	case 17:
		return newEntry(3, 3)
	case 18:
		return newEntry(11, 7)
	}
	return literal | newEntry(symbol, 0)
}

// repeatPrevious borrows a kind that the alphabet of code lengths has no other use for.
const repeatPrevious = endOfBlock
