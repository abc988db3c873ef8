package sortx

// This file is how the sorter takes key and value pairs. Their keys are normalised already,
// so an item is a pair as it came:
//
//	key: partition | key      value: how much of the key follows its group (varint) | value
//
// Unless ties go by arrival, pairs with equal keys come out in any order. Either all of them
// have a value or none has, and those without may come as one item with their count.

import "encoding/binary"

// A Pair gives two lengths from a record's start: that of its key, and that of the part of
// the key which a reducer groups by. Neither may be a prefix of another pair's.
type Pair struct{ Group, Key uint32 }

// EndPair makes a pair of what was appended to Data from start on. Its group and its key end
// at the given places in Data.
func (b *Block) EndPair(start, groupEnd, keyEnd int) {
	b.End(start)
	b.Pairs = append(b.Pairs, Pair{uint32(groupEnd - start), uint32(keyEnd - start)})
}

// appendPair writes the key and trailer of a block's i'th pair.
func (b *Batch) appendPair(block *Block, i int, count uint64) (keyLen int) {
	record, pair, start := block.Record(i), block.Pairs[i], len(b.data)
	data := append(b.data[:start+b.order.partitionBytes()], record[:pair.Key]...)
	if b.order.Partitions > 1 {
		b.order.putPartition(data[start:], block, i, record[:pair.Group])
	}
	keyLen = len(data) - start
	var room [binary.MaxVarintLen32]byte
	afterGroup, value := binary.AppendUvarint(room[:0], uint64(pair.Key-pair.Group)), record[pair.Key:]
	b.data = append(append(appendTrailer(data, count, len(afterGroup)+len(value)), afterGroup...), value...)
	return keyLen
}

// Pair returns the key and the value of a pair's item, and the length of the key's group.
func (o *Order) Pair(it *Item) (key, value []byte, group int) {
	afterGroup, size := uint64(it.Value[0]), 1
	if afterGroup >= 0x80 {
		afterGroup, size = binary.Uvarint(it.Value)
	}
	key = it.Key[o.partitionBytes():]
	return key, it.Value[size:], len(key) - int(afterGroup)
}
