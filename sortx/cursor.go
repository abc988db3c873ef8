package sortx

import (
	"encoding/binary"
	"errors"
	"io"
	"math"
)

// A Source yields a run's items, as [AppendItem] wrote them, block by block.
type Source interface {
	// NextBlock returns whole items, with Padding bytes of spare capacity,
	// which stay valid until the next call. After the last it returns io.EOF.
	NextBlock() ([]byte, error)
}

// A cursor stands on one item of a run. It never builds the item's whole key:
// a merge looks only past what the key shares with the one before.
type cursor struct {
	source Source
	block  []byte
	// The key's byte i is at block[origin+i], for i from shared up to keyLen.
	origin, shared, keyLen int
	end                    int // of the value, which follows the key
	count                  uint64
	differsAt              int // the offset of the column that its player's code stands for
}

// tail returns the key from byte i on.
func (c *cursor) tail(i int) []byte { return c.block[c.origin+i : c.origin+c.keyLen] }

// peekShort returns the next item if that is the usual case: in this block, with a short header.
func (c *cursor) peekShort() *shortItem {
	it := (*shortItem)(c.block[c.end : c.end+Padding])
	if it[0] == longHeader || c.end+shortHeader+int(it[1])+int(it[2]) > len(c.block) || int(it[0])*column > c.keyLen {
		return nil
	}
	return it
}

// stepShort moves to the item that peekShort returned.
func (c *cursor) stepShort(it *shortItem) {
	shared, start := int(it[0])*column, c.end+shortHeader
	c.origin, c.shared, c.keyLen, c.end, c.count = start-shared, shared, shared+int(it[1]), start+int(it[1])+int(it[2]), uint64(it[3])
}

// step moves to the next item, or reports that there is none.
func (c *cursor) step() (ok bool, err error) {
	for c.end == len(c.block) {
		block, err := c.source.NextBlock()
		if errors.Is(err, io.EOF) {
			return false, nil
		} else if err != nil {
			return false, err
		}
		c.block, c.end = block, 0
	}
	if it := c.peekShort(); it != nil {
		c.stepShort(it)
		return true, nil
	}
	if c.block[c.end] != longHeader {
		return false, ErrBadItem
	}
	var numbers [4]uint64
	start := c.end + 1
	for i := range numbers {
		v, n := binary.Uvarint(c.block[start:])
		if n <= 0 || i < 3 && v > math.MaxInt32 {
			return false, ErrBadItem
		}
		numbers[i], start = v, start+n
	}
	shared, suffix := int(numbers[0])*column, int(numbers[1])
	end := start + suffix + int(numbers[2])
	if end > len(c.block) || shared > c.keyLen {
		return false, ErrBadItem
	}
	c.origin, c.shared, c.keyLen, c.end, c.count = start-shared, shared, shared+suffix, end, numbers[3]
	return true, nil
}

// seek moves to the first item whose key is at least from, or greater if skipsFrom
// is set, and returns its code, relative to from. The source starts at an item
// with the given separator, which is no greater than from.
func (c *cursor) seek(separator, from []byte, skipsFrom bool) (player, error) {
	c.keyLen = len(separator)
	matched := commonPrefix(separator, from)
	for {
		if ok, err := c.step(); !ok {
			return exhausted, err
		}
		prefetchAfter(&c.block[min(c.end+4*cacheLine, len(c.block)-1)])
		if c.shared > matched {
			continue // it shares the byte that made the last key too small
		}
		matched = c.shared + commonPrefix(c.tail(c.shared), from[c.shared:])
		isEqual := matched == len(from) && matched == c.keyLen
		isGreater := matched < c.keyLen && (matched == len(from) || c.block[c.origin+matched] > from[matched])
		if isGreater || isEqual && !skipsFrom {
			return c.code(wholeColumns(matched), isEqual), nil
		}
	}
}

// WholeItems returns the length of the fewest leading items that take at least
// size bytes, or else of them all.
func WholeItems(items []byte, size int) int {
	c := cursor{block: items}
	for c.end < min(size, len(items)) {
		c.keyLen = math.MaxInt // the key before is not known
		if ok, _ := c.step(); !ok {
			return len(items)
		}
	}
	return c.end
}

type oneBlock struct{ block []byte }

// InMemory returns a Source of items that lie in one piece, with Padding.
func InMemory(items []byte) Source { return &oneBlock{items} }

func (s *oneBlock) NextBlock() (block []byte, err error) {
	if block, s.block = s.block, nil; block == nil {
		return nil, io.EOF
	}
	return block, nil
}
