package engine

// This file cuts a lone reducer's keys into ranges, with no extra merge.
//
// The runs' indexes would give cuts for free, but they depend on memory and workers,
// and a reducer's output may depend on its range. So each map task samples its own
// records: every one, then every second, fourth and so on, as the sample fills up. A
// record's level is the last of those halvings that it survives. Whatever the order
// in which tasks end, the job's sample is all records of the least level that fits.

import (
	"bytes"
	"hash/crc32"
	"math/bits"
	"slices"

	"linemill/engine/record"
	"linemill/sortx"
)

const (
	maxSampled    = 4096
	maxSampledKey = 128 // any start of a group's key is a cut that no group straddles

	// Fixed ranges should each repay the start of a process, and be shared evenly by many cores.
	recordsPerRange      = 1_000_000
	minRanges, maxRanges = 16, 256
)

// A keySample is the group keys of evenly spaced records.
type keySample struct {
	Keys  []sampledKey
	Level uint8 // the least among the keys
	Bytes int64 // of all records
}

type sampledKey struct {
	Key   []byte
	Level uint8
}

// takeFrom returns a sink that samples the records on their way to another.
func (s *keySample) takeFrom(order *sortx.Order, next record.Sink) record.Sink {
	var keyer sortx.Keyer
	var key []byte
	var number uint64 // of the block's first record
	return record.SinkFunc(func(b *sortx.Block) error {
		if keyer == nil && order.NewKeyer != nil {
			keyer = order.NewKeyer()
		}
		if number == 0 && len(b.Spans) > 0 { // tasks start apart, or small ones would all be in step
			number = 1 + uint64(crc32.ChecksumIEEE(b.Record(0)))
		}
		for i := s.untilNext(number); i < uint64(len(b.Spans)); i += 1 + s.untilNext(number+i+1) {
			group := b.Record(int(i))
			if keyer != nil {
				var shape sortx.KeyShape
				var err error
				if key, shape, err = keyer.AppendKey(key[:0], group); err != nil {
					continue // the sorter reports it
				}
				group = key[:shape.Group]
			}
			s.insert(sampledKey{bytes.Clone(group[:min(len(group), maxSampledKey)]), uint8(bits.TrailingZeros64(number + i))})
		}
		number += uint64(len(b.Spans))
		for _, span := range b.Spans {
			s.Bytes += int64(span.End-span.Start) + 1
		}
		return next.Put(b)
	})
}

// untilNext returns how many records, from the given number on, are not sampled.
func (s *keySample) untilNext(number uint64) uint64 { return -number & (1<<s.Level - 1) }

func (s *keySample) insert(key sampledKey) {
	if key.Level >= s.Level {
		s.Keys = append(s.Keys, key)
	}
	for len(s.Keys) > maxSampled {
		s.raise(s.Level + 1)
	}
}

func (s *keySample) raise(level uint8) {
	s.Level = level
	s.Keys = slices.DeleteFunc(s.Keys, func(k sampledKey) bool { return k.Level < level })
}

func (s *keySample) add(more *keySample) {
	s.Bytes += more.Bytes
	if more.Level > s.Level {
		s.raise(more.Level)
	}
	for _, key := range more.Keys {
		s.insert(key)
	}
}

// sharedRanges returns into how many ranges a shared reducer's keys are cut. As for mappers,
// that is one for each worker, or a multiple if a range would pass the cap.
func (p *Plan) sharedRanges(records, size int64) int {
	if p.job.First().FixedRanges {
		return int(min(max(records/recordsPerRange, minRanges), maxRanges))
	}
	rounds := 1 + size/(int64(p.budget.Workers)*p.budget.MaxShare)
	return int(min(rounds*int64(p.budget.Workers), maxSampled))
}

// cut shares out the keys among so many ranges.
func (s *keySample) cut(parts int, ranges *keyRanges) error {
	keys := slices.SortedFunc(slices.Values(s.Keys), func(a, b sampledKey) int { return bytes.Compare(a.Key, b.Key) })
	shares := evenShares{ranges: ranges, parts: parts, left: int64(len(keys))}
	for start, end := 0, 0; start < len(keys); start = end {
		for end < len(keys) && bytes.Equal(keys[end].Key, keys[start].Key) {
			end++
		}
		if err := shares.add(keys[start].Key, int64(end-start)); err != nil {
			return err
		}
	}
	return nil
}
