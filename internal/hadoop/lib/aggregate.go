// Package lib holds the Java classes of Hadoop's library that streaming jobs use
// in place of a command: the aggregate reducer, and field selection.
package lib

import (
	"bytes"
	"errors"
	"fmt"
	"strings"

	"linemill/engine/ops/aggregate"
	"linemill/internal/hadoop/wire"
	"linemill/sortx"
	"linemill/spill"
)

// An Aggregate is `-reducer aggregate`: each key, TYPE:NAME, says what to make of
// its values.
type Aggregate struct {
	Layout    wire.Layout // with keys and values of text
	Separator string      // of the part file
	MaxUnique int64       // where UniqValueCount stops
}

// An aggregator is given one key's values in the order of their bytes.
type aggregator interface {
	add(value []byte, times uint64) error
	appendResult(dst []byte) ([]byte, error)
}

func (a Aggregate) newAggregator(kind []byte) (aggregator, error) {
	switch strings.ToLower(string(kind)) {
	case "longvaluesum":
		return &long{how: aggregate.Sum}, nil
	case "longvaluemax":
		return &long{how: aggregate.Max}, nil
	case "longvaluemin":
		return &long{how: aggregate.Min}, nil
	case "doublevaluesum":
		return new(doubleSum), nil
	case "stringvaluemax":
		return &extreme{sign: 1}, nil
	case "stringvaluemin":
		return &extreme{sign: -1}, nil
	case "uniqvaluecount":
		return &unique{most: a.MaxUnique}, nil
	case "valuehistogram":
		return &histogram{open: map[int]int64{}, items: map[int64]int64{}}, nil
	}
	return nil, errKey
}

var errKey = errors.New("want TYPE:NAME, where TYPE is LongValueSum, LongValueMax, LongValueMin, DoubleValueSum, " +
	"StringValueMax, StringValueMin, UniqValueCount or ValueHistogram")

// Fold writes the lines of a part file.
func (a Aggregate) Fold(order *sortx.Order) spill.Fold {
	return func(in *sortx.Merger, out *spill.Output) error {
		var record, key, line []byte
		for groups := order.Groups(in); groups.Next(); {
			it := groups.Item()
			record = order.AppendRecord(record[:0], it)
			first, _ := a.Layout.Split(record)
			key = append(key[:0], first...)
			kind, name, hasColon := bytes.Cut(key, []byte(":"))
			if !hasColon {
				kind = nil
			}
			total, err := a.newAggregator(kind)
			for ; err == nil && it != nil; it = groups.Item() {
				record = order.AppendRecord(record[:0], it)
				_, value := a.Layout.Split(record)
				err = total.add(value, it.Count)
			}
			if err == nil {
				line, err = total.appendResult(append(append(line[:0], name...), a.Separator...))
			}
			if err != nil {
				return fmt.Errorf("aggregating the key %.200q: %w", key, err)
			}
			line = append(line, '\n')
			out.Repeat(1, line)
			out.CountGroups(1)
		}
		return nil
	}
}
