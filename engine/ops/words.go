package ops

import (
	"slices"

	"linemill/engine/record"
	"linemill/sortx"
)

// wordsPerBlock keeps the blocks of even a giant line small.
const wordsPerBlock = 16 << 10

// Words is the transform that makes a record of each word between ASCII white space.
// It copies nothing: its records are stretches of its input.
func Words(next record.Sink) record.Sink {
	w := &wordFinder{next: record.WithoutIndexes(next)}
	return record.SinkFunc(func(in *sortx.Block) error {
		if in.Packed { // the newlines between records are white space too
			return w.find(in.Data)
		}
		for i := range in.Spans {
			if err := w.find(in.Record(i)); err != nil {
				return err
			}
		}
		return nil
	})
}

type wordFinder struct {
	next  record.Sink
	edges []uint32 // where words start and end, in turn
	block sortx.Block
}

func (w *wordFinder) find(text []byte) error {
	var controls, spaces [record.MaskBatch]uint64
	var inWord uint64 // 1 if the byte before was in a word
	edges := w.edges[:0]
	for at := 0; at < len(text); at += 64 * record.MaskBatch {
		record.MaskRange(&spaces, text[at:], ' ', ' ')
		changes := record.MaskRange(&controls, text[at:], '\t', '\r')
		for i, control := range changes {
			letters := ^(control | spaces[i%record.MaskBatch])
			changes[i], inWord = letters^(letters<<1|inWord), letters>>63
		}
		edges = record.AppendPositions(edges, changes, uint32(at))
		if n := len(edges); n >= 2*wordsPerBlock && at+64*record.MaskBatch < len(text) {
			if err := w.put(text, edges[:n&^1]); err != nil {
				return err
			}
			edges = append(edges[:0], edges[n&^1:]...)
		}
	}
	// Past the text, the masks show one more word: the last one's tail, or none.
	last := len(edges) - 1
	if last >= 0 && edges[last] == uint32(len(text)) && last%2 == 0 {
		edges = edges[:last]
	} else if last%2 == 0 {
		edges = append(edges, uint32(len(text)))
	}
	w.edges = edges
	return w.put(text, edges)
}

func (w *wordFinder) put(text []byte, edges []uint32) error {
	if len(edges) == 0 {
		return nil
	}
	first := edges[0]
	spans := slices.Grow(w.block.Spans[:0], len(edges)/2)[:len(edges)/2]
	for i := range spans {
		spans[i] = sortx.Span{Start: edges[2*i] - first, End: edges[2*i+1] - first}
	}
	w.block = sortx.Block{Data: text[first:edges[len(edges)-1]], Spans: spans}
	return w.next.Put(&w.block)
}
