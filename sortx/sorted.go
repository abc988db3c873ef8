package sortx

import (
	"encoding/binary"
	"math"
)

// Items returns the items of a sorted batch, valid until it is changed. Unless
// ties go by arrival, equal keys mean equal records, and these come as one item
// with their count.
func (b *Batch) Items() Items {
	sorted := &sortedBatch{data: b.data[:len(b.data)+Padding], entries: b.entries, foldedValue: math.MaxInt}
	if b.order.Ties == ByArrival {
		sorted.foldedValue = -1
	} else if b.order.HasPairs {
		sorted.foldedValue = 1 // the pair has no value of its own
	}
	return sorted
}

type sortedBatch struct {
	data        []byte
	entries     []entry
	foldedValue int // the longest value with which equal keys become one item
	next        int
	fetched     int // entries before this one have been prefetched
	item        Item
}

func (s *sortedBatch) Next() *Item {
	i, entries, it := s.next, s.entries, &s.item
	if i >= len(entries) {
		return nil
	}
	e := entries[i]
	it.Shared = wholeColumns(int(min(e.head, uint64(len(it.Key)))))
	it.Key = e.key(s.data)
	keyEnd := int(e.offset + e.size)
	count, value := trailerOf(s.data[keyEnd:])
	it.Count, it.Value = count, s.data[keyEnd+trailerSize:][:value]
	for i++; i < len(entries) && entries[i].head == sameKey && value <= s.foldedValue; i++ {
		count, _ := trailerOf(s.data[entries[i].offset+entries[i].size:])
		it.Count += count
	}
	s.next = i
	return it
}

// trailerOf returns an item's count and the length of its value, from what follows its key.
func trailerOf(afterKey []byte) (count uint64, value int) {
	trailer := (*[16]byte)(afterKey)
	if trailer[0] != hasTrailer {
		return 1, 0
	}
	return binary.LittleEndian.Uint64(trailer[5:]) & (1<<48 - 1), int(binary.LittleEndian.Uint32(trailer[1:]))
}

// prefetch starts loading the keys of some entries. Sorted order is random order in
// memory, and this lets the cache misses overlap. Three lines cover what copyShort
// reads of a usual item, which is more than the item.
func (s *sortedBatch) prefetch(ahead *[prefetchBatch]entry) {
	var offsets [3 * prefetchBatch]uint32
	for i := range ahead {
		start := ahead[i].offset
		offsets[3*i], offsets[3*i+1], offsets[3*i+2] = start, start+cacheLine, start+2*cacheLine
	}
	prefetch(s.data, offsets[:])
}

// appendShort is Next and AppendItem in one loop, for as long as the items are
// short. Most are, and the calls between the two cost a tenth of a whole sort.
func (s *sortedBatch) appendShort(dst []byte, size int, weight int64, totals *Totals) []byte {
	entries, i, at, lastSize := s.entries, s.next, len(dst), len(s.item.Key)
	size = min(size, cap(dst)-Padding)
	for i < len(entries) && at < size && totals.Weight < weight {
		if i+2*prefetchBatch > s.fetched {
			if s.fetched = max(s.fetched, i) + prefetchBatch; s.fetched <= len(entries) {
				s.prefetch((*[prefetchBatch]entry)(entries[s.fetched-prefetchBatch:]))
			}
		}
		e := &entries[i]
		columns := int(min(e.head, uint64(lastSize)) / column)
		suffix := int(e.size) - columns*column
		if (columns+1)|suffix > 0xff {
			break
		}
		from := roomAt(s.data, int(e.offset)+columns*column)
		count, value := trailerOf(from.at(suffix)[:])
		next := i + 1
		for ; next < len(entries) && entries[next].head == sameKey && value <= s.foldedValue && count <= 0xff; next++ {
			more, _ := trailerOf(s.data[entries[next].offset+entries[next].size:])
			count += more
		}
		if count > 0xff || value > 0xff {
			break
		}
		it := (*shortItem)(dst[at : at+Padding])
		binary.LittleEndian.PutUint32(it[:], packHeader(columns, suffix, value, count))
		to := (*shortRoom)(it[shortHeader:])
		copyShort(to.at(0), from.at(0), suffix)
		if value > 0 {
			copyShort(to.at(suffix), roomAt(s.data, int(e.offset+e.size)+trailerSize).at(0), value)
		}
		i, at, lastSize = next, at+shortHeader+suffix+value, int(e.size)
		totals.add(lastSize, value, count)
	}
	if i > s.next {
		s.next, s.item.Key = i, entries[i-1].key(s.data)
	}
	return dst[:at]
}
