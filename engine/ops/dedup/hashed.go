package dedup

// This file tells apart the long keys that share a hash.

import (
	"bytes"
	"hash/maphash"

	"linemill/engine/ops"
	"linemill/engine/table"
	"linemill/sortx"
)

// longKey is where a key is hashed. On documents of 3 KB that halves the bytes to sort.
const longKey = 256

// One of these starts the key of a candidate that has columns for its key.
const wholeKey, hashedKey = 0, 1

var seed = maphash.MakeSeed() // it has no bearing on any result

// hash is a variable so that a test can make keys collide.
var hash = func(key []byte) uint64 { return maphash.Bytes(seed, key) }

// A hashedGroup is the candidates of one hash, for one goroutine.
type hashedGroup struct {
	*Reducer
	reader     *table.Reader
	first, key []byte
	keys       sortx.Block // that the group has shown
}

// keepDistinct keeps the first candidate of each key. Most groups have just one, whose key is never found.
func (h *hashedGroup) keepDistinct(order *sortx.Order, it *sortx.Item, group *sortx.Groups, kept *ops.Positioned) error {
	position, _, text := h.read(order.Pair(it))
	h.first = append(h.first[:0], text...)
	h.keys.Reset()
	err := kept.Add(position, nil, text)
	for it = group.Item(); it != nil && err == nil; it = group.Item() {
		if len(h.keys.Spans) == 0 {
			h.isNew(h.first)
		}
		if position, _, text = h.read(order.Pair(it)); h.isNew(text) {
			err = kept.Add(position, nil, text)
		}
	}
	return err
}

// isNew notes a record's key, and reports whether the group had not shown it.
func (h *hashedGroup) isNew(text []byte) bool {
	if h.reader == nil {
		h.reader = h.Keys.NewReader()
	}
	h.key, _, _ = h.reader.AppendKey(h.key[:0], h.compared(text)) // the map side has read it before
	for i := range h.keys.Spans {
		if bytes.Equal(h.keys.Record(i), h.key) {
			return false
		}
	}
	h.keys.Append(h.key)
	return true
}
