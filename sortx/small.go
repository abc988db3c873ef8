package sortx

import "math/bits"

// Up to so many entries, comparing all pairs is quicker than counting and dealing: with
// vector instructions, and without. smallBucket is the one that holds on this processor.
const mostSmall, mostSmallPortably = 64, 16

// A smallSorter sorts a few entries by their heads. It moves each straight to its place, which
// follows from the number of lesser heads. That is quadratic, but unlike insertion it has no
// branch that depends on the keys.
type smallSorter struct {
	lesser [mostSmall]uint64
	copied [mostSmall]entry
}

// sort may be given the same entries twice.
func (s *smallSorter) sort(dst, src []entry) {
	var equals [mostSmall]uint8 // that are placed already, by the place of their first
	copied := s.copied[:copy(s.copied[:], src)]
	countLesser(&s.lesser, &s.copied, len(copied))
	for i, e := range copied {
		first := s.lesser[i] % mostSmall
		dst[first+uint64(equals[first])] = e
		equals[first]++
	}
}

// countLesserPortably is countLesser in plain Go.
func countLesserPortably(lesser *[mostSmall]uint64, entries *[mostSmall]entry, n int) {
	for i, e := range entries[:n] {
		var count uint64
		for _, other := range entries[:n] {
			_, isLess := bits.Sub64(other.head, e.head, 0)
			count += isLess
		}
		lesser[i] = count
	}
}
