package engine

// This file cuts the keys into one range for each reducer, of about equal sizes.

import (
	"context"
	"encoding/binary"
	"io"

	"linemill/engine/record"
	"linemill/sortx"
	"linemill/spill"
)

// cutByCounting finds group keys that cut the shuffle into equal shares. It counts
// them out in a merge of their own, and so depends on nothing but the records; a
// sample would depend on the splits. The number of records that a combiner leaves
// depends on the splits too, so after a combiner the groups are what is shared out.
func (p *Plan) cutByCounting(ctx context.Context, stage *stagePlan, shuffle *spill.Shuffle, memory int, ranges *keyRanges) error {
	if stage.Reducers == 1 {
		return nil
	}
	order := stage.finalSort().order
	byGroups := len(stage.Combiners) > 0 || stage.finalSort().traits.DropsCounts
	shares := evenShares{ranges: ranges, parts: stage.Reducers, left: shuffle.Records()}
	if byGroups {
		shares.left = 0
		count := func([]byte, int64) error {
			shares.left++
			return nil
		}
		if err := p.surveyGroups(ctx, order, shuffle, memory, count); err != nil {
			return err
		}
	}
	return p.surveyGroups(ctx, order, shuffle, memory, func(key []byte, records int64) error {
		if byGroups {
			records = 1
		}
		return shares.add(key, records)
	})
}

// evenShares is shown groups in order, and cuts them into parts of about one weight.
type evenShares struct {
	parts  int
	left   int64 // the weight of the present part and all after it
	taken  int64 // by the present part
	ranges *keyRanges
}

func (s *evenShares) add(key []byte, weight int64) (err error) {
	parts := int64(s.parts - len(s.ranges.cuts))
	// Cut before this group if that leaves the part closer to its target. Both sides are doubled.
	if target := 2 * s.left / parts; parts > 1 && s.taken > 0 && 2*s.taken+weight > target {
		err = s.ranges.cutAt(key)
		s.left, s.taken = s.left-s.taken, 0
	}
	s.taken += weight
	return err
}

// surveyGroups calls visit with each group's key and size, in order.
func (p *Plan) surveyGroups(ctx context.Context, order *sortx.Order, shuffle *spill.Shuffle, memory int, visit func(key []byte, records int64) error) error {
	sizes := Output{format: record.Prefixed{}, Sink: record.SinkFunc(func(b *sortx.Block) error {
		for i := range b.Spans {
			group := b.Record(i)
			if err := visit(group[8:], int64(binary.BigEndian.Uint64(group))); err != nil {
				return err
			}
		}
		return nil
	})}
	writeSizes := func(in *sortx.Merger, out *spill.Output) error {
		for groups := order.Groups(in); groups.Next(); {
			records := groups.Count()
			out.Buf = binary.BigEndian.AppendUint32(out.Buf, uint32(8+len(groups.Key)))
			out.Buf = binary.BigEndian.AppendUint64(out.Buf, records)
			out.Add(groups.Key)
			out.End()
		}
		return nil
	}
	return sizes.Take(nil, func(w io.Writer) error {
		_, err := shuffle.Merge(ctx, sortx.Range{}, writeSizes, w, p.budget.Workers, memory)
		return err
	})
}
