package wire

import (
	"bytes"
	"encoding/binary"
	"hash/maphash"
	"slices"

	"linemill/sortx"
	"linemill/spill"
)

// A recordWriter writes a sorted record so many times. The record comes in two
// pieces: the lead, which only its sort key holds, and the rest. It returns scratch
// for the next call.
type recordWriter func(out *spill.Output, scratch, lead, rest []byte, times uint64) []byte

// Fold returns a fold that writes sorted records with e, and counts their keys.
func Fold(e Encoder) func(*sortx.Order) spill.Fold {
	if e.keepsLines && len(e.from.separator) == 1 {
		return foldWith(e.copyLine())
	}
	return foldWith(func(out *spill.Output, scratch, lead, rest []byte, times uint64) []byte {
		// scratch holds the record in one piece, if it has two, and then its encoding.
		whole := rest
		scratch = scratch[:0]
		if len(lead) > 0 {
			scratch = append(append(slices.Grow(scratch, 2*(len(lead)+len(rest))+headroom), lead...), rest...)
			whole = scratch
		}
		start := len(scratch)
		key, value := e.from.Split(whole)
		scratch = e.append(slices.Grow(scratch, len(whole)+headroom), key, value)
		if e.isLine {
			scratch = append(scratch, '\n')
		}
		out.Repeat(times, scratch[start:])
		return scratch
	})
}

// copyLine handles the usual case: a line is copied as it is, and gets a separator if it has none.
func (e *Encoder) copyLine() recordWriter {
	ending := []byte{e.from.separator[0], '\n'}
	separator, keyFields := ending[:1], e.from.keyFields
	return func(out *spill.Output, _, lead, rest []byte, times uint64) []byte {
		end := ending
		if keyFields == 1 && bytes.HasPrefix(rest, separator) || bytes.Count(lead, separator)+bytes.Count(rest, separator) >= keyFields {
			end = ending[1:]
		}
		if times > 1 || len(lead)+len(rest)+len(end) > spill.SmallRecord {
			out.Repeat(times, lead, rest, end)
		} else {
			out.Buf = append(append(append(out.Buf, lead...), rest...), end...)
			out.End()
		}
		return nil
	}
}

// FoldPrefixed returns a fold that writes sorted records unchanged, in the
// format [record.Prefixed], and counts their keys.
func FoldPrefixed() func(*sortx.Order) spill.Fold {
	return foldWith(func(out *spill.Output, size, lead, rest []byte, times uint64) []byte {
		size = binary.BigEndian.AppendUint32(size[:0], uint32(len(lead)+len(rest)))
		out.Repeat(times, size, lead, rest)
		return size
	})
}

// hugeKey is the length past which a key is remembered by its hash: a copy would
// break the bound on memory, and only a counter depends on it.
const hugeKey = 1 << 20

// foldWith hands each record to write, and counts the keys.
func foldWith(write recordWriter) func(*sortx.Order) spill.Fold {
	seed := maphash.MakeSeed()
	return func(order *sortx.Order) spill.Fold {
		return func(in *sortx.Merger, out *spill.Output) error {
			var scratch, last, digest []byte
			for it := in.Next(); it != nil; it = in.Next() {
				group := order.Group(it)
				if len(group) > hugeKey {
					digest = binary.BigEndian.AppendUint64(digest[:0], maphash.Bytes(seed, group))
					group = digest
				}
				if !bytes.Equal(group, last) {
					last = append(last[:0], group...)
					out.CountGroups(1)
				}
				lead, rest := order.Record(it)
				scratch = write(out, scratch, lead, rest, it.Count)
			}
			return nil
		}
	}
}
