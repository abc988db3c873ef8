package check

// This file finds a reducer that forgets its last key.
//
// Such a reducer writes a key's result when the next key comes, and nothing at the end
// of its input. No variation shows that, since a lone reducer's last key is always the
// same. Nor does a key that is missing from the output: a filter drops keys rightly.
// So the reducer is given a few of its own keys, in several orders. With A for the
// first, B for the second and Z for the last:
//
//	input    forgetful   filter     total     difference from the next key
//	Z        nothing     Z          Z         nothing
//	A        nothing     nothing    A         nothing
//	Z A      Z           Z          Z+A       A-Z
//	Z B B    Z           Z          Z+2B      2B-Z
//	A Z      nothing     Z          Z+A       Z-A
//
// Only the forgetful reducer writes more for Z when a key follows, whichever that is.

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"linemill/engine"
	"linemill/engine/ops"
	"linemill/engine/record"
	"linemill/internal/observe/show"
	"linemill/sortx"
	"linemill/spill"
)

// maxProbed is how many bytes of a key's records the reducer is given.
const maxProbed = 1 << 20

// A group is the first records of one key.
type group struct {
	key     []byte
	records sortx.Block
}

// checkLastKey returns an [*Error] if the reducer forgets its last key.
func (c *checker) checkLastKey(ctx context.Context) error {
	if c.stage.ReduceCommand() == nil {
		return nil
	}
	groups, err := c.outerGroups(ctx)
	if err == nil && len(groups) < 2 {
		c.say("the reducer's last key: not tested, since that takes two keys")
		return nil
	}
	var lost *difference
	if err == nil {
		lost, err = c.lostRecord(ctx, groups[0], groups[len(groups)-2], groups[len(groups)-1])
	}
	switch {
	case isJobsFault(err) && ctx.Err() == nil:
		c.say("the reducer's last key: not tested, since the job fails on a few keys out of order")
	case err != nil:
		return err
	case lost != nil:
		c.say("the reducer's last key: FORGOTTEN")
		return failure(
			fmt.Errorf("the reducer forgets its last key; only if another key follows does it write\n    %s", show.Record([]byte(lost.record))),
			"a reducer that writes a key's result when the key changes must also write it at the end of its input: after the loop, or in awk's END",
		)
	default:
		c.say("the reducer's last key: no sign that it is forgotten")
	}
	return nil
}

// lostRecord returns a record that the reducer writes for the last key only if another key
// follows; or nil. first and second may be the same group.
func (c *checker) lostRecord(ctx context.Context, first, second, last *group) (*difference, error) {
	const alone, otherAlone, followed, otherwiseFollowed, swapped = 0, 1, 2, 3, 4
	var outputs []*multiset
	for i, groups := range [][]*group{{last}, {first}, {last, first}, {last, second, second}, {first, last}} {
		out, err := c.reduceOnly(ctx, groups)
		if err != nil {
			return nil, err
		}
		defer out.close()
		outputs = append(outputs, out)
		if i == otherAlone && !out.equals(outputs[alone]) { // as for most reducers
			return nil, nil
		}
	}
	if with := outputs[followed]; with.records <= outputs[alone].records || !with.equals(outputs[otherwiseFollowed]) || with.equals(outputs[swapped]) {
		return nil, nil
	}
	return compare(ctx, outputs[alone], outputs[followed])
}

// loneReducerJob returns the job with all keys in one partition.
func (c *checker) loneReducerJob() engine.Job {
	job := c.quietJob()
	stage := job.First()
	stage.Reducers, stage.Partitioner, stage.ByRanges, stage.SharesReducer = 1, nil, false, false
	return job
}

// outerGroups runs the mappers, and returns the first, the second and the last group.
func (c *checker) outerGroups(ctx context.Context) (groups []*group, err error) {
	var mu sync.Mutex
	job := c.loneReducerJob()
	job.First().Reducer = ops.Fold{New: func(order *sortx.Order) spill.Fold {
		return func(in *sortx.Merger, _ *spill.Output) error { // is called for each range of keys
			found := readOuterGroups(order, in)
			mu.Lock()
			defer mu.Unlock()
			groups = append(groups, found...)
			slices.SortFunc(groups, func(a, b *group) int { return bytes.Compare(a.key, b.key) })
			if len(groups) > 3 {
				groups = slices.Delete(groups, 2, len(groups)-1)
			}
			return nil
		}
	}}
	_, out, err := capture(ctx, job, c.again)
	if err != nil {
		return nil, err
	}
	out.close()
	return groups, nil
}

func readOuterGroups(order *sortx.Order, in *sortx.Merger) (found []*group) {
	for groups := order.Groups(in); groups.Next(); {
		if len(found) < 3 {
			found = append(found, new(group))
		}
		g := found[len(found)-1]
		g.key = append(g.key[:0], groups.Key...)
		g.records.Reset()
		for it, records := groups.Item(), &g.records; it != nil; it = groups.Item() {
			for n := it.Count; n > 0 && len(records.Data) < maxProbed && len(records.Spans) < record.MaxPerBlock; n-- {
				start := len(records.Data)
				records.Data = order.AppendRecord(records.Data, it)
				records.End(start)
			}
		}
	}
	return found
}

// reduceOnly returns what the reducer writes for some groups, in the given order. They
// take the place of the mappers' output in a job, so the reducer runs as it always does.
func (c *checker) reduceOnly(ctx context.Context, groups []*group) (*multiset, error) {
	var isSent atomic.Bool
	replace := func(next record.Sink) record.Sink {
		return record.SinkFunc(func(*sortx.Block) (err error) {
			if !isSent.Swap(true) {
				for i := 0; i < len(groups) && err == nil; i++ {
					err = next.Put(&groups[i].records)
				}
			}
			return err
		})
	}
	job := c.loneReducerJob()
	stage := job.First()
	for i, in := range stage.Inputs {
		stage.Inputs[i] = engine.Input{Source: in.Source, Mapper: ops.Map(replace)}
	}
	stage.Combiners, stage.Columns = nil, nil
	stage.Order = sortx.Order{NewKeyer: func() sortx.Keyer { return sameKey{} }, Ties: sortx.ByArrival}
	_, out, err := capture(ctx, job, c.again)
	return out, err
}

// sameKey leaves records in their order of arrival.
type sameKey struct{}

func (sameKey) AppendKey(dst, _ []byte) ([]byte, sortx.KeyShape, error) {
	return append(dst, 0), sortx.KeyShape{Group: 1}, nil
}
