//go:build !amd64

package sortx

const smallBucket = mostSmallPortably

func countLesser(lesser *[mostSmall]uint64, entries *[mostSmall]entry, n int) {
	countLesserPortably(lesser, entries, n)
}
