package cluster

// This file turns the engine's items into pairs, which reach a reduce task in the byte order
// of their keys:
//
//	report  key: 0 | task                               value: gob
//	item    key: 1 | the item's key | [task | serial]   value: count | the item's value
//
// The item's key is escaped and terminated, so that nothing after it changes its order. The
// task's number and the serial keep ties in input order, if that matters. Every map task sends
// a report to every reduce task, and reports sort first. So no partition is ever empty, which
// matters because Hadoop drops the counters of an empty one.

import (
	"bytes"
	"encoding/binary"
	"encoding/gob"
	"errors"
	"io"
	"slices"

	"linemill/engine"
	"linemill/sortx"
)

const (
	reportTag = 0
	itemTag   = 1
)

// A report is what one of the cluster's map tasks tells a reduce task.
type report struct {
	Task int
	engine.Findings
	// Receipt is sent only to partition 0, so that it counts once.
	Receipt receipt
}

// A sender writes a map task's output.
type sender struct {
	out          pairWriter
	task         int
	keepsArrival bool

	serial     uint64
	key, value []byte
}

func (s *sender) sendItem(partition int, it *sortx.Item) error {
	s.key = sortx.AppendText(append(s.key[:0], itemTag), it.Key)
	if s.keepsArrival {
		s.key = binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint32(s.key, uint32(s.task)), s.serial)
		s.serial++
	}
	s.value = append(binary.AppendUvarint(s.value[:0], it.Count), it.Value...)
	return s.out.write(partition, s.key, s.value)
}

func (s *sender) sendReport(findings engine.Findings, done receipt, partitions int) error {
	key := binary.BigEndian.AppendUint32([]byte{reportTag}, uint32(s.task))
	for partition := range partitions {
		var encoded bytes.Buffer
		err := gob.NewEncoder(&encoded).Encode(report{s.task, findings, done})
		if err == nil {
			err = s.out.write(partition, key, encoded.Bytes())
		}
		if err != nil {
			return err
		}
		done = receipt{}
	}
	return nil
}

// A receiver reads a reduce task's input: first all reports, then the items.
type receiver struct {
	read pairSource
	item sortx.Item

	// The last pair that was read, or the error in its place. isAhead says that it awaits readItem.
	key, value []byte
	err        error
	isAhead    bool
}

func (r *receiver) readReports() (reports []report, err error) {
	for {
		r.key, r.value, r.err = r.read()
		if r.isAhead = r.err != nil || len(r.key) == 0 || r.key[0] != reportTag; r.isAhead {
			if errors.Is(r.err, io.EOF) {
				return reports, nil
			}
			return reports, r.err
		}
		var next report
		if gob.NewDecoder(bytes.NewReader(r.value)).Decode(&next) != nil {
			return nil, errGarbled
		}
		reports = append(reports, next)
	}
}

// readItem returns the next item, which is valid until the next call; or io.EOF.
func (r *receiver) readItem() (*sortx.Item, error) {
	if !r.isAhead {
		r.key, r.value, r.err = r.read()
	}
	if r.isAhead = false; r.err != nil {
		return nil, r.err
	}
	count, size := binary.Uvarint(r.value)
	if len(r.key) == 0 || r.key[0] != itemTag || !slices.Contains(r.key, 0) || size <= 0 {
		return nil, errGarbled
	}
	r.item.Key, _ = sortx.CutText(r.key[1:])
	r.item.Value, r.item.Count = r.value[size:], count
	return &r.item, nil
}
