package dedup

// This file is the hash table of the map side, and the rule for when it pays.

import (
	"math"
	"slices"

	"linemill/sortx"
	"linemill/sortx/offheap"
)

func (t *aggregator) addToTally(records, keys *sortx.Block) error {
	if err := t.openTally(); err != nil {
		return err
	}
	t.states = slices.Grow(t.states[:0], len(keys.Spans))[:len(keys.Spans)]
	for done := 0; done < len(keys.Spans); {
		before := t.tally.Len()
		taken, err := t.tally.AddSome(keys.Data, keys.Spans[done:], t.states)
		if err != nil {
			return err
		}
		words := t.tally.States()
		for i, at := range t.states[:taken] {
			rank := t.rank(t.position + uint64(done+i))
			if state := words[at:][:stateWords]; ^rank > state[rankWord] {
				state[rankWord], state[restWord] = ^rank, t.hold(t.rest(records, keys, done+i), state[restWord])
			}
		}
		done += taken
		t.tried, t.repeats = t.tried+taken, t.repeats+taken-(t.tally.Len()-before)
		if taken == 0 || len(t.rests) > t.restLimit() {
			if err := t.drain(); err != nil {
				return err
			}
		}
	}
	return t.judgeTally()
}

// restLimit is the share of memory for the rests, which are few unless they are records.
func (t *aggregator) restLimit() int {
	if t.reader == nil {
		return t.memory / 16
	}
	return t.memory / 2
}

func (t *aggregator) openTally() (err error) {
	if t.tally != nil {
		return nil
	}
	pages := offheap.Pages(t.memory >= 16*offheap.HugePageSize)
	if t.restMemory, err = offheap.Reserve(t.restLimit()+sortx.MaxTallied, pages); err != nil {
		return err
	}
	t.rests = t.restMemory.Bytes[:0]
	t.tally, err = sortx.NewTally(max(t.memory-t.restLimit(), sortx.TallySize(stateWords)), stateWords, pages)
	return err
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

// judgeTally sets the tally aside for a while if too few keys repeat. Drawn evenly from d keys,
// the next one repeats one of the n seen so far with a chance of n/d. So the share of
// repeats tells early whether all d would fit.
func (t *aggregator) judgeTally() error {
	if t.tried < trialLength {
		return nil
	}
	pays := 4*t.repeats >= 3*t.tried || t.repeats*(t.memory/keyMemory) >= t.tried*t.tally.Len()
	t.tried, t.repeats = 0, 0
	if pays {
		return nil
	}
	t.untallied, t.backOff = t.backOff, min(2*t.backOff, 1<<24)
	defer t.Free()
	return t.drain()
}

// drain makes a candidate of each key's best record, and empties the tally.
func (t *aggregator) drain() error {
	if t.tally == nil {
		return nil
	}
	err := t.tally.Each(func(key []byte, _ uint64, state []uint64) error {
		return t.send(key, ^state[rankWord], t.held(state[restWord]))
	})
	t.rests = t.rests[:0]
	return err
}

func (t *aggregator) Free() {
	if t.tally != nil {
		t.tally.Free()
	}
	t.restMemory.Free()
	t.tally, t.rests = nil, nil
}
