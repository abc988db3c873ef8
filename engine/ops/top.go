package ops

// This file drops, before the sort, records that cannot be among their group's first.
//
// The sorter keeps only each group's first records of a batch, but must sort the batch to find
// them. So a tally remembers, for each group, the ranks of the best records that have passed. A
// rank is the first eight bytes of what orders the group. On 100,000 groups of 100 rows, nine
// in ten rows then stop here.

import (
	"cmp"
	"encoding/binary"

	"linemill/engine"
	"linemill/engine/record"
	"linemill/engine/table"
	"linemill/sortx"
)

// maxRanks is the most that are kept for a group. More would cost more than they save.
const maxRanks = 16

// Top is [First] for a stage that sorts by the given keys, with less to sort.
func Top(n int, by *table.Columns, terminator []byte) Fold {
	fold := First(n, terminator)
	fold.LeastOfGroup, fold.DropsCounts = n, true
	if n > maxRanks || len(by.Keys) < 2 {
		return fold
	}
	fold.NewAggregator = func(next record.Sink, memory int) engine.Aggregator {
		s := &sieve{by: by, next: next}
		limit := max(min(memory, 256<<20), sortx.TallySize(n))
		s.tally = sortx.Tally{Limit: limit, StateWords: n, Drain: s.Flush, Trial: sortx.Trial{Reach: limit / 64, LongReach: limit / 64, Patience: 1 << 20}}
		return s
	}
	return fold
}

type sieve struct {
	by   *table.Columns
	next record.Sink

	keyer  sortx.Keyer // nil until a mapper's header has placed the keys
	tally  sortx.Tally // a state is the ranks, inverted, from the worst to the best
	groups sortx.Block
	ranks  []uint64
	kept   sortx.Block
}

func (s *sieve) Begin(engine.Task) { s.keyer = nil }
func (s *sieve) Free()             { s.tally.Free() }

// Flush only forgets, since the sieve holds no record.
func (s *sieve) Flush() error {
	return s.tally.Each(func([]byte, uint64, []uint64) error { return nil })
}

func (s *sieve) Put(b *sortx.Block) error {
	if s.tally.Rests(len(b.Spans)) || len(b.Data) > sortx.MaxTallied/4 || b.Partitions != nil {
		return s.next.Put(b)
	}
	bad := s.findRanks(b)
	s.kept = sortx.Block{Data: b.Data, Spans: s.kept.Spans[:0], Path: b.Path}
	err := s.tally.Add(s.groups.Data, s.groups.Spans, func(from, _ int, states []uint32) error {
		words := s.tally.States()
		for i, at := range states {
			best, rank := words[at:][:s.tally.StateWords], ^s.ranks[from+i]
			if rank < best[0] { // an equal rank does not tell
				continue
			}
			j := 1
			for ; j < len(best) && best[j] < rank; j++ {
				best[j-1] = best[j]
			}
			best[j-1], s.kept.Spans = rank, append(s.kept.Spans, b.Spans[from+i])
		}
		return nil
	})
	if err == nil {
		err = s.next.Put(&s.kept)
	}
	return cmp.Or(err, bad)
}

// findRanks finds the groups and ranks of a block's records, up to any that is bad.
func (s *sieve) findRanks(b *sortx.Block) error {
	if s.keyer == nil {
		s.keyer = s.by.In(b.Path).NewKeyer()
	}
	s.groups.Reset()
	s.ranks = s.ranks[:0]
	for i := range b.Spans {
		text, start := b.Record(i), len(s.groups.Data)
		key, shape, err := s.keyer.AppendKey(s.groups.Data, text)
		if err != nil {
			return &record.Error{Index: i, Err: err}
		}
		key = append(key, 0, 0, 0, 0, 0, 0, 0, 0)
		s.ranks, s.groups.Data = append(s.ranks, binary.BigEndian.Uint64(key[start+shape.Group:])), key[:start+shape.Group]
		s.groups.End(start)
	}
	return nil
}
