package table

// This file finds the structure of CSV, 64 bytes at a time.
//
// The simple way looks at each byte, and remembers whether it is inside quotes. Here
// each kind of byte is a bit mask instead. Every quote flips between outside and
// inside, so "inside" is the running parity of the mask of quotes (Langdale and
// Lemire, "Parsing Gigabytes of JSON per Second", 2019):
//
//	text        a,"b,""c",5"x,d
//	quotes      ..1..11.1......     the quote after 5 does not start a field, so it is data
//	inside      ..111.11.......
//	separators  .1.......1...1.     those that are not inside

import (
	"bytes"
	"math/bits"

	"linemill/engine/record"
)

// scanSize is how many bytes one call of [csvScanner.scan] reads.
const scanSize = 64 * record.MaskBatch

// A csvScanner reads CSV piece by piece, from the start of a record.
type csvScanner struct {
	separator csvFormat

	// About the byte before the next piece, each 0 or 1:
	inside  uint64 // it is inside quotes
	inField uint64 // a quote after it is data
	closing uint64 // it is a closing quote

	// The masks of the last piece:
	ends, separators [record.MaskBatch]uint64 // outside quotes
	strays           [record.MaskBatch]uint64 // bytes that follow a closing quote and do not end its field
	hasStrays        bool

	hasLoneQuotes bool // whether any piece had a quote that is data
}

// scan reads the first scanSize bytes of data, and returns how many masks they fill.
func (s *csvScanner) scan(data []byte) (masks int) {
	data = data[:min(len(data), scanSize)]
	var allQuotes [record.MaskBatch]uint64
	masks = len(record.MaskRange(&allQuotes, data, '"', '"'))
	record.MaskRange(&s.ends, data, '\n', '\n')
	s.markSeparators(data)

	inside, inField, closing := s.inside, s.inField, s.closing
	var allStrays uint64
	for i, quotes := range allQuotes[:masks] {
		boundaries := s.ends[i] | s.separators[i]
		var parity, closers uint64
		for {
			parity = runningParity(quotes) ^ -inside
			closers = quotes &^ parity
			// A quote opens after a boundary, or after a closing quote: "" is one quote.
			isData := quotes & parity &^ ((boundaries|closers)<<1 | (inField ^ 1))
			if isData == 0 {
				break
			}
			s.hasLoneQuotes = true
			quotes &^= isData & -isData // the first one changes the meaning of all after it
		}
		last := uint(min(len(data)-64*i, 64)-1) & 63
		s.ends[i] &^= parity
		s.separators[i] &^= parity
		s.strays[i] = (closers<<1 | closing) &^ (boundaries | quotes) & (^uint64(0) >> (63 - last))
		allStrays |= s.strays[i]
		inside, inField, closing = parity>>last&1, ^(boundaries|closers)>>last&1, closers>>last&1
	}
	s.inside, s.inField, s.closing, s.hasStrays = inside, inField, closing, allStrays != 0
	return masks
}

func (s *csvScanner) markSeparators(data []byte) {
	if s.separator != anyCSV {
		record.MaskRange(&s.separators, data, byte(s.separator), byte(s.separator))
		return
	}
	var one [record.MaskBatch]uint64
	clear(s.separators[:])
	for _, separator := range []byte(UsualSeparators) {
		for i, mask := range record.MaskRange(&one, data, separator, separator) {
			s.separators[i] |= mask
		}
	}
}

// runningParity sets each bit that has an odd number of set bits at or below it.
func runningParity(x uint64) uint64 {
	x ^= x << 1
	x ^= x << 2
	x ^= x << 4
	x ^= x << 8
	x ^= x << 16
	return x ^ x<<32
}

// firstStray returns where text follows a closing quote in the last piece, which
// started at data[at]; or -1. The CR of a CRLF, or the two of CR CR LF, are no such text.
func (s *csvScanner) firstStray(data []byte, at, masks int) int {
	if !s.hasStrays {
		return -1
	}
	for i, mask := range s.strays[:masks] {
		for ; mask != 0; mask &= mask - 1 {
			stray := at + 64*i + bits.TrailingZeros64(mask)
			if data[stray] != '\r' || stray+1 < len(data) && data[stray+1] != '\n' && !bytes.HasPrefix(crlf, data[stray+1:min(stray+3, len(data))]) {
				return stray
			}
		}
	}
	return -1
}

var crlf = []byte("\r\n")
