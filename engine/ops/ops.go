// Package ops has the mappers and reducers that run inside linemill. The small ones are
// here, and each larger one has a package below.
package ops

import (
	"context"
	"errors"
	"io"

	"linemill/engine"
	"linemill/engine/record"
	"linemill/sortx"
	"linemill/spill"
)

// A Map is the mapper that passes records through a transform, such as [Words].
type Map record.Transform

// Traits implements [engine.Mapper].
func (Map) Traits() engine.MapperTraits { return engine.MapperTraits{} }

// Map implements [engine.Mapper].
func (m Map) Map(ctx context.Context, a *engine.MapAttempt) error {
	return a.Read(ctx, record.Transform(m).Into(a.Out))
}

// A Fold is the reducer that writes what a fold makes of the sorted items.
type Fold struct {
	// New is given the order of the items; nil writes their records as they are.
	New func(*sortx.Order) spill.Fold
	// Format is that of what the fold writes; nil is the job's.
	Format record.Format
	// After, if not nil, changes those records.
	After record.Transform
	engine.ReducerTraits
}

// Traits implements [engine.Reducer].
func (f Fold) Traits() engine.ReducerTraits { return f.ReducerTraits }

// Reduce implements [engine.Reducer].
func (f Fold) Reduce(ctx context.Context, a *engine.ReduceAttempt) error {
	var fold spill.Fold
	if f.New != nil {
		fold = f.New(a.Order)
	}
	err := a.Out.Behind(f.After).Take(f.Format, func(w io.Writer) error { return a.Merge(ctx, fold, w) })
	if errors.Is(err, errEnough) {
		return nil
	}
	return err
}

var errEnough = errors.New("enough records")

// Head returns a fold that ends after the first n records, all of which must come of the n least keys.
func (f Fold) Head(n int) Fold {
	f.Least, f.IsOneToOne = max(n, 1), false
	f.After = f.After.Then(func(next record.Sink) record.Sink {
		left := n
		return record.SinkFunc(func(b *sortx.Block) error {
			wanted := b.Slice(0, min(left, len(b.Spans)))
			if err := next.Put(&wanted); err != nil {
				return err
			}
			if left -= len(wanted.Spans); left == 0 {
				return errEnough
			}
			return nil
		})
	})
	return f
}

// Values returns the reducer that writes the value of each pair as a record.
func Values(terminator []byte) Fold {
	fold := func(order *sortx.Order) spill.Fold {
		return func(pairs *sortx.Merger, out *spill.Output) error {
			for it := pairs.Next(); it != nil; it = pairs.Next() {
				_, value, _ := order.Pair(it)
				out.Add(value)
				out.Buf = append(out.Buf, terminator...)
				out.End()
			}
			return nil
		}
	}
	return Fold{New: fold, ReducerTraits: engine.ReducerTraits{IsUngrouped: true, IsOneToOne: true}}
}
