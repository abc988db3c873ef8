// Package dedup is the reducer that drops repeats and keeps the input's order.
//
// The simple way is a set of the keys seen so far, as in awk's !seen[$0]++. That needs
// memory for every key, and uses one core. Instead, two sorts do the work:
//
//	input     numbered   sorted by key   one a key   sorted by position
//	pear      pear 1     fig  2          fig  2      pear
//	fig       fig  2     fig  4          pear 1      fig
//	pear      pear 3     pear 1
//	fig       fig  4     pear 3
//
// The input is read once, so it may be a pipe, and both sorts spill. Where many records
// repeat, a hash table drops most of them before the first sort (table.go).
package dedup

import (
	"linemill/engine"
	"linemill/engine/record"
	"linemill/engine/table"
	"linemill/sortx"
	"linemill/spill"
)

// A Reducer keeps one record for each key. It is an [engine.Resorter].
type Reducer struct {
	// Keys is nil to compare whole records by their bytes.
	Keys *table.Columns
	// KeepsLast keeps each key's last record, in that record's place, and not its first.
	KeepsLast bool
	// IgnoresCR leaves a record's final carriage return out of the comparison.
	IgnoresCR bool
	// Terminator ends each record of the output.
	Terminator []byte
}

var _ engine.Resorter = Reducer{}

// Order implements [engine.Aggregate]. Candidates with equal keys go by their ranks.
func (Reducer) Order() sortx.Order {
	return sortx.Order{NewKeyer: func() sortx.Keyer { return candidateKeyer{} }}
}

// Fused implements [engine.Aggregate].
func (Reducer) Fused(engine.Projection) engine.Aggregate { return nil }

// KeepsCounts implements [engine.Aggregate].
func (Reducer) KeepsCounts() bool { return false }

// Resort implements [engine.Resorter]. A result is a record after its position.
func (r Reducer) Resort(order *sortx.Order, candidates *sortx.Merger, next record.Sink) (groups int, err error) {
	var results sortx.Block
	for group := order.Groups(candidates); group.Next(); groups++ {
		key, tail := order.Record(group.Item())
		start := len(results.Data)
		results.Data = r.appendResult(results.Data, key, tail)
		results.End(start)
		results.Data = append(results.Data, '\n')
		if len(results.Data) >= blockSize {
			if err := putPacked(&results, next); err != nil {
				return groups, err
			}
		}
	}
	return groups, putPacked(&results, next)
}

// putPacked hands on a block whose records are followed by newlines, which lets the
// sorter copy it in one piece. It empties the block.
func putPacked(block *sortx.Block, next record.Sink) error {
	defer block.Reset()
	block.Packed = true
	return next.Put(block)
}

// Fold implements [engine.Aggregate]. It writes the results without their positions.
func (r Reducer) Fold(*sortx.Order) spill.Fold {
	return func(results *sortx.Merger, out *spill.Output) error {
		for it := results.Next(); it != nil; it = results.Next() {
			out.Add(it.Key[positionSize:])
			out.Buf = append(out.Buf, r.Terminator...)
			out.End()
		}
		return nil
	}
}
