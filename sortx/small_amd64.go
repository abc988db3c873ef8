package sortx

import "golang.org/x/sys/cpu"

var smallBucket = func() int {
	if cpu.X86.HasAVX2 {
		return mostSmall
	}
	return mostSmallPortably
}()

// countLesser finds, for each of the first n entries, how many of them have a lesser head.
func countLesser(lesser *[mostSmall]uint64, entries *[mostSmall]entry, n int) {
	if cpu.X86.HasAVX2 {
		countLesserAVX2(lesser, entries, n)
	} else {
		countLesserPortably(lesser, entries, n)
	}
}

// countLesserAVX2 compares sixteen pairs at a step. Most buckets are then small after one
// deal, which takes a third off the sort. It is tested against countLesserPortably.
//
//go:noescape
func countLesserAVX2(lesser *[mostSmall]uint64, entries *[mostSmall]entry, n int)
