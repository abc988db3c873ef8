package join

// This file keeps the left rows that have a partner, or those that lack one, as they are.
//
// If the right side's keys fit in memory, each left row is looked up as it is read, and
// nothing is sorted. Else both sides meet in a sort by their keys, and a second stage puts
// the kept rows back in their order.

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"

	"linemill/engine"
	"linemill/engine/ops"
	"linemill/engine/record"
	"linemill/engine/table"
	"linemill/sortx"
)

// A Semi is a semi-join, or an anti-join.
type Semi struct {
	Inputs [2]engine.Input
	// Keys are the columns to compare. If a side has none, that is its whole row.
	Keys       [2]*table.Columns
	IgnoreCase bool
	// IsAnti keeps the rows without a partner.
	IsAnti     bool
	Terminator []byte

	hasMatched atomic.Bool
}

// HasMatched reports whether some left row has had a partner.
func (s *Semi) HasMatched() bool { return s.hasMatched.Load() }

func (s *Semi) keeps(hasPartner bool) bool {
	if hasPartner && !s.hasMatched.Load() {
		s.hasMatched.Store(true)
	}
	return hasPartner != s.IsAnti
}

var errTooManyKeys = errors.New("the keys do not fit")

// Stages reads the right side, if its keys might fit in the given memory. It returns the
// job's stages, and how much memory they hold.
func (s *Semi) Stages(ctx context.Context, memory int) (_ []engine.Stage, held int, err error) {
	right := s.Inputs[Right]
	if right.Source.TextSize() <= 4*int64(memory) { // or reading it would most likely be in vain
		partners := &keySet{keys: map[string]struct{}{}}
		err = s.readKeys(ctx, func(key []byte) error {
			if partners.add(key); partners.memory > memory {
				return errTooManyKeys
			}
			return nil
		})
		if !errors.Is(err, errTooManyKeys) {
			partners.finish()
			left := s.Inputs[Left]
			left.Mapper = ops.Map(func(next record.Sink) record.Sink { return s.lookUp(partners, next) })
			return []engine.Stage{{Inputs: []engine.Input{left}}}, partners.memory, err
		}
	}
	inputs := s.Inputs
	inputs[Left].Mapper, inputs[Right].Mapper = semiMapper{s}, semiMapper{s}
	meet := engine.Stage{Inputs: inputs[:], Order: sortx.Order{HasPairs: true}, Reducers: 1, Reducer: semiReducer{s}}
	return []engine.Stage{meet, ops.InInputOrder(s.Terminator)}, 0, nil
}

// readKeys visits those of the right side.
func (s *Semi) readKeys(ctx context.Context, visit func(key []byte) error) error {
	right, reader := s.Inputs[Right], s.newKeyReader(Right)
	source, columns := right.Source.Clone(), cmp.Or(right.Columns, new(table.Columns))
	var coverage table.Coverage
	cover := columns.NewReader()
	for i, file := range source.Files {
		err := source.ScanFile(ctx, i, nil, right.Filter.Into(record.SinkFunc(func(b *sortx.Block) error {
			b.Path = file.Path
			cover.Cover(&coverage, b)
			return reader.each(b, func(_ int, key []byte) error { return visit(key) })
		})))
		if err != nil {
			return err
		}
	}
	if err := columns.CheckFound(coverage); err != nil {
		return fmt.Errorf("input 2: %w", err)
	}
	return nil
}

func (s *Semi) lookUp(partners *keySet, next record.Sink) record.Sink {
	reader := s.newKeyReader(Left)
	var kept sortx.Block
	return record.SinkFunc(func(b *sortx.Block) error {
		kept = sortx.Block{Data: b.Data, Spans: kept.Spans[:0]}
		bad := reader.each(b, func(i int, key []byte) error {
			if s.keeps(partners.has(key)) {
				kept.Spans = append(kept.Spans, b.Spans[i])
			}
			return nil
		})
		return cmp.Or(next.Put(&kept), bad)
	})
}

// A semiMapper writes these pairs. So a key's right rows sort first, and as one item.
//
//	right:  key | tag
//	left:   key | tag | position      value: the row
type semiMapper struct{ *Semi }

func (semiMapper) Traits() engine.MapperTraits { return engine.MapperTraits{} }

func (m semiMapper) Map(ctx context.Context, a *engine.MapAttempt) error {
	side, position, next := a.Task.Input, ops.FirstPosition(a.Task), record.WithoutIndexes(a.Out)
	reader := m.newKeyReader(side)
	var pairs sortx.Block
	return a.Read(ctx, record.SinkFunc(func(b *sortx.Block) error {
		pairs.Reset()
		bad := reader.each(b, func(i int, key []byte) error {
			start := len(pairs.Data)
			pairs.Data = slices.Grow(pairs.Data, len(key)+len(b.Record(i))+2*ops.PositionSize) // at once, or a giant would leave a copy behind
			pairs.Data = append(sortx.AppendText(pairs.Data, key), tags[side])
			groupEnd, keyEnd := len(pairs.Data)-1, len(pairs.Data)
			if side == Left {
				pairs.Data = append(binary.BigEndian.AppendUint64(pairs.Data, uint64(position)+uint64(i)), b.Record(i)...)
				keyEnd += ops.PositionSize
			}
			pairs.EndPair(start, groupEnd, keyEnd)
			return nil
		})
		err := cmp.Or(position.CheckRoom(a.Task, len(b.Spans)), next.Put(&pairs), bad)
		position += ops.Position(len(b.Spans))
		return err
	}))
}

type semiReducer struct{ *Semi }

func (semiReducer) Traits() engine.ReducerTraits { return engine.ReducerTraits{} }

func (r semiReducer) Reduce(ctx context.Context, a *engine.ReduceAttempt) error {
	return a.Forward(ctx, func(pairs *sortx.Merger, next record.Sink) (groups int, err error) {
		kept := ops.Positioned{Next: next}
		for group := a.Order.Groups(pairs); group.Next() && err == nil; groups++ {
			hasPartner := false
			for it := group.Item(); it != nil && err == nil; it = group.Item() {
				if key, row, tag := a.Order.Pair(it); key[tag] == rightTag {
					hasPartner = true
				} else if r.keeps(hasPartner) {
					err = kept.Add(binary.BigEndian.Uint64(key[tag+1:]), nil, row)
				}
			}
		}
		return groups, cmp.Or(err, kept.Flush())
	})
}

// DescribePair returns a pair that is sorted, or its start, as "(SIDE) KEY".
func DescribePair(pair []byte) []byte {
	key, rest, _ := bytes.Cut(pair, []byte{0})
	if len(rest) == 0 {
		return key
	}
	return fmt.Appendf(nil, "(%d) %s", 1+bytes.IndexByte(tags[:], rest[0]), bytes.ReplaceAll(key, []byte{1, 1}, []byte{' '}))
}
