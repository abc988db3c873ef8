package sortx

// This file is a tally's inner loop.
//
// A table of a million slots is far larger than the cache, and the simple way, to
// hash a record and then look at its slot, waits for memory each time. So the loop
// works on two stretches of records at once: it hashes one and asks for its slots,
// and then counts an earlier one, whose slots have arrived meanwhile.
//
// Each of the two steps has a version for the usual record, which calls nothing
// and so keeps all in registers. It stops at any other, for the general version.

import (
	"encoding/binary"
	"hash/maphash"
	"math/bits"
)

const (
	stretch  = 16          // records at a time
	lag      = 2 * stretch // between hashing a record and counting it
	ringSize = 4 * stretch
)

// The seed only places records in the table, and has no bearing on any result.
var (
	tallySeed = maphash.MakeSeed()
	shortSeed = maphash.String(tallySeed, "")
)

// A probeRing holds the records that were hashed and not yet counted.
type probeRing struct {
	keys    [ringSize]struct{ a, b uint64 } // as in a slot
	offsets [ringSize]uint32                // of their slots, in bytes
}

// count counts records, for all of which the table has room.
func (t *Tally) count(data []byte, spans []Span, states []uint32) {
	var ring probeRing
	// A probe may go on to the next slot, and a state may reach into further cache lines.
	reach := min(8*(t.stride+slotWords), 3*cacheLine)
	for next := 0; next < len(spans)+lag; next += stretch {
		if end := min(next+stretch, len(spans)); next < end {
			for i := t.hashShort(&ring, data, spans[:end], next); i < end; i = t.hashShort(&ring, data, spans[:end], i+1) {
				t.hashAny(&ring, data[spans[i].Start:spans[i].End], i)
			}
			if offsets := ring.offsets[next%ringSize:][:end-next]; !t.isCached() {
				for at := 0; at < reach+cacheLine-8; at += cacheLine {
					prefetch(t.slotMemory.Bytes[min(at, reach-8):], offsets)
				}
			}
		}
		if from := next - lag; from >= 0 {
			end := min(from+stretch, len(spans))
			for i := t.countRepeats(&ring, from, end); i < end; i = t.countRepeats(&ring, i+1, end) {
				t.countAny(&ring, data[spans[i].Start:spans[i].End], i)
			}
			for i := from; i < end && states != nil; i++ {
				states[i] = ring.offsets[i&(ringSize-1)]/8 + slotWords
			}
		}
	}
}

// hashShort takes records from the i'th on, and returns the first that it cannot.
func (t *Tally) hashShort(ring *probeRing, data []byte, spans []Span, i int) int {
	shift, seed, slotSize := t.shift&63, shortSeed, uint32(8*t.stride)
	for ; i < len(spans); i++ {
		start, n := int(spans[i].Start), spans[i].End-spans[i].Start
		if n > MaxShort || start+16 > len(data) {
			break
		}
		key := &ring.keys[i&(ringSize-1)]
		key.a, key.b = shortKey((*[16]byte)(data[start:start+16]), int(n))
		ring.offsets[i&(ringSize-1)] = uint32(HashShort(key.a^seed, key.b)>>shift) * slotSize
	}
	return i
}

func (t *Tally) hashAny(ring *probeRing, record []byte, i int) {
	key := &ring.keys[i%ringSize]
	if len(record) > MaxShort {
		key.a, key.b = maphash.Bytes(tallySeed, record), longRecord|uint64(len(record))
	} else {
		key.a, key.b = PackShort(record, len(record))
	}
	ring.offsets[i%ringSize] = uint32(slotHash(key.a, key.b)>>t.shift) * uint32(8*t.stride)
}

// countRepeats takes short records that the table has, from the i'th on, and
// returns the first other. Like countAny, it leaves each one's slot in the ring.
func (t *Tally) countRepeats(ring *probeRing, i, end int) int {
	words, stride := t.words, t.stride
	for ; i < end; i++ {
		key, at := ring.keys[i&(ringSize-1)], int(ring.offsets[i&(ringSize-1)]/8)
		if key.b >= longRecord {
			return i
		}
		s := (*slot)(words[at : at+slotWords])
		for (s[0]^key.a)|(s[1]^key.b) != 0 && s[countWord] != 0 {
			at = nextSlot(at, stride, words)
			s = (*slot)(words[at : at+slotWords])
			ring.offsets[i&(ringSize-1)] = uint32(8 * at)
		}
		if s[countWord] == 0 {
			return i
		}
		s[countWord]++
	}
	return i
}

func (t *Tally) countAny(ring *probeRing, record []byte, i int) {
	key := ring.keys[i%ringSize]
	for at := int(ring.offsets[i%ringSize] / 8); ; at = nextSlot(at, t.stride, t.words) {
		switch s := (*slot)(t.words[at:]); {
		case s[countWord] == 0:
			t.occupy(s, key.a, key.b, record)
		case s[0] == key.a && (s[1] == key.b && s[1] < longRecord || s[1] >= longRecord && string(t.longOf(s)) == string(record)):
			s[countWord]++
		default:
			continue
		}
		ring.offsets[i%ringSize] = uint32(8 * at)
		return
	}
}

func slotHash(a, b uint64) uint64 {
	if b >= longRecord {
		return a
	}
	return HashShort(a^shortSeed, b)
}

// HashShort hashes the two words of [PackShort].
func HashShort(a, b uint64) uint64 {
	hi, lo := bits.Mul64(a, b^0x9e3779b97f4a7c15)
	return (hi ^ lo) * 0xd6e8feb86659fd93
}

var shortMasks = func() (masks [MaxShort + 1][2]uint64) {
	for n := range masks {
		masks[n] = [2]uint64{1<<(8*min(n, 8)) - 1, 1<<(8*max(n-8, 0)) - 1}
	}
	return masks
}()

// PackShort packs the first n bytes of data, at most MaxShort, and n itself into two words.
func PackShort(data []byte, n int) (a, b uint64) {
	if len(data) >= 16 {
		return shortKey((*[16]byte)(data), n)
	}
	var padded [16]byte
	return shortKey(&padded, copy(padded[:], data[:n]))
}

func shortKey(bytes *[16]byte, n int) (a, b uint64) {
	masks := &shortMasks[n&MaxShort]
	return binary.LittleEndian.Uint64(bytes[:8]) & masks[0], binary.LittleEndian.Uint64(bytes[8:])&masks[1] | uint64(n)<<56
}
