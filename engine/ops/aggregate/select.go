package aggregate

// This file finds the value of a given rank among a key's packed values, without sorting them.

import (
	"encoding/binary"
	"io"
	"math/rand/v2"
	"slices"

	"linemill/engine/decimal"
	"linemill/spill"
)

// A selection is the packed values of one key and column. Those that do not fit in memory go to a spool.
type selection struct {
	held  []decimal.Packed
	limit int // of held
	spool spill.Spool
}

func (s *selection) reset() {
	s.held = s.held[:0]
	s.spool.Reset()
}

func (s *selection) add(packed []byte) (err error) {
	if len(s.held) >= s.limit {
		_, err = s.spool.Write(packed)
		return err
	}
	s.held = appendUnpacked(s.held, packed)
	return nil
}

func appendUnpacked(values []decimal.Packed, packed []byte) []decimal.Packed {
	values = slices.Grow(values, len(packed)/8)
	for ; len(packed) > 0; packed = packed[8:] {
		values = append(values, decimal.Packed(binary.LittleEndian.Uint64(packed)))
	}
	return values
}

// each visits all values, some at a time.
func (s *selection) each(visit func([]decimal.Packed)) error {
	if visit(s.held); s.spool.Size() == 0 {
		return nil
	}
	var values []decimal.Packed
	spooled, packed := s.spool.Reader(), make([]byte, 64<<10)
	for left := s.spool.Size(); left > 0; left -= int64(len(packed)) {
		packed = packed[:min(int64(len(packed)), left)]
		if _, err := io.ReadFull(spooled, packed); err != nil {
			return err
		}
		values = appendUnpacked(values[:0], packed)
		visit(values)
	}
	return nil
}

// at returns the value that has so many before it, and the next one; or the same, if it is the last.
func (s *selection) at(rank uint64, hasNext bool) (values [2]decimal.Packed, err error) {
	if s.spool.Size() == 0 {
		quickselect(s.held, int(rank))
		if values = [2]decimal.Packed{s.held[rank], s.held[rank]}; hasNext {
			values[1] = slices.Min(s.held[rank+1:])
		}
		return values, nil
	}
	values[0], err = s.byCounting(rank)
	if values[1] = values[0]; hasNext && err == nil {
		values[1], err = s.byCounting(rank + 1)
	}
	return values, err
}

// quickselect moves the k'th least value to index k, with none that is less after it. The pivots
// are random, so that no input is slow; the result does not depend on them.
func quickselect(values []decimal.Packed, k int) {
	for len(values) > 1 {
		pivot := values[rand.IntN(len(values))]
		less := moveToFront(values, pivot-1)
		if less == 0 { // the pivot is the least, and may stand many times
			if less = moveToFront(values, pivot); k < less {
				return
			}
		}
		if k < less {
			values = values[:less]
		} else {
			values, k = values[less:], k-less
		}
	}
}

// moveToFront moves the values up to a limit, and returns how many. It swaps every value, since
// a branch would be mispredicted half the time.
func moveToFront(values []decimal.Packed, limit decimal.Packed) (moved int) {
	for i, value := range values {
		values[i], values[moved] = values[moved], value
		step := 0
		if value <= limit {
			step = 1
		}
		moved += step
	}
	return moved
}

// byCounting finds a value 16 bits at a time, from the top. Each pass counts the values that
// start with the bits found so far, by their next 16.
func (s *selection) byCounting(rank uint64) (decimal.Packed, error) {
	const sign = 1 << 63 // with this bit inverted, the values order as unsigned words
	var found uint64
	counts := make([]uint64, 1<<16)
	for shift := 48; shift >= 0; shift -= 16 {
		clear(counts)
		err := s.each(func(values []decimal.Packed) {
			for _, value := range values {
				if word := (uint64(value) ^ sign) >> shift; word>>16 == found {
					counts[uint16(word)]++
				}
			}
		})
		if err != nil {
			return 0, err
		}
		for found <<= 16; rank >= counts[uint16(found)]; found++ {
			rank -= counts[uint16(found)]
		}
	}
	return decimal.Packed(found ^ sign), nil
}

// exactBelow returns how many of the values that are less than a given one are exact.
func (s *selection) exactBelow(limit decimal.Packed) (count uint64, err error) {
	err = s.each(func(values []decimal.Packed) {
		for _, value := range values {
			if value < limit && value.IsExact() {
				count++
			}
		}
	})
	return count, err
}
