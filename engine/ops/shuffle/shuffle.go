// Package shuffle puts records in a uniform random order, by sorting them on a random key.
//
// The key is made of the seed and the record's number in the whole input, and of nothing else.
// So tuning cannot change the order, and two files of equally many rows are shuffled alike.
package shuffle

import (
	"cmp"
	"context"
	"errors"
	"sync"

	"linemill/engine"
	"linemill/engine/ops"
	"linemill/engine/record"
	"linemill/engine/table"
	"linemill/sortx"
)

// Stage returns a stage that shuffles an input. It has one reducer, which writes the records.
func Stage(in engine.Input, seed uint64, terminator []byte) engine.Stage {
	in.Mapper = &mapper{permutation: newPermutation(seed), starts: map[int]chan uint64{}}
	return engine.Stage{Inputs: []engine.Input{in}, Order: sortx.Order{HasPairs: true}, Reducers: 1, Reducer: ops.Values(terminator)}
}

// A mapper gives each record its random key.
type mapper struct {
	permutation

	mu     sync.Mutex
	starts map[int]chan uint64 // by task: the number of its first record, once that is known
}

func (*mapper) Traits() engine.MapperTraits { return engine.MapperTraits{Rereads: true} }

// Map counts its records first, since the next task needs their number to find its own.
// All tasks count at once, and each then waits only for an addition.
func (m *mapper) Map(ctx context.Context, a *engine.MapAttempt) error {
	records, err := a.Count(ctx)
	if err != nil {
		return err
	}
	var number uint64
	if task := a.Task.Number; task > 0 {
		select {
		case number = <-m.startOf(task):
			m.forget(task)
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
	end := number + uint64(records)
	m.startOf(a.Task.Number + 1) <- end

	pairs := ops.Positioned{Next: record.WithoutIndexes(a.Out)}
	err = a.Read(ctx, record.SinkFunc(func(b *sortx.Block) (err error) {
		for i := 0; i < len(b.Spans) && err == nil; i, number = i+1, number+1 {
			err = pairs.Add(m.of(number), nil, b.Record(i))
		}
		return err
	}))
	if err == nil && number != end {
		err = errors.New("the input changed while it was read")
	}
	return cmp.Or(err, pairs.Flush())
}

func (m *mapper) startOf(task int) chan uint64 {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.starts[task] == nil {
		m.starts[task] = make(chan uint64, 1)
	}
	return m.starts[task]
}

func (m *mapper) forget(task int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	delete(m.starts, task)
}

// A permutation maps the 64-bit numbers onto themselves, so no two records have one key.
// It mixes a number twice, each time with a word of its own.
type permutation [2]uint64

func newPermutation(seed uint64) permutation {
	return permutation{table.Scramble(seed), table.Scramble(^seed)}
}

func (p permutation) of(number uint64) uint64 {
	return table.Scramble(table.Scramble(number+p[0]) ^ p[1])
}
