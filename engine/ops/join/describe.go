package join

// This file shows the records of the shuffle to people.

import (
	"bytes"
	"fmt"
	"slices"

	"linemill/sortx"
)

// DescribeKey returns the key by which a record of the shuffle is paired.
func (j Join) DescribeKey(record []byte) []byte {
	var values [][]byte
	for range j.Sides[Left].Keys {
		if bytes.IndexByte(record, 0) < 0 { // just the start of a long record was kept
			values = append(values, record)
			break
		}
		var value []byte
		value, record = sortx.CutText(record)
		values = append(values, value)
	}
	return bytes.Join(values, []byte{j.Output.Separator})
}

// Describe returns a record of the shuffle, or its start, as "(SIDE) KEY FIELDS".
func (j Join) Describe(record []byte) []byte {
	key, rest := j.DescribeKey(record), record
	for range j.Sides[Left].Keys {
		_, rest, _ = bytes.Cut(rest, []byte{0})
	}
	if len(rest) < 2 {
		return key
	}
	var r row
	r.set(record[:len(record)-len(rest)], rest[1:])
	if newLayout(&j).hasCells {
		r.body = bytes.Join(slices.Insert(appendCells(nil, r.body), 0, nil), []byte{j.Output.Separator})
	}
	return fmt.Appendf(nil, "(%d) %s%s", 1+bytes.IndexByte(tags[:], rest[0]), key, r.body)
}
