package record

import (
	"bytes"

	"linemill/sortx"
)

// BOM is the byte order mark of UTF-8.
const BOM = "\xef\xbb\xbf"

// A Cleaning takes off records what editors and other systems have added.
type Cleaning struct {
	// Returns are the CRs at a record's end, and InnerReturns those of the CRLFs within it.
	Returns, InnerReturns bool
	// Marks are byte order marks at the starts of records, which cat leaves when it joins files.
	Marks bool
}

// Transform keeps each record in its place in the block.
func (c Cleaning) Transform(next Sink) Sink {
	var out sortx.Block
	return SinkFunc(func(b *sortx.Block) error {
		if isDirty := c.Returns && bytes.IndexByte(b.Data, '\r') >= 0 || c.Marks && bytes.Contains(b.Data, []byte(BOM)); !isDirty {
			return next.Put(b)
		}
		// A giant record is not worth a copy, unless it has line breaks within.
		if len(b.Data) > 4*readSize && !c.InnerReturns {
			trimmed := sortx.Block{Data: b.Data, Offset: b.Offset}
			for _, span := range b.Spans {
				trimmed.Spans = append(trimmed.Spans, c.trim(b.Data, span))
			}
			return next.Put(&trimmed)
		}
		out.Reset()
		out.Packed, out.Offset = true, b.Offset
		for _, span := range b.Spans {
			span = c.trim(b.Data, span)
			start, text := len(out.Data), b.Data[span.Start:span.End]
			if c.InnerReturns {
				text = bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))
			}
			out.Data = append(out.Data, text...)
			out.End(start)
			out.Data = append(out.Data, '\n')
		}
		return next.Put(&out)
	})
}

func (c Cleaning) trim(data []byte, span sortx.Span) sortx.Span {
	for c.Returns && span.End > span.Start && data[span.End-1] == '\r' {
		span.End--
	}
	if c.Marks && bytes.HasPrefix(data[span.Start:span.End], []byte(BOM)) {
		span.Start += uint32(len(BOM))
	}
	return span
}
