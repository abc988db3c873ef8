package record

import (
	"slices"

	"linemill/sortx"
)

// Terminated is the format of records that end in one byte: a newline or a NUL.
// The last record may lack it.
type Terminated byte

// Lines are records that end in a newline.
const Lines Terminated = '\n'

// Terminator implements [Format].
func (t Terminated) Terminator() []byte { return []byte{byte(t)} }

// Cut implements [Format]. One search for each line would spend its time getting
// started, so it finds all terminators in 64 bytes at once, as a bit mask.
func (t Terminated) Cut(spans []sortx.Span, data []byte, final bool) (_ []sortx.Span, used int, packed bool, err error) {
	var masks [MaskBatch]uint64
	var room [64*MaskBatch + 8]uint32
	var start uint32
	at := 0
	for ; at < len(data) && len(spans) <= MaxPerBlock-64*MaskBatch; at += 64 * MaskBatch {
		ends := room[:positions(room[:], MaskRange(&masks, data[at:], byte(t), byte(t)), uint32(at))]
		n := len(spans)
		spans = slices.Grow(spans, len(ends))[:n+len(ends)]
		for i, end := range ends {
			spans[n+i], start = sortx.Span{Start: start, End: end}, end+1
		}
	}
	if final && at >= len(data) && int(start) < len(data) && len(spans) == 0 {
		return append(spans, sortx.Span{End: uint32(len(data))}), len(data), false, nil
	}
	return spans, int(start), true, nil
}
