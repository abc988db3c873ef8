//go:build !amd64

package table

func delimiterMask(window *[windowSize]byte, set delimiters) uint32 {
	return delimiterMaskPortably(window, set)
}
