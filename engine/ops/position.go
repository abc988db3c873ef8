package ops

import (
	"encoding/binary"
	"errors"
	"fmt"

	"linemill/engine"
	"linemill/engine/record"
	"linemill/sortx"
)

// This file puts records back into the input's order, after a sort by their keys.

// A Position orders records as the input has them: it is a map task's number, and then a
// record's number in that task, from 1.
type Position uint64

const (
	// PositionSize is the length of a position as a key.
	PositionSize = 8
	recordBits   = 38
	// BlockSize is how many bytes of pairs go to a sorter at a time.
	BlockSize = 64 << 10
)

// FirstPosition returns that of a task's first record.
func FirstPosition(task engine.Task) Position { return Position(task.Number)<<recordBits + 1 }

// CheckRoom returns an error unless so many more records of a task can have positions.
func (p Position) CheckRoom(task engine.Task, records int) error {
	if task.Number >= 1<<(64-recordBits)-1 || int(p>>recordBits) != int((p+Position(records))>>recordBits) {
		return errors.New("the input has more than the limit of 67 million splits, or one split more than 274 billion records")
	}
	return nil
}

func (p Position) String() string { return fmt.Sprintf("%d:%d", p>>recordBits, p%(1<<recordBits)) }

// InInputOrder returns the stage that sorts what a [Positioned] is given, and writes the records.
func InInputOrder(terminator []byte) engine.Stage {
	// No two keys are equal, so there is nothing to tally.
	return engine.Stage{Order: sortx.Order{HasPairs: true, Ties: sortx.ByArrival}, Reducers: 1, Reducer: Values(terminator)}
}

// A Positioned gathers pairs of a position and a record for a sorter.
type Positioned struct {
	Next  record.Sink
	block sortx.Block
}

// Add takes a record in two pieces that belong end to end.
func (p *Positioned) Add(position uint64, lead, rest []byte) error {
	b, start := &p.block, len(p.block.Data)
	b.Data = append(append(binary.BigEndian.AppendUint64(b.Data, position), lead...), rest...)
	if b.EndPair(start, start+PositionSize, start+PositionSize); len(b.Data) < BlockSize {
		return nil
	}
	return p.Flush()
}

// Flush hands on what has been gathered.
func (p *Positioned) Flush() error {
	defer p.block.Reset()
	return p.Next.Put(&p.block)
}
