package table

// This file finds a field by counting the bits of a mask. A loop over each field's
// bytes would be mispredicted at each field's end.

import (
	"encoding/binary"
	"math/bits"
)

// windowSize is how many bytes are searched at once.
const windowSize = 32

// delimiters are three bytes, from the lowest up, any of which ends a field.
type delimiters uint32

// A newline is a blank too, for records that end in NUL.
const blanks delimiters = ' ' | '\t'<<8 | '\n'<<16

// field returns where the n'th field lies, counted from 1; or else the record's end.
func (d *Dialect) field(record []byte, n int) (start, end int, found bool) {
	set, gap := blanks, 0 // a field's blanks are part of it
	if d.Syntax != Blanks {
		set, gap = 0x010101*delimiters(d.Separator), 1
	}
	var inWord uint32 // 1 if the byte before the window is no blank
	for at := 0; at < len(record); at += windowSize {
		var ends uint32
		if window := record[at:cap(record)]; len(window) >= windowSize {
			ends = delimiterMask((*[windowSize]byte)(window), set)
		} else {
			var padded [windowSize]byte
			copy(padded[:], window)
			ends = delimiterMask(&padded, set)
		}
		if d.Syntax == Blanks { // only the first blank after a word ends a field
			ends, inWord = ends&(^ends<<1|inWord), ^ends>>(windowSize-1)
		}
		ends &= uint32(uint64(1)<<min(len(record)-at, windowSize) - 1)
		if count := bits.OnesCount32(ends); count < n {
			n -= count
			if count > 0 {
				start = at + bits.Len32(ends) - 1 + gap
			}
			continue
		}
		for ; n > 1; n-- {
			start, ends = at+bits.TrailingZeros32(ends)+gap, ends&(ends-1)
		}
		return start, at + bits.TrailingZeros32(ends), true
	}
	if n > 1 {
		start = len(record)
	}
	return start, len(record), n == 1
}

// delimiterMaskPortably is delimiterMask in plain Go, eight bytes at a time.
func delimiterMaskPortably(window *[windowSize]byte, set delimiters) (mask uint32) {
	a, b, c := uint64(set&0xff)*ones, uint64(set>>8&0xff)*ones, uint64(set>>16&0xff)*ones
	// Added to seven bits, 0x7f carries into the eighth unless they are all zero.
	nonZero := func(word uint64) uint64 { return (word&^tops + 0x7f*ones) | word }
	for i := 0; i < windowSize; i += 8 {
		word := binary.LittleEndian.Uint64(window[i:])
		others := nonZero(word ^ a)
		if a != b {
			others &= nonZero(word^b) & nonZero(word^c)
		}
		mask |= uint32(tops&^others>>7*0x0102040810204080>>56) << i // the multiply gathers the eight bits
	}
	return mask
}
