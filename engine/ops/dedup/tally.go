package dedup

// This file is the tally of the map side, which holds each key's best record.

import (
	"math"

	"linemill/sortx"
	"linemill/sortx/offheap"
)

func (t *aggregator) addToTally(records, keys *sortx.Block) (err error) {
	if t.rests == nil {
		if t.restMemory, err = offheap.Reserve(t.restLimit()+sortx.MaxTallied, t.memory >= 16*offheap.HugePageSize); err != nil {
			return err
		}
		t.rests = t.restMemory.Bytes[:0]
	}
	return t.tally.Add(keys.Data, keys.Spans, func(from, _ int, states []uint32) error {
		words := t.tally.States()
		for i, at := range states {
			rank := t.rank(uint64(t.position) + uint64(from+i))
			if state := words[at:][:stateWords]; ^rank > state[rankWord] {
				state[rankWord], state[restWord] = ^rank, t.hold(t.rest(records, keys, from+i), state[restWord])
			}
		}
		if len(t.rests) > t.restLimit() {
			return t.drain()
		}
		return nil
	})
}

// restLimit is the share of memory for the rests, which are few unless they are records.
func (t *aggregator) restLimit() int {
	if t.reader == nil {
		return t.memory / 16
	}
	return t.memory / 2
}

// hold copies a rest, over an older one if it fits there, and returns its place.
func (t *aggregator) hold(rest []byte, older uint64) (place uint64) {
	offset := int(older >> 32)
	if len(rest) > len(t.held(older)) {
		offset = len(t.rests)
		t.rests = t.rests[:offset+len(rest)]
	}
	copy(t.rests[offset:], rest)
	return uint64(offset)<<32 | uint64(len(rest))
}

func (t *aggregator) held(place uint64) []byte { return t.rests[place>>32:][:place&math.MaxUint32] }

// drain makes a candidate of each key's best record, and empties the tally.
func (t *aggregator) drain() error {
	err := t.tally.Each(func(key []byte, _ uint64, state []uint64) error {
		return t.send(key, ^state[rankWord], t.held(state[restWord]))
	})
	t.rests = t.rests[:0]
	return err
}

func (t *aggregator) Free() {
	t.tally.Free()
	t.restMemory.Free()
	t.rests = nil
}
