package spill

// This file puts a tally in front of a sorter's batch, so that equal records are sorted once.

import "linemill/sortx"

const (
	// tallyReach is how many distinct records a tally is still quick with.
	tallyReach = 1 << 20
	// longRecord is a length at which a tally cannot pay: hashing and comparing such a record
	// cost what sorting it does, and the tally's trial alone would copy tens of megabytes twice.
	longRecord = 1 << 10
	// drainedSize is how many bytes of records leave the tally at a time.
	drainedSize = 64 << 10
)

func (s *Sorter) newTally() sortx.Tally {
	return sortx.Tally{Limit: s.memory / 2, Drain: s.drainTally, Trial: sortx.Trial{
		Reach: min(tallyReach, s.memory/256),
		Rest:  min(sortx.TrialLength, s.memory>>14), // a tally's fresh pages would cost a small job a fifth of its time
	}}
}

// suitsTally reports whether a block's records are short, and carry nothing that a tally would lose.
func suitsTally(block *sortx.Block) bool {
	return block.Counts == nil && block.Partitions == nil && len(block.Data) <= min(sortx.MaxTallied, longRecord*len(block.Spans))
}

func (s *Sorter) putInTally(block *sortx.Block) error {
	return s.tally.Add(block.Data, block.Spans, func(from, _ int, states []uint32) error {
		words := s.tally.States()
		for i, state := range states { // only pairs have one
			pair := block.Pairs[from+i]
			words[state] = uint64(pair.Group)<<32 | uint64(pair.Key)
		}
		if s.batch.Size()+s.tally.Size() > s.memory {
			if err := s.flush(); err != nil {
				return err
			}
		}
		s.batch.Shrink(s.memory + s.memory/8 - s.tally.Size())
		return nil
	})
}

// drainTally moves each distinct record to the batch, with its count.
func (s *Sorter) drainTally() error {
	var block sortx.Block
	put := func() error {
		err, counts := s.putInBatch(&block), block.Counts[:0]
		block.Reset()
		block.Counts = counts
		return err
	}
	err := s.tally.Each(func(record []byte, count uint64, state []uint64) error {
		block.Append(record)
		block.Counts = append(block.Counts, count)
		if len(state) > 0 {
			block.Pairs = append(block.Pairs, sortx.Pair{Group: uint32(state[0] >> 32), Key: uint32(state[0])})
		}
		if len(block.Data)+8*len(block.Counts) < drainedSize {
			return nil
		}
		return put()
	})
	if err != nil || len(block.Spans) == 0 {
		return err
	}
	return put()
}
