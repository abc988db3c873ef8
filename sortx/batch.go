package sortx

import (
	"encoding/binary"
	"errors"
	"math"
	"slices"

	"linemill/sortx/offheap"
)

const (
	// MaxBatchSize is the greatest size at which a batch may still be added to.
	MaxBatchSize = 1 << 30
	// batchSlack is room for the one block that takes a batch past its size.
	batchSlack = 8 << 20
	// mostAtOnce is how far keys may take a batch before its owner looks at its size again.
	mostAtOnce = 512 << 10

	// recordOverhead is what a batch needs for a record besides its bytes: an
	// entry, and the entry's place in the radix sort's second array.
	recordOverhead = 2 * entrySize

	// After each key in a batch stands one byte. A line's own terminator there
	// means "once, with no value", so that packed lines are copied in one
	// piece. This byte instead starts: value length (4), count (6), value.
	hasTrailer  = 0xff
	trailerSize = 11
)

var errKeyTooLong = errors.New("a record's sort keys take more than 3 GiB")

// A Batch collects records, and sorts them in memory.
type Batch struct {
	order   *Order
	data    []byte
	entries []entry
	radix   radixSorter

	pages                   offheap.Pages
	dataMemory, entryMemory offheap.Region
	dataPeak, entryPeak     int // bytes touched in each
}

// NewBatch returns a batch that takes blocks while its Size is at most limit.
func NewBatch(limit int, pages offheap.Pages) (_ *Batch, err error) {
	b := &Batch{pages: pages}
	if b.dataMemory, err = offheap.Reserve(limit+batchSlack, pages); err != nil {
		return nil, err
	}
	if b.entryMemory, err = offheap.Reserve(limit+batchSlack, pages); err != nil {
		b.Free()
		return nil, err
	}
	b.Reset(&Order{})
	return b, nil
}

// Len returns the number of items added.
func (b *Batch) Len() int { return len(b.entries) }

// Size returns the memory that the items take, sorting included.
func (b *Batch) Size() int { return len(b.data) + len(b.entries)*recordOverhead }

// EncodedSize returns a bound on the bytes that [AppendItem] makes of the items.
func (b *Batch) EncodedSize() int { return len(b.data) + len(b.entries)*maxItemHeader }

// Reset empties the batch, for records in the given order. It keeps its memory,
// since touching fresh pages costs about as much as sorting what they hold.
func (b *Batch) Reset(order *Order) {
	b.order = order
	b.notePeaks()
	b.data, b.entries = b.dataMemory.Bytes[:0], offheap.As[entry](b.entryMemory)[:0]
}

// Shrink gives back memory that earlier items touched, if the batch would
// otherwise hold more than limit: short records may follow long ones.
func (b *Batch) Shrink(limit int) {
	b.notePeaks()
	if b.dataPeak+b.entryPeak > max(limit, b.Size()) {
		b.dataPeak, b.entryPeak = len(b.data), len(b.entries)*recordOverhead
		b.dataMemory.Trim(b.dataPeak)
		b.entryMemory.Trim(b.entryPeak)
	}
}

func (b *Batch) notePeaks() {
	b.dataPeak, b.entryPeak = max(b.dataPeak, len(b.data)), max(b.entryPeak, len(b.entries)*recordOverhead)
}

// Free gives back all of the batch's memory.
func (b *Batch) Free() {
	b.dataMemory.Free()
	b.entryMemory.Free()
	b.data, b.entries = nil, nil
}

