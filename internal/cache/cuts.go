package cache

import (
	"encoding/binary"
	"slices"

	"linemill/engine"
	"linemill/internal/cache/store"
)

// This file remembers where a job's input was cut, so that the job finds the same splits
// next time, even if a file has grown or the number of workers has changed.

func (c *Cache) cutsKey(name string) store.Key {
	return newDigest("cuts", c.phases[engine.Mapping].key.String(), name).key()
}

// RecallCuts implements [input.CutMemory].
func (c *Cache) RecallCuts(name string) []int64 {
	data, _ := c.store.Read(c.cutsKey(name)) // without it, the input is cut anew
	cuts := make([]int64, len(data)/8)
	_, _ = binary.Decode(data, binary.LittleEndian, cuts) // data is long enough
	return cuts
}

// RememberCuts implements [input.CutMemory].
func (c *Cache) RememberCuts(name string, cuts []int64) {
	if !slices.Equal(c.RecallCuts(name), cuts) {
		data, _ := binary.Append(nil, binary.LittleEndian, cuts) // integers always have a form
		_ = c.store.Write(c.cutsKey(name), data)                 // a task reports a cache that cannot be written
	}
}
