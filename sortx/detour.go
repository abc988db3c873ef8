package sortx

// This file lets a merge change its inputs halfway, unnoticed by whoever reads its items.

import (
	"bytes"
	"errors"
	"math"
	"slices"
)

// ErrDetour is how a source asks for its merge's [Detour].
var ErrDetour = errors.New("the merge must take a detour")

// A Detour returns new inputs for all items that a merge has yet to give out. Those are,
// for each source, the unread part of its last block, and all its later blocks. The
// prefix that the first of them leaves out is in lastKey: see [Unshare].
// The merge's range must have no end.
type Detour func(lastKey []byte, unread map[Source][]byte) ([]Input, error)

func (m *Merger) detourOrStop() {
	if !errors.Is(m.err, ErrDetour) {
		m.Stop()
		return
	}
	unread := map[Source][]byte{}
	for _, p := range slices.Concat(m.losers[1:], []player{m.winner}) {
		if p < exhausted {
			c := &m.cursors[p&m.numbers]
			unread[c.source] = c.block[c.origin+c.shared-len(c.appendHeader(nil, c.shared)):]
		}
	}
	lastKey, records := bytes.Clone(m.item.Key), m.records
	var inputs []Input
	if inputs, m.err = m.Detour(lastKey, unread); m.err != nil {
		m.Stop()
		return
	}
	m.Reset(inputs, Range{From: lastKey})
	m.records = records
}

// appendHeader appends the header that the cursor's item has if it shares so many bytes.
func (c *cursor) appendHeader(dst []byte, shared int) []byte {
	return appendHeader(dst, shared, c.keyLen-shared, c.end-c.origin-c.keyLen, c.count)
}

// Unshare makes some items fit to start a run, by putting back what the first leaves out
// of lastKey. The two results belong end to end, and rest is not a copy.
func Unshare(items, lastKey []byte) (head, rest []byte) {
	c := cursor{block: items, keyLen: math.MaxInt}
	_, _ = c.step() // a damaged item shows when the run is read
	return append(c.appendHeader(nil, 0), lastKey[:c.shared]...), items[c.origin+c.shared:]
}
