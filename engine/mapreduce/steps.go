package mapreduce

// This file makes the engine's steps of Go functions.

import (
	"cmp"

	"linemill/engine/record"
	"linemill/engine/table"
	"linemill/sortx"
	"linemill/spill"
)

func (m Mapper) transform(next record.Sink) record.Sink {
	var out sortx.Block
	next = record.WithoutIndexes(next)
	var err error
	flush := func() {
		if err == nil && len(out.Spans) > 0 {
			err = next.Put(&out)
		}
		out.Reset()
	}
	emit := func(emitted []byte) {
		if len(emitted) > record.MaxSize {
			err = cmp.Or(err, record.ErrTooLong)
		} else if out.Append(emitted); len(out.Data)+len(out.Spans) >= record.MaxPerBlock {
			flush()
		}
	}
	return record.SinkFunc(func(in *sortx.Block) error {
		for i := 0; i < len(in.Spans) && err == nil; i++ {
			if bad := m(in.Record(i), emit); bad != nil {
				return &record.Error{Index: i, Err: bad}
			}
		}
		flush()
		return err
	})
}

func (r Reducer) fold(order *sortx.Order, columns *table.Columns) spill.Fold {
	return func(in *sortx.Merger, out *spill.Output) error {
		groups, reader, newline := order.Groups(in), columns.NewReader(), record.Lines.Terminator()
		var it *sortx.Item
		var text, key []byte
		var yielded uint64 // of the item's records
		records := func(yield func([]byte) bool) {
			for ; it != nil; it, yielded = groups.Item(), 0 {
				for yielded < it.Count {
					text, yielded = order.AppendRecord(text[:0], it), yielded+1
					if !yield(text) {
						return
					}
				}
			}
		}
		emit := func(line []byte) { out.Repeat(1, line, newline) }
		for groups.Next() {
			it, yielded = groups.Item(), 0
			text = order.AppendRecord(text[:0], it)
			key = reader.AppendGroup(key[:0], text)
			if err := r(key, records, emit); err != nil {
				return err
			}
		}
		return nil
	}
}
