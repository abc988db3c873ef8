package wire

import (
	"encoding/binary"
	"slices"

	"linemill/engine/record"
	"linemill/sortx"
)

// headroom is for what an encoder adds, so that a huge record is not copied twice.
const headroom = 1 << 10

// Convert returns a transform that rewrites each record with e.
func Convert(e Encoder) record.Transform {
	return func(next record.Sink) record.Sink {
		var offset [8]byte
		rewrite := record.Rewrite(func(out, in *sortx.Block) error {
			out.Data = slices.Grow(out.Data, len(in.Data)+headroom)
			for i, span := range in.Spans {
				key, value := offset[:], in.Record(i)
				if e.from.form == allValue {
					binary.BigEndian.PutUint64(key, uint64(in.Offset)+uint64(span.Start))
				} else {
					key, value = e.from.Split(value)
				}
				start := len(out.Data)
				out.Data = e.append(out.Data, key, value)
				out.End(start)
				if e.isLine {
					out.Data = append(out.Data, '\n')
				}
			}
			out.Packed = e.isLine
			return nil
		})(next)
		return record.SinkFunc(func(b *sortx.Block) error {
			if e.keepsAll(b) {
				return next.Put(b)
			}
			return rewrite.Put(b)
		})
	}
}

// keepsAll reports whether e would leave a block as it is.
func (e *Encoder) keepsAll(b *sortx.Block) bool {
	if !e.keepsLines {
		return false
	}
	for i := range b.Spans {
		if e.from.keyEnd(b.Record(i)) < 0 {
			return false
		}
	}
	return true
}
