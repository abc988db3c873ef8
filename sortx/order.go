package sortx

import (
	"encoding/binary"
	"hash/crc32"
	"math/bits"
)

// An Order says how records become items, and items records again. The zero
// Order sorts whole records by their bytes. Any other builds this key:
//
//	partition | the Keyer's normalised key | the record, if it breaks ties
//
// With the partition in front, a partition is merely a range of keys, and one
// sort both partitions and orders. The value starts with the item's layout: where
// in the key the group and the normalised key end, and how long the lead is. So the
// line "pear⇥1", in partition 3, is:
//
//	key     00 03  p e a r 00  ⇥ 1
//	layout  group 7, lead 4, normalised 7
type Order struct {
	// NewKeyer, if not nil, makes the Keyer for a series of records that one
	// goroutine adds: those of one task, if Ties is ByArrival.
	NewKeyer func() Keyer
	// NewKeyerOf, if not nil, is used for blocks, since keys depend on their Path.
	NewKeyerOf func(path string) Keyer
	// HasPairs says that all blocks hold pairs, which need no Keyer: see pair.go.
	HasPairs bool
	Ties     Ties

	// Partitions is the number of partitions, up to MaxPartitions; 0 means 1.
	// With more than one there must be a Keyer, or pairs.
	Partitions int
	// Hash, if not nil, replaces the hash of the group key. A record's
	// partition is its hash modulo Partitions.
	Hash func(record []byte) uint32
}

// MaxPartitions is what fits in front of a key.
const MaxPartitions = 1 << 16

// Ties says what orders records whose keys are equal.
type Ties uint8

const (
	ByRecord Ties = iota
	ByRecordReversed
	ByArrival
)

// A Keyer normalises keys. It writes bytes that order as the keys should, of
// which none is a prefix of another's, and which are the same for equal keys.
type Keyer interface {
	AppendKey(dst, record []byte) ([]byte, KeyShape, error)
}

// A Sieve is a Keyer that can drop records without making their whole keys.
type Sieve interface {
	// Sift returns a block's records without some whose keys are greater than ceiling.
	// The result is valid until the next call.
	Sift(block *Block, ceiling []byte) *Block
}

// A KeyShape describes the bytes that a Keyer has appended.
type KeyShape struct {
	// Group is how many of them a reducer groups by. They too must be no
	// prefix of another group's.
	Group int
	// Lead is how many of them are a copy of the record's start, in the given
	// Form, which then need not be stored again. Unless ties go by arrival,
	// equal keys must have leads of the same length and form.
	Lead int
	Form Form
}

// PartitionStart returns a key that parts partition p from those before it.
func (o *Order) PartitionStart(p int) []byte {
	return binary.BigEndian.AppendUint16(nil, uint16(p))[:o.partitionBytes()]
}

// PartitionOf returns the partition that a record's key puts it in.
func (o *Order) PartitionOf(record []byte) (int, error) {
	if o.Partitions <= 1 || o.NewKeyer == nil {
		return 0, nil
	}
	key, shape, err := o.NewKeyer().AppendKey(nil, record)
	if err != nil {
		return 0, err
	}
	return int(o.partitionOf(record, key[:shape.Group])), nil
}

// Partition returns the partition of an item.
func (o *Order) Partition(it *Item) int {
	if o.Partitions > 1 {
		return int(binary.BigEndian.Uint16(it.Key))
	}
	return 0
}

func (o *Order) partitionBytes() int {
	if o.Partitions > 1 {
		return 2
	}
	return 0
}

// putPartition writes that of a block's i'th record at the start of its key.
func (o *Order) putPartition(key []byte, block *Block, i int, group []byte) {
	if block.Partitions != nil {
		binary.BigEndian.PutUint16(key, block.Partitions[i])
	} else {
		binary.BigEndian.PutUint16(key, o.partitionOf(block.Record(i), group))
	}
}

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// partitionOf has no seed, so a key lands in the same part on every machine.
func (o *Order) partitionOf(record, group []byte) uint16 {
	if o.Hash != nil {
		return uint16(o.Hash(record) % uint32(o.Partitions))
	}
	// A CRC is linear, so related keys would crowd together without the multiply.
	mixed := uint64(crc32.Checksum(group, castagnoli)) * 0x9e3779b97f4a7c15
	p, _ := bits.Mul64(mixed, uint64(o.Partitions))
	return uint16(p)
}
