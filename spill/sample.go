package spill

import (
	"bytes"
	"slices"

	"linemill/sortx"
)

// SampleSize is where a sample's key and record are cut.
const SampleSize = 1 << 10

// A Sample is an item of a run, for people to look at.
type Sample struct {
	Partition int
	// Of a long item, these are just the start. Keys order as the items do.
	Key, Record []byte
	Count       uint64
	// Pair has the whole lengths, if Record is a key and its value.
	Pair sortx.Pair
}

// samples returns the first items of the sorted batch.
func (s *Sorter) samples() (head []Sample) {
	for items := s.batch.Items(); len(head) < s.Samples; {
		it := items.Next()
		if it == nil {
			break
		}
		head = append(head, s.sample(it))
	}
	return head
}

func (s *Sorter) sample(it *sortx.Item) Sample {
	const most = SampleSize
	order := s.store.Order
	sample := Sample{Partition: order.Partition(it), Key: bytes.Clone(it.Key[:min(len(it.Key), most)]), Count: it.Count}
	var lead, rest []byte
	if order.HasPairs {
		var group int
		lead, rest, group = order.Pair(it)
		sample.Pair = sortx.Pair{Group: uint32(group), Key: uint32(len(lead))}
	} else {
		lead, rest = order.Record(it)
	}
	record := slices.Concat(lead[:min(len(lead), most)], rest[:min(len(rest), most)])
	sample.Record = record[:min(len(record), most)]
	return sample
}
