package cluster

// This file hands pairs to Hadoop's shuffle, which sorts keys by their bytes, and partitions
// them by a hash of all their bytes. So each key ends in bytes that steer it to its partition.

import (
	"bufio"

	"linemill/internal/hadoop/order"
)

// steeringSize is how many digits of base 31 it takes to write any 32-bit number.
const steeringSize = 7

type steeringWriter struct {
	out *bufio.Writer
	key []byte
}

func (w *steeringWriter) write(partition int, key, value []byte) error {
	w.key = steer(append(w.key[:0], key...), partition)
	_, err := w.out.Write(appendPair(w.out.AvailableBuffer(), w.key, value))
	return err
}

func (w *steeringWriter) flush() error { return w.out.Flush() }

// steer appends to a key the bytes with which Hadoop's HashPartitioner sends it to the given
// partition. The hash takes h to 31h+b for each byte, so the last bytes add a number in base 31.
func steer(key []byte, partition int) []byte {
	key = append(key, make([]byte, steeringSize)...)
	hash := order.HashBytes(1, key)
	for i, lacking := len(key)-1, uint32(partition)-hash; lacking > 0; i, lacking = i-1, lacking/31 {
		key[i] = byte(lacking % 31)
	}
	return key
}
