package sortx

// This file sorts a batch, by most-significant-digit radix sort.
//
// A comparison sort looks at each key some twenty times, and each look is a
// cache miss and a branch that cannot be predicted. A radix sort instead deals
// the keys into buckets by their first bits, then each bucket by the next bits,
// and branches on nothing that it deals.
//
// What it moves is not the keys but 16-byte entries, each caching its key's
// next seven bytes. A bucket is finished by repeating three steps:
//
//  1. Find the highest bit in which its entries differ. Bits that all share
//     cost nothing, so neither do common prefixes.
//  2. If there is one, deal by the bits from there down; or, if the bucket is
//     small, sort it by comparing all pairs.
//  3. If there is none, load the next seven bytes. This is the only step that
//     reads the keys themselves, and its cache misses overlap.
//
// Every step keeps equal keys in their order, so the sort is stable. And whenever
// two keys part, it is known at which byte, which is all that a run needs to leave
// out their common prefix.

import (
	"math"
	"math/bits"
)

type entry struct {
	// head is seven key bytes, padded with zeros, and then how many were left
	// (8 for "more than seven"). So a key sorts before its own extensions.
	//
	// Once the entry is in its place, head is instead where its key first differs
	// from the one before, both padded with zeros; or sameKey.
	head         uint64
	offset, size uint32
}

const (
	entrySize = 16
	headBytes = 7
	keyGoesOn = headBytes + 1
	sameKey   = math.MaxUint32

	// More buckets than this would not keep their ends in the first-level cache.
	maxDigitBits = 11
)

func (e entry) key(data []byte) []byte { return data[e.offset : e.offset+e.size] }

// A bucket is a stretch of entries that agree in all that was looked at so far.
type bucket struct {
	from, to uint32
	depth    uint32 // where in the keys the heads were loaded
	shared   uint32 // where its least key will differ from the one before
	inSpare  bool   // dealing moves entries to and fro between two arrays
}

type radixSorter struct {
	data           []byte
	entries, spare []entry
	todo           []bucket // not recursion: a long key would make it deep
	small          smallSorter
	counts         [1 << maxDigitBits]uint32
	ends           [2 << maxDigitBits]uint32
}

// sort orders entries by their keys in data, which ends in Padding.
func (s *radixSorter) sort(data []byte, entries, spare []entry) {
	s.data, s.entries, s.spare = data, entries, spare
	if s.isSorted() {
		return
	}
	s.todo = append(s.todo[:0], bucket{to: uint32(len(entries))})
	for len(s.todo) > 0 {
		b := s.todo[len(s.todo)-1]
		s.todo = s.todo[:len(s.todo)-1]
		s.refine(b)
	}
}

// isSorted costs a few comparisons on shuffled input, and saves all else on sorted.
func (s *radixSorter) isSorted() bool {
	for i := 1; i < len(s.entries); i++ {
		last, key := s.entries[i-1].key(s.data), s.entries[i].key(s.data)
		shared := commonPrefix(last, key)
		if !follows(key, last, shared) {
			s.loadHeads(s.entries[:i], 0)
			return false
		}
		s.entries[i].head = uint64(shared)
		if shared == len(key) {
			s.entries[i].head = sameKey
		}
	}
	return true
}

func (s *radixSorter) refine(b bucket) {
	home := s.entries[b.from:b.to]
	src, dst := home, s.spare[b.from:b.to]
	if b.inSpare {
		src, dst = dst, src
	}
	if len(src) <= smallBucket {
		s.finishSmall(b.from, src, b.depth, b.shared)
		return
	}
	differing := differingBits(src)
	for differing == 0 {
		if byte(src[0].head) != keyGoesOn {
			for i, e := range src {
				home[i] = entry{sameKey, e.offset, e.size}
			}
			home[0].head = uint64(b.shared)
			return
		}
		b.depth, differing = s.deepen(src, b.depth)
	}

	width := min(bits.Len(uint(len(src)))-1, maxDigitBits)
	shift := uint(max(bits.Len64(differing)-width, 0))
	var start uint32
	var lastHead uint64
	for _, end := range s.deal(dst, src, shift, width) {
		part := dst[start:end]
		if start > 0 {
			b.shared = b.depth + firstDifference(lastHead, part[0].head)
		}
		switch lastHead = part[0].head; {
		case len(part) == 1:
			home[start] = entry{uint64(b.shared), part[0].offset, part[0].size}
		case len(part) <= smallBucket:
			s.finishSmall(b.from+start, part, b.depth, b.shared)
		default:
			s.todo = append(s.todo, bucket{b.from + start, b.from + end, b.depth, b.shared, !b.inSpare})
		}
		start = end
	}
}

