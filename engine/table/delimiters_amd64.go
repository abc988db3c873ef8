package table

// delimiterMask sets bit i if window[i] is in the set. It uses SSE2, which every
// amd64 has, and is tested against delimiterMaskPortably.
//
//go:noescape
func delimiterMask(window *[windowSize]byte, set delimiters) uint32
