package sortx

import (
	"encoding/binary"
	"math"
)

// A player is a run's present key, as the merge sees it: a code relative to a
// base key that is no greater, and the number of the run's cursor. From the top down:
//
//	 6 bits  the first column in which key and base differ, counted down
//	48 bits  that column's bytes, padded with zeros
//	10 bits  the cursor; past 1,023 runs it takes the column's last bits too
//
// Of two players with one base, the smaller has the smaller key, unless only
// their cursors differ. With columns of eight bytes players would tie less often,
// but they would take two words, which doubles the cost of every match.
type player uint64

// These codes say no more than their first six bits do.
const (
	sameAsBase player = 0
	farColumn  player = 1 << 58 // it lies past all that the bits can count; the cursor knows where
	exhausted  player = 0x3f << 58
)

// nearColumns is how many columns a code can name.
const nearColumns = 0x3d

// codeOf returns the code of a key that first differs from its base in the column at
// the given offset, which holds the given bytes. Its last bits must yet make room for a cursor.
func codeOf(offset int, bytes uint64) player {
	if uint(offset) >= nearColumns*column {
		return farColumn
	}
	return player((nearColumns+1-uint64(offset)/column)<<58 | bytes>>6)
}

// leading returns the first n of eight bytes as a number, padded with zeros; n must be less than eight.
func leading(bytes []byte, n int) uint64 {
	return binary.BigEndian.Uint64(bytes) &^ (math.MaxUint64 >> (8 * n & 63))
}

// columnAt returns the column at the given offset of the cursor's key.
func (c *cursor) columnAt(offset int) uint64 {
	at := c.origin + offset
	return leading(c.block[at:at+8:at+8], min(c.keyLen-offset, column))
}

// code returns the code of the cursor's key, which first differs from its base in
// the column at the given offset, unless isSame is set.
func (c *cursor) code(offset int, isSame bool) player {
	if c.differsAt = offset; isSame {
		return sameAsBase
	}
	return codeOf(offset, c.columnAt(offset))
}