func firstDifference(a, b uint64) uint32 { return uint32(bits.LeadingZeros64(a^b)) / 8 }

func differingBits(entries []entry) (differing uint64) {
	first := entries[0].head
	for i := range entries {
		differing |= entries[i].head ^ first
	}
	return differing
}

// deal moves src to dst in the order of one digit, and returns where the entries
// end of each digit that has any.
func (s *radixSorter) deal(dst, src []entry, shift uint, width int) (ends []uint32) {
	const digits = 1 << maxDigitBits // masking with this spares bounds checks
	mask := (uint64(1)<<width - 1) & (digits - 1)
	shift &= 63
	counts := &s.counts
	clear(counts[:mask+1])
	for i := range src {
		counts[src[i].head>>shift&mask]++
	}
	var sum, used uint32
	for digit, n := range counts[:mask+1] {
		counts[digit&(digits-1)], sum = sum, sum+n
		s.ends[used&(2*digits-1)] = sum
		used += -n >> 31 // 1 unless n is 0, with no branch
	}
	for _, e := range src {
		next := &counts[e.head>>shift&mask]
		dst[*next] = e
		*next++
	}
	return s.ends[:used]
}

// finishSmall sorts a small bucket into its home, which starts at from. Entries
// whose heads tie go back on the list, with their next bytes loaded.
func (s *radixSorter) finishSmall(from uint32, src []entry, depth, shared uint32) {
	home := s.entries[from:][:len(src)]
	s.small.sort(home, src)
	for i := 0; i < len(home); {
		head, end := home[i].head, i+1
		for end < len(home) && home[end].head == head {
			end++
		}
		if end == i+2 && byte(head) == keyGoesOn {
			s.finishPair((*[2]entry)(home[i:]), depth+headBytes, shared)
		} else if end > i+1 && byte(head) == keyGoesOn {
			deeper, _ := s.deepen(home[i:end], depth)
			s.todo = append(s.todo, bucket{from + uint32(i), from + uint32(end), deeper, shared, false})
		} else {
			for home[i].head = uint64(shared); i+1 < end; i++ {
				home[i+1].head = sameKey
			}
		}
		if i = end; i < len(home) {
			shared = depth + firstDifference(head, home[i].head)
		}
	}
}

// finishPair orders two keys that agree up to depth, however long they go on.
func (s *radixSorter) finishPair(pair *[2]entry, depth, shared uint32) {
	a, b := pair[0].key(s.data)[depth:], pair[1].key(s.data)[depth:]
	n := commonPrefix(a, b)
	if !follows(b, a, n) {
		pair[0], pair[1] = pair[1], pair[0]
	}
	pair[0].head, pair[1].head = uint64(shared), uint64(depth)+uint64(n)
	if n == len(a) && n == len(b) {
		pair[1].head = sameKey
	}
}

// deepen loads new heads for entries whose heads all tie, and returns their depth
// and where they differ. Should they tie too, it skips all that the keys share.
func (s *radixSorter) deepen(entries []entry, depth uint32) (_ uint32, differing uint64) {
	depth += headBytes
	if differing = s.loadHeads(entries, depth); differing != 0 || byte(entries[0].head) != keyGoesOn {
		return depth, differing
	}
	depth += headBytes
	common := entries[0].key(s.data)[depth:]
	for i := 1; i < len(entries) && len(common) > 0; i++ {
		common = common[:commonPrefix(common, entries[i].key(s.data)[depth:])]
	}
	depth += uint32(len(common))
	return depth, s.loadHeads(entries, depth)
}

func headOf(data []byte, offset, size uint32) uint64 {
	at, left := int(offset), min(int(size), keyGoesOn)
	return leading(data[at:at+8:at+8], min(left, headBytes)) | uint64(left)
}

// newEntry loads the first head at once, while the key is still in the cache.
func newEntry(data []byte, offset, size uint32) entry {
	return entry{headOf(data, offset, size), offset, size}
}

func (s *radixSorter) loadHeads(entries []entry, depth uint32) (differing uint64) {
	data := s.data
	for i := range entries {
		e := &entries[i]
		e.head = headOf(data, e.offset+depth, e.size-depth)
		differing |= e.head ^ entries[0].head
	}
	return differing
}
