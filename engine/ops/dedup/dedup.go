// Package dedup is the reducer that drops repeats and keeps the input's order.
//
// The simple way is a set of the keys seen so far, as in awk's !seen[$0]++. That needs
// memory for every key, and uses one core. Instead, two stages do the work:
//
//	input     numbered   sorted by key   one a key   sorted by position
//	pear      pear 1     fig  2          fig  2      pear
//	fig       fig  2     fig  4          pear 1      fig
//	pear      pear 3     pear 1
//	fig       fig  4     pear 3
//
// The input is read once, so it may be a pipe, and both sorts spill. Where many records
// repeat, a tally drops most of them before the first sort (aggregator.go).
package dedup

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"fmt"

	"linemill/engine"
	"linemill/engine/ops"
	"linemill/engine/record"
	"linemill/engine/table"
	"linemill/sortx"
	"linemill/spill"
)

// A Reducer keeps one record for each key, and hands it to the stage [ops.InInputOrder].
//
// It reads candidates: records that are the best of their key, as far as one worker knows.
// Each is a pair, whose value is what the key does not give back. That is the whole record;
// or if the record is its own key, just its carriage return.
//
//	normalised key | rank (8) | value
//
// A long key would double its record's size, so a hash stands in for it. The reducer then
// finds the keys of candidates with equal hashes again, and compares those.
type Reducer struct {
	// Keys is nil to compare whole records by their bytes.
	Keys *table.Columns
	// KeepsLast keeps each key's last record, in that record's place, and not its first.
	KeepsLast bool
	// IgnoresCR leaves a record's final carriage return out of the comparison.
	IgnoresCR bool
}

// Traits implements [engine.Reducer].
func (r Reducer) Traits() engine.ReducerTraits {
	return engine.ReducerTraits{NewAggregator: r.newAggregator, Order: &sortx.Order{HasPairs: true}, DropsCounts: true}
}

// Reduce implements [engine.Reducer].
func (r Reducer) Reduce(ctx context.Context, a *engine.ReduceAttempt) error {
	return a.Forward(ctx, func(candidates *sortx.Merger, next record.Sink) (groups int, err error) {
		kept, hashed := ops.Positioned{Next: next}, hashedGroup{Reducer: &r}
		for group := a.Order.Groups(candidates); group.Next() && err == nil; groups++ {
			first := group.Item()
			if key, _, _ := a.Order.Pair(first); r.Keys != nil && key[0] == hashedKey {
				err = hashed.keepDistinct(a.Order, first, group, &kept)
			} else {
				err = kept.Add(r.read(a.Order.Pair(first)))
			}
		}
		return groups, cmp.Or(err, kept.Flush())
	})
}

// rank turns a position into a number that is least for the record to keep, and back.
// No rank has all bits set.
func (r *Reducer) rank(position uint64) uint64 {
	if r.KeepsLast {
		return ^position
	}
	return position
}

// compared returns the part of a record in which its key is sought.
func (r *Reducer) compared(text []byte) []byte {
	if r.IgnoresCR {
		return bytes.TrimSuffix(text, []byte{'\r'})
	}
	return text
}

// addCandidate adds a candidate to a block. A record that is its own key is normalised here.
func (r *Reducer) addCandidate(block *sortx.Block, key []byte, rank uint64, value []byte) {
	data, start := block.Data, len(block.Data)
	switch {
	case r.Keys == nil:
		data = sortx.Plain.AppendText(data, key)
	case len(key) > longKey && !r.Keys.HasFile(): // a record does not tell its path
		data = binary.BigEndian.AppendUint64(append(data, hashedKey), hash(key))
	default:
		data = append(append(data, wholeKey), key...)
	}
	groupEnd := len(data)
	block.Data = append(binary.BigEndian.AppendUint64(data, rank), value...)
	block.EndPair(start, groupEnd, groupEnd+ops.PositionSize)
}

// read returns a candidate's position, and its record in two pieces.
func (r *Reducer) read(key, value []byte, group int) (position uint64, lead, rest []byte) {
	if r.Keys == nil {
		lead, _ = sortx.CutText(key)
	}
	return r.rank(binary.BigEndian.Uint64(key[group:])), lead, value
}

// Describe returns a sample of a run as text.
func (r Reducer) Describe(sample spill.Sample) []byte {
	pair, lengths := sample.Record, sample.Pair
	if len(pair) >= spill.SampleSize { // it may have been cut, so only its key is known
		return pair
	}
	position, lead, rest := r.read(pair[:lengths.Key], pair[lengths.Key:], int(lengths.Group))
	return fmt.Appendf(nil, "%v %s%s", ops.Position(position), lead, rest)
}
