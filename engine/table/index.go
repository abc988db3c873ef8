package table

import (
	"math"

	"linemill/engine/record"
	"linemill/sortx"
)

// maxIndexed keeps the index of a giant record from being built.
const maxIndexed = 1 << 20

// A fieldIndex is the places of all separators in a block, found 64 bytes at a time.
// A search for each field would spend most of its time getting started.
type fieldIndex struct {
	separators []uint32 // and then a sentinel
	own        []uint32
	passed     int // those before the next record
	last       int // how many the record before had
}

// build indexes a block, unless an earlier step has, or reports that its records must be
// parsed one by one.
func (x *fieldIndex) build(block *sortx.Block, d *Dialect) bool {
	x.passed = 0
	switch {
	case block.Separators != nil:
		x.separators = block.Separators
		return true
	case len(block.Data) > maxIndexed:
		return false
	case d.Syntax == Separated:
		x.own = record.AppendIndexes(x.own[:0], block.Data, d.Separator)
	case d.Syntax == CSV && block.Packed:
		x.own = csvFormat(d.Separator).appendSeparators(x.own[:0], block.Data)
	default:
		return false
	}
	x.own = append(x.own, math.MaxUint32)
	x.separators = x.own
	return true
}

func (x *fieldIndex) isEmpty() bool { return len(x.separators) == 1 }

// within returns the separators of a record. Records must be asked for in order.
func (x *fieldIndex) within(span sortx.Span) []uint32 {
	separators, first := x.separators, x.passed
	for separators[first] < span.Start {
		first++
	}
	// Most records have as many fields as the one before.
	end := first + x.last
	if end >= len(separators) || separators[end] < span.End || end > first && separators[end-1] >= span.End {
		for end = first; separators[end] < span.End; {
			end++
		}
		x.last = end - first
	}
	x.passed = end
	return separators[first:end]
}

// evenlyWithin is within for many records, if each has the same number of separators as
// the record before. Otherwise that number is returned as 0.
func (x *fieldIndex) evenlyWithin(spans []sortx.Span) (separators []uint32, each int) {
	separators, each = x.separators[x.passed:], x.last
	if each == 0 || len(spans)*each >= len(separators) {
		return nil, 0
	}
	for i, span := range spans {
		if own := separators[i*each:][:each+1]; own[0] < span.Start || own[each-1] >= span.End || own[each] < span.End {
			return nil, 0
		}
	}
	x.passed += len(spans) * each
	return separators, each
}
