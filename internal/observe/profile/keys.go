package profile

// This file finds the hottest keys. Counting every key would cost as much as the
// job, so only the first records are all counted. After that the gap between two
// samples grows with the records seen, and each sample stands for its gap. A
// billion records take about 35,000 samples.

import (
	"cmp"
	"hash/maphash"
	"maps"
	"math/rand/v2"
	"slices"

	"linemill/internal/observe/show"
	"linemill/sortx"
)

const (
	exactRecords = 10_000
	// resolution is the records seen so far, divided by the mean gap.
	resolution = 2048
	// A key with fewer samples than this may owe them to chance.
	leastSamples = 10
	hotKeys      = 10
)

// HotKeys are the commonest keys of the mappers' output, the hottest first.
type HotKeys struct {
	Keys []HotKey
	// Estimated says that the numbers come from a sample.
	Estimated bool
}

// A HotKey is the start of a key, and the number of its records.
type HotKey struct {
	Text    []byte
	Records int64

	samples int64
}

type keySampler struct {
	key    func([]byte) []byte
	seed   maphash.Seed
	random *rand.Rand // even gaps would fall in step with periodic data

	seen      int64
	gap, skip int64 // the present gap, and what is left of it

	pending map[int][]keySample // by worker, until its attempt has succeeded
	counted map[uint64]HotKey
}

type keySample struct {
	hash uint64
	HotKey
}

func newKeySampler(key func([]byte) []byte) *keySampler {
	return &keySampler{
		key: key, seed: maphash.MakeSeed(), random: rand.New(rand.NewPCG(1, 2)), gap: 1,
		pending: map[int][]keySample{}, counted: map[uint64]HotKey{},
	}
}

func (s *keySampler) sample(worker int, block *sortx.Block) {
	records := int64(len(block.Spans))
	for ; s.skip < records; s.skip += s.gap {
		key := s.key(block.Record(int(s.skip)))
		text := slices.Clone(key[:min(len(key), show.RecordWidth+1)])
		s.pending[worker] = append(s.pending[worker], keySample{maphash.Bytes(s.seed, key), HotKey{text, s.gap, 1}})
		if at := s.seen + s.skip; at >= exactRecords {
			s.gap = 1 + s.random.Int64N(2*at/resolution)
		}
	}
	s.seen, s.skip = s.seen+records, s.skip-records
}

func (s *keySampler) endAttempt(worker int, succeeded bool) {
	if succeeded {
		for _, sample := range s.pending[worker] {
			before := s.counted[sample.hash]
			s.counted[sample.hash] = HotKey{sample.Text, before.Records + sample.Records, before.samples + 1}
		}
	}
	s.pending[worker] = s.pending[worker][:0]
}

func (s *keySampler) hottest() *HotKeys {
	hot := &HotKeys{Estimated: s.seen > exactRecords}
	// One late sample weighs as much as thousands of early ones, so a key must
	// have both enough samples and the weight of several late ones.
	maps.DeleteFunc(s.counted, func(_ uint64, k HotKey) bool {
		return hot.Estimated && (k.samples < leastSamples || k.Records < leastSamples*s.seen/resolution/2)
	})
	hot.Keys = slices.SortedFunc(maps.Values(s.counted), func(a, b HotKey) int {
		return cmp.Or(cmp.Compare(b.Records, a.Records), slices.Compare(a.Text, b.Text))
	})
	hot.Keys = hot.Keys[:min(len(hot.Keys), hotKeys)]
	return hot
}
