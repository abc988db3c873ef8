package sortcmd

import (
	"bytes"
	"encoding/binary"
	"strconv"

	"linemill/engine/table"
	"linemill/sortx"
	"linemill/spill"
)

// distinct returns the fold for -u and --count.
func (o *options) distinct(set *table.Columns) func(*sortx.Order) spill.Fold {
	return func(order *sortx.Order) spill.Fold {
		return func(in *sortx.Merger, out *spill.Output) error {
			w := &lineWriter{out: out, counted: o.count, prefixed: o.count && o.top >= 0, terminator: o.format.Terminator()[0]}
			switch {
			case !o.unique:
				w.countLines(order, in)
			case o.merge:
				return w.dropMergedRepeats(order, in, newWholeKeyer(set, o.ties(set)))
			default:
				for groups := order.Groups(in); groups.Next(); {
					lead, rest := order.Record(groups.Item())
					w.write(1, lead, rest)
				}
			}
			return nil
		}
	}
}

type lineWriter struct {
	out        *spill.Output
	counted    bool
	prefixed   bool // in the format record.Prefixed, since a count in front would hide a CSV record's opening quote
	terminator byte
}

// write writes a line, after its count as uniq -c has it: in seven columns.
func (w *lineWriter) write(count uint64, lead, rest []byte) {
	out, start := w.out, len(w.out.Buf)
	if w.prefixed {
		out.Buf = append(out.Buf, 0, 0, 0, 0)
	}
	if w.counted {
		var room [20]byte
		digits := strconv.AppendUint(room[:0], count, 10)
		out.Buf = append(append(append(out.Buf, "       "[min(len(digits), 7):]...), digits...), ' ')
	}
	if w.prefixed {
		binary.BigEndian.PutUint32(out.Buf[start:], uint32(len(out.Buf)-start-4+len(lead)+len(rest)))
	}
	out.Add(lead)
	out.Add(rest)
	if !w.prefixed {
		out.Buf = append(out.Buf, w.terminator)
	}
	out.End()
}

// countLines counts neighbours that are the same line. Those have the same keys,
// so they never lie in two ranges.
func (w *lineWriter) countLines(order *sortx.Order, in *sortx.Merger) {
	var line []byte
	var count uint64
	for it := in.Next(); it != nil; it = in.Next() {
		lead, rest := order.Record(it)
		if count > 0 && bytes.HasPrefix(line, lead) && bytes.Equal(line[len(lead):], rest) {
			count += it.Count
			continue
		}
		if count > 0 {
			w.write(count, nil, line)
		}
		line, count = append(append(line[:0], lead...), rest...), it.Count
	}
	if count > 0 {
		w.write(count, nil, line)
	}
}

// dropMergedRepeats is -u under -m, where a line that was out of order is merged
// by a key not its own.
func (w *lineWriter) dropMergedRepeats(order *sortx.Order, in *sortx.Merger, whole sortx.Keyer) (err error) {
	var line, key, last []byte
	for it, isFirst := in.Next(), true; it != nil; it, isFirst = in.Next(), false {
		line = order.AppendRecord(line[:0], it)
		if key, _, err = whole.AppendKey(key[:0], line); err != nil {
			return err
		}
		if isFirst || !bytes.Equal(key, last) {
			w.write(1, nil, line)
			key, last = last, key
		}
	}
	return nil
}
