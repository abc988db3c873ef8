package spill

import (
	"bytes"
	"math"

	"linemill/sortx"
)

// leastKeys passes on the items of the first few distinct keys, and makes the
// last of those the ceiling.
type leastKeys struct {
	sortx.Items
	left    int
	last    []byte // in the batch
	ceiling *[]byte
}

func (l *leastKeys) Next() *sortx.Item {
	it := l.Items.Next()
	if it == nil || l.last != nil && bytes.Equal(it.Key, l.last) {
		return it
	}
	if l.left == 0 {
		return nil
	}
	l.last = it.Key
	l.left--
	if l.left == 0 {
		*l.ceiling = append([]byte{}, it.Key...)
	}
	return it
}

// leastOfGroups passes on the items that hold the first few records of each group.
type leastOfGroups struct {
	sortx.Items
	order          *sortx.Order
	wanted, passed uint64
	group          []byte // in the batch
}

func (l *leastOfGroups) Next() *sortx.Item {
	shared := math.MaxInt // with the last item that was passed on
	for it := l.Items.Next(); it != nil; it = l.Items.Next() {
		if group := l.order.Group(it); !bytes.Equal(group, l.group) {
			l.group, l.passed = group, 0
		}
		if shared = min(shared, it.Shared); l.passed < l.wanted {
			l.passed, it.Shared = l.passed+it.Count, shared
			return it
		}
	}
	return nil
}
