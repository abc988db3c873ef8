package sortx

import (
	"encoding/binary"
	"math/bits"

	"linemill/sortx/offheap"
)

// A Tally counts equal records in a hash table. Where records repeat, as words
// and their "1" do, that is several times cheaper than sorting each of them. Beside
// each count it can keep some words of state for its caller, such as a sum.
//
// The table is open-addressed. A record of up to 15 bytes lives in its slot, so
// counting it touches one place in memory, which is asked for well ahead.
//
// Where few records repeat, a tally only adds work. So it keeps track of how well it pays,
// and when it does not, it rests: see [Tally.Rests].
type Tally struct {
	// Limit is the most memory that the tally takes, at most MaxBatchSize.
	Limit      int
	StateWords int
	// Drain must empty the tally with [Tally.Each]. It is called when the tally is full,
	// and before a rest.
	Drain func() error
	Trial

	words    []uint64 // the slots: a power of two of them, at most half in use
	stride   int      // words in a slot
	slots    int
	shift    uint // takes a hash to its slot
	distinct int
	long     []byte // the records that do not fit a slot
	states   []uint32

	slotMemory, longMemory offheap.Region
}

// A slot starts with three words. The first two hold a short record's bytes, with its
// length in the top byte; or a long record's hash, and then longRecord, its offset and
// its length. The third is the count, which is 0 in an empty slot.
type slot = [slotWords]uint64

const (
	slotWords  = 3
	countWord  = 2
	longRecord = 0xff << 56
	lengthMask = 1<<24 - 1
	firstSlots = 1 << 8
	probeBatch = 64 // records between two looks at the size, when that is near its limit

	// MaxShort is the longest record that fits a slot.
	MaxShort = 15
	// MaxTallied is the greatest block that a Tally takes, unless none of its records
	// has more than MaxTalliedRecord bytes.
	MaxTallied       = 1 << 20
	MaxTalliedRecord = MaxTallied / (2 * probeBatch)
)

// TallySize returns the least memory of a tally with so many words of state.
func TallySize(stateWords int) int { return firstSlots * (slotWords + stateWords) * 8 }

func (t *Tally) pages() offheap.Pages { return t.Limit >= 8*offheap.HugePageSize }

// open takes the first memory, which a tally does not need until it is used.
func (t *Tally) open() (err error) {
	t.stride = slotWords + t.StateWords
	if t.longMemory, err = offheap.Reserve(t.Limit+MaxTallied, t.pages()); err != nil {
		return err
	}
	t.long = t.longMemory.Bytes[:0]
	return t.resize(firstSlots)
}

// Len returns the number of distinct records.
func (t *Tally) Len() int { return t.distinct }

// Size returns the memory in use.
func (t *Tally) Size() int { return 8*len(t.words) + len(t.long) }

// Free forgets all records, and gives back the tally's memory. The tally may be used again.
func (t *Tally) Free() {
	t.slotMemory.Free()
	t.longMemory.Free()
	t.words, t.long, t.distinct = nil, nil, 0
}

// Add counts records that lie in data. After each stretch of them it calls counted, which may
// drain the tally. If records have a state, states[i] says where in [Tally.States] that of
// record from+i starts. A new record's state is zeros.
func (t *Tally) Add(data []byte, records []Span, counted func(from, to int, states []uint32) error) error {
	if t.words == nil {
		if err := t.open(); err != nil {
			return err
		}
	}
	if t.StateWords > 0 && len(t.states) < len(records) {
		t.states = make([]uint32, len(records))
	}
	for from := 0; from < len(records); {
		before := t.distinct
		taken, err := t.addSome(data, records[from:])
		t.tried, t.repeats = t.tried+taken, t.repeats+taken-(t.distinct-before)
		switch {
		case err != nil:
		case taken == 0:
			t.Patience = 0
			err = t.Drain()
		default:
			err = counted(from, from+taken, t.states[:min(taken, len(t.states))])
		}
		if err != nil {
			return err
		}
		from += taken
	}
	return t.judge()
}

