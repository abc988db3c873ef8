package join

import (
	"encoding/binary"
	"math/bits"

	"linemill/engine/table"
)

// keyMemory is about what a set takes for a key besides its bytes, while it grows.
const keyMemory = 72

// A keySet is the keys of a semi-join's right side.
//
// Most rows have no partner in a short list. A bit for each key's hash says so at a third of
// the map's cost, which makes such a job a fifth quicker.
type keySet struct {
	keys   map[string]struct{}
	memory int
	bits   []uint64 // a power of two of them
}

func (s *keySet) add(key []byte) {
	if _, isKnown := s.keys[string(key)]; !isKnown {
		s.keys[string(key)], s.memory = struct{}{}, s.memory+len(key)+keyMemory
	}
}

// finish must come between the last add and the first has.
func (s *keySet) finish() {
	s.bits = make([]uint64, 1<<bits.Len(uint(len(s.keys)/2)))
	for key := range s.keys {
		word, bit := s.bitOf([]byte(key))
		*word |= bit
	}
}

func (s *keySet) has(key []byte) bool {
	if word, bit := s.bitOf(key); *word&bit == 0 {
		return false
	}
	_, isKnown := s.keys[string(key)]
	return isKnown
}

// bitOf hashes only a key's length and its last eight bytes, where ids differ. With
// [sortx.PackShort] in place of these loads, a semi-join takes 5 to 20% longer.
func (s *keySet) bitOf(key []byte) (word *uint64, bit uint64) {
	var last uint64
	if len(key) >= 8 {
		last = binary.LittleEndian.Uint64(key[len(key)-8:])
	} else if cap(key) >= 8 {
		last = binary.LittleEndian.Uint64(key[:8]) & (1<<(8*len(key)) - 1)
	} else {
		for i, c := range key {
			last |= uint64(c) << (8 * i)
		}
	}
	hash := table.Scramble(last + uint64(len(key)))
	return &s.bits[hash>>6&uint64(len(s.bits)-1)], 1 << (hash & 63)
}