// Add copies a block's records in, and returns how many: all, unless their keys
// are so long that it stops early. The keyer is nil if the order has none. If
// ceiling is not nil, records with a greater key are dropped.
func (b *Batch) Add(block *Block, keyer Keyer, ceiling []byte) (taken int, err error) {
	if err := b.makeRoom(len(block.Data)); err != nil {
		return 0, err
	}
	if keyer == nil && block.Packed && block.Counts == nil && ceiling == nil && len(block.Spans) <= batchSlack/recordOverhead {
		b.addLines(block)
		return len(block.Spans), nil
	}
	for enough := len(b.data) + mostAtOnce; taken < len(block.Spans) && len(b.data) < enough; taken++ {
		start := len(b.data)
		keyLen, err := b.appendItem(block, taken, keyer)
		if err != nil {
			return taken, err
		}
		if cap(b.data)-len(b.data) < Padding { // the keys were so many that they may have moved to the heap
			b.data = slices.Grow(b.data, Padding)
		}
		if len(b.data) > math.MaxUint32-Padding {
			return taken, errKeyTooLong
		}
		if ceiling != nil && string(b.data[start:start+keyLen]) > string(ceiling) {
			b.data = b.data[:start]
			continue
		}
		b.entries = append(b.entries, newEntry(b.data, uint32(start), uint32(keyLen)))
	}
	return taken, nil
}

// makeRoom moves the items to a larger region, if a block of the given size might
// not fit with its keys. Only a giant record makes that happen.
func (b *Batch) makeRoom(size int) error {
	need := len(b.data) + 4*size + mostAtOnce
	if need <= cap(b.data) {
		return nil
	}
	memory, err := offheap.Reserve(need+len(b.dataMemory.Bytes), b.pages)
	if err != nil {
		return err
	}
	b.data = append(memory.Bytes[:0], b.data...)
	b.dataMemory.Free()
	b.dataMemory, b.dataPeak = memory, len(b.data)
	return nil
}

func (b *Batch) addLines(block *Block) {
	base := uint32(len(b.data))
	b.data = append(b.data, block.Data...)
	n := len(b.entries)
	b.entries = b.entries[:n+len(block.Spans)]
	added := b.entries[n:]
	for i, s := range block.Spans {
		added[i] = newEntry(b.data, base+s.Start, s.End-s.Start)
	}
}

// appendItem writes the key and trailer of a block's i'th record.
func (b *Batch) appendItem(block *Block, i int, keyer Keyer) (keyLen int, err error) {
	record, count := block.Record(i), uint64(1)
	if block.Counts != nil {
		count = block.Counts[i]
	}
	if b.order.HasPairs {
		return b.appendPair(block, i, count), nil
	}
	if keyer == nil {
		b.data = appendTrailer(append(b.data, record...), count, 0)
		return len(record), nil
	}

	o, start := b.order, len(b.data)
	keyStart := start + o.partitionBytes()
	data, shape, err := keyer.AppendKey(b.data[:keyStart], record)
	if err != nil {
		return 0, err
	}
	groupEnd := keyStart + shape.Group
	if o.Partitions > 1 {
		o.putPartition(data[start:], block, i, data[keyStart:groupEnd])
	}
	l := layout{groupEnd - start, shape.Lead, len(data) - start, shape.Form}
	var escaped []byte
	switch o.Ties {
	case ByRecord:
		data = l.appendTail(data, record)
	case ByRecordReversed:
		data, escaped = l.appendReversedTail(data, record)
	case ByArrival:
		b.data = l.appendTail(l.append(appendTrailer(data, count, l.size()+l.tailSize(record))), record)
		return l.normal, nil
	}
	keyLen = len(data) - start
	b.data = l.append(appendTrailer(data, count, l.size()+len(escaped)))
	if escaped != nil {
		b.data = append(b.data, escaped...)
	}
	return keyLen, nil
}

func appendTrailer(dst []byte, count uint64, valueLen int) []byte {
	dst = binary.LittleEndian.AppendUint64(dst, hasTrailer|uint64(valueLen)<<8|count<<40)
	return append(dst, byte(count>>24), byte(count>>32), byte(count>>40))
}

// Sort sorts the items.
func (b *Batch) Sort() {
	n := len(b.entries)
	b.radix.sort(b.data[:len(b.data)+Padding], b.entries, b.entries[n:2*n])
}
