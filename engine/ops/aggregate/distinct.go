package aggregate

// This file counts a key's distinct values by hash, if they are short. That takes half the
// time of sorting each, as is still done with long ones.
//
// One hash set for each key would miss the cache, and might not fit in memory. So the map side
// gathers a key's values in the arena, drops their repeats, and sends the rest in the order
// of their hashes, some in each pair. The pairs sort by their least hash. When one arrives in
// the fold, no value with a lesser hash can come again: those are counted, and forgotten.

import (
	"encoding/binary"
	"math"
	"math/bits"
	"slices"

	"linemill/sortx"
)

const (
	// textsAtOnce is how many values a hash set takes and still stays in the cache.
	textsAtOnce = 16 << 10
	// The fold holds about one pair of each such set at a time. So a pair has one value for
	// so much of an aggregator's memory, up to the number beyond which it is no quicker.
	memoryPerText, mostTextsInPair = 4 << 20, 16
)

// A packedText is a short text, as [sortx.PackShort] makes it. The zero value is none.
type packedText struct{ a, b uint64 }

const packedTextSize = 16

// hash has no seed, since all tasks of a job must agree on it, wherever and whenever they run.
func (t packedText) hash() uint64 { return sortx.HashShort(t.a^0x2545f4914f6cdd1d, t.b) }

func (t packedText) appendTo(dst []byte) []byte {
	return binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(dst, t.a), t.b)
}

func (t packedText) text() []byte { return t.appendTo(nil)[:t.b>>56] }

// A textSet gathers texts, and drops their repeats when it is asked to.
type textSet struct {
	texts []packedText
	slots []packedText // all empty between two calls
}

func (s *textSet) add(packed []byte) {
	for ; len(packed) > 0; packed = packed[packedTextSize:] {
		s.texts = append(s.texts, packedText{binary.LittleEndian.Uint64(packed), binary.LittleEndian.Uint64(packed[8:])})
	}
}

// dropRepeats leaves the texts about in the order of their hashes, rotated by so many bits.
func (s *textSet) dropRepeats(rotation int) {
	if len(s.texts) < 2 {
		return
	}
	width := bits.Len(uint(2*len(s.texts) - 1))
	s.slots = slices.Grow(s.slots[:0], 1<<width)[:1<<width]
	slots := s.slots
	for _, text := range s.texts {
		at := bits.RotateLeft64(text.hash(), rotation) >> (64 - width)
		for slots[at].b != 0 && slots[at] != text {
			at = (at + 1) & uint64(len(slots)-1)
		}
		slots[at] = text
	}
	kept := 0
	for _, text := range slots { // whether a slot is in use is a coin toss, so there is no branch
		slots[kept], kept = text, kept+int(-text.b>>63)
	}
	s.texts = append(s.texts[:0], slots[:kept]...)
	clear(slots)
}

// addForDistinct is [aggregator.addNumbers] for a distinct count.
func (t *aggregator) addForDistinct(result, from int, words []uint64, states []uint32) error {
	data, cells := t.picker.Data, t.picker.Cells[t.layout.results[result].column][from:]
	err := t.arena.open()
	for i := 0; i < len(states) && err == nil; i++ {
		switch text := data[cells[i].Start:cells[i].End]; {
		case t.reader.IsMissing(text):
		case len(text) <= sortx.MaxShort:
			a, b := sortx.PackShort(data[cells[i].Start:], len(text))
			values := (*chain)(&words[states[i]])
			t.arena.add(values, a)
			t.arena.add(values, b)
		default:
			err = t.sendText(result, from+i)
		}
	}
	return err
}

// sendText hands the sorter the value of one row.
func (t *aggregator) sendText(result, row int) error {
	switch text := t.picker.Value(t.layout.results[result].column, row); {
	case t.reader.IsMissing(text):
		return nil
	case len(text) > sortx.MaxShort:
		return t.out.writeValue(t.keyOfRow(row), result, sortx.AppendText, text)
	default:
		a, b := sortx.PackShort(text, len(text))
		return t.sendPair(t.keyOfRow(row), result, []packedText{{a, b}})
	}
}

// sendTexts hands the sorter a key's values in the arena.
func (t *aggregator) sendTexts(k key, result int, values chain) error {
	set, inPair := &t.texts, min(max(t.memory/memoryPerText, 1), mostTextsInPair)
	for values != 0 {
		set.texts = set.texts[:0]
		for values != 0 && len(set.texts) < textsAtOnce-maxPacked/packedTextSize {
			t.scratch, values = t.arena.take(t.scratch[:0], values)
			set.add(t.scratch)
		}
		set.dropRepeats(0)
		for texts := range slices.Chunk(set.texts, inPair) {
			if err := t.sendPair(k, result, texts); err != nil {
				return err
			}
		}
	}
	return nil
}

func (t *aggregator) sendPair(k key, result int, texts []packedText) error {
	least := uint64(math.MaxUint64)
	t.scratch = t.scratch[:0]
	for _, text := range texts {
		least, t.scratch = min(least, text.hash()), text.appendTo(t.scratch)
	}
	var order [4]byte
	binary.BigEndian.PutUint32(order[:], uint32(least>>32))
	return t.out.writePacked(k, result, order[:], t.scratch)
}

// A distinctCounter takes the pairs of one key and column.
type distinctCounter struct {
	set  textSet
	kept int // how many texts the last count left in the set
}

// add takes a pair, and returns how many values it has found to be complete.
func (c *distinctCounter) add(order, packed []byte) (complete uint64) {
	if len(c.set.texts) >= 2*c.kept+textsAtOnce/4 {
		complete = c.countBelow(uint64(binary.BigEndian.Uint32(order)))
	}
	c.set.add(packed)
	return complete
}

// finish returns the number of the remaining values.
func (c *distinctCounter) finish() uint64 { return c.countBelow(1 << 32) }

// countBelow counts and forgets the values whose hashes' upper halves are less than a bound.
func (c *distinctCounter) countBelow(bound uint64) uint64 {
	c.set.dropRepeats(32) // the upper halves are much alike by now
	distinct := len(c.set.texts)
	c.set.texts = slices.DeleteFunc(c.set.texts, func(t packedText) bool { return t.hash()>>32 < bound })
	c.kept = len(c.set.texts)
	return uint64(distinct - c.kept)
}
