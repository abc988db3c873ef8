package engine

import (
	"context"

	"linemill/sortx"
	"linemill/spill"
)

// keyRanges are the keys of each reduce task. The cuts between them lie in a spool,
// since there may be 65,535, each as long as a record.
type keyRanges struct {
	count int
	spool spill.Spool
	cuts  []spill.Extent // fewer than count-1, if there are fewer keys than reducers
}

// cutAt starts the next range at a key.
func (r *keyRanges) cutAt(key []byte) error {
	cut, err := r.spool.Append(key)
	r.cuts = append(r.cuts, cut)
	return err
}

// of returns a task's range.
func (r *keyRanges) of(task int) (keys sortx.Range, err error) {
	if task > len(r.cuts) {
		return sortx.Range{To: []byte{}}, nil
	}
	if task > 0 {
		keys.From, err = r.spool.ReadExtent(r.cuts[task-1])
	}
	if task < len(r.cuts) && err == nil {
		keys.To, err = r.spool.ReadExtent(r.cuts[task])
	}
	return keys, err
}

// cutPartitions finds the range of keys that goes to each reduce task.
func (p *Plan) cutPartitions(ctx context.Context, stage *stagePlan, shuffle *spill.Shuffle, sample *keySample, memory int, ranges *keyRanges) (err error) {
	ranges.count = stage.Reducers
	switch stage.partitioning {
	case BySampledRanges:
		err = sample.cut(p.sharedRanges(shuffle.Records(), sample.Bytes), ranges)
		ranges.count = len(ranges.cuts) + 1
	case ByCountedRanges:
		err = p.cutByCounting(ctx, stage, shuffle, memory, ranges)
	default: // a key starts with its partition
		for i := 1; i < ranges.count && err == nil; i++ {
			err = ranges.cutAt(stage.finalSort().order.PartitionStart(i))
		}
	}
	return err
}