// addSome counts the first records, and returns how many: 0 only if the tally is full.
func (t *Tally) addSome(data []byte, records []Span) (taken int, err error) {
	// While the table fits the cache, few collisions are worth more than few pages.
	isCrowded := t.distinct > t.slots/16 && t.isCached() && 8*t.Size() <= t.Limit
	if t.distinct+probeBatch > t.slots/2 || isCrowded {
		// The old table and the new stand side by side for a moment.
		growth, size := 2, 8*len(t.words)
		if t.slots < 1<<18 && t.Size()+4*size <= t.Limit {
			growth = 4
		}
		if t.Size()+growth*size > t.Limit {
			return 0, nil
		}
		if err := t.resize(growth * t.slots); err != nil {
			return 0, err
		}
	}
	if t.Size() > t.Limit && t.distinct > 0 {
		return 0, nil
	}
	taken = min(t.slots/2-t.distinct, len(records))
	if t.Size()+len(data) > t.Limit {
		taken = min(taken, probeBatch)
	}
	t.count(data, records[:taken], t.states)
	return taken, nil
}

// isCached reports whether the slots that are in use stay in the processor's cache.
func (t *Tally) isCached() bool { return t.distinct <= 4<<10 }

// States returns the memory of all states. It is valid until the next record is added.
func (t *Tally) States() []uint64 { return t.words }

func (t *Tally) occupy(s *slot, a, b uint64, record []byte) {
	if b >= longRecord {
		b |= uint64(len(t.long)) << 24
		t.long = append(t.long, record...)
	}
	*s = slot{a, b, 1}
	t.distinct++
}

func (t *Tally) longOf(s *slot) []byte { return t.long[uint32(s[1]>>24):][:s[1]&lengthMask] }

func (t *Tally) resize(slots int) error {
	memory, err := offheap.Reserve(8*slots*t.stride, t.pages())
	if err != nil {
		return err
	}
	words, stride := offheap.As[uint64](memory), t.stride
	shift := 64 - bits.TrailingZeros(uint(slots))
	for old := range t.occupied {
		at := int(slotHash(old[0], old[1])>>shift) * stride
		for words[at+countWord] != 0 {
			at = nextSlot(at, stride, words)
		}
		for i, word := range old {
			words[at+i] = word
		}
	}
	t.slotMemory.Free()
	t.slotMemory, t.words, t.slots, t.shift = memory, words, slots, uint(shift)
	return nil
}

// occupied yields the words of each slot that is in use. Whether one is in use is a coin
// toss, so it first lists those of a stretch without branching.
func (t *Tally) occupied(yield func(words []uint64) bool) {
	var listed [firstSlots]int32
	stride := t.stride
	for rest, left := t.words, t.distinct; left > 0; rest = rest[firstSlots*stride:] {
		n := 0
		for at := 0; at < firstSlots*stride; at += stride {
			listed[n%firstSlots] = int32(at)
			n += int(-rest[at+countWord] >> 63) // 1 unless the count is 0
		}
		for _, at := range listed[:n] {
			if !yield(rest[at:][:stride]) {
				return
			}
		}
		left -= n
	}
}

func nextSlot(at, stride int, words []uint64) int {
	if at+stride == len(words) {
		return 0
	}
	return at + stride
}

// Each calls visit with every distinct record, in no order, and empties the tally even
// if visit fails. The record and its state are valid only during the call.
func (t *Tally) Each(visit func(record []byte, count uint64, state []uint64) error) (err error) {
	var short [16 + recodeSlack]byte // with room to be read in whole vectors
	for words := range t.occupied {
		s := (*slot)(words)
		var record []byte
		if s[1] < longRecord {
			binary.LittleEndian.PutUint64(short[:], s[0])
			binary.LittleEndian.PutUint64(short[8:], s[1])
			record = short[:s[1]>>56]
		} else {
			record = t.longOf(s)
		}
		if err == nil {
			err = visit(record, s[countWord], words[slotWords:])
		}
		clear(words)
	}
	t.long, t.distinct = t.long[:0], 0
	return err
}
