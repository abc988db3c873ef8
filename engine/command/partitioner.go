package command

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"strconv"
	"strings"

	"linemill/engine"
	"linemill/engine/proc"
	"linemill/engine/record"
	"linemill/sortx"
	"linemill/spill"
)

// A Partitioner runs a command for each map task. The command is given the number of
// reducers as an argument, reads records, and prints the partition of each on a line.
type Partitioner struct {
	Command *proc.Command
	// Fold writes the records for the command, once each; nil writes them as they are.
	Fold func(*sortx.Order) spill.Fold
}

// Traits implements [engine.Reducer].
func (p Partitioner) Traits() engine.ReducerTraits { return engine.ReducerTraits{Command: p.Command} }

// Reduce implements [engine.Reducer]. It merges the records twice at once: to feed the
// command, and to meet its answers. So no record waits in memory, however far ahead the command reads.
func (p Partitioner) Reduce(ctx context.Context, a *engine.ReduceAttempt) error {
	reducers := a.Plan.Job().First().Reducers
	_, err := run(ctx, a.Attempt, p.Command.WithArgument(strconv.Itoa(reducers)), feedSorted(a, p.Fold), func(r io.Reader) error {
		answers := &answers{lines: bufio.NewScanner(r), reducers: reducers, records: a.Records}
		pair := func(in *sortx.Merger, _ *spill.Output) error {
			return answers.pair(a.Order, in, record.WithoutIndexes(a.Out))
		}
		if err := a.Merge(ctx, pair, io.Discard); err != nil {
			return err
		}
		if answers.lines.Scan() {
			return fmt.Errorf("the partitioner printed more lines than the %d records it was given", answers.records)
		}
		return answers.lines.Err()
	})
	return err
}

// answers are what a partitioner command prints.
type answers struct {
	lines         *bufio.Scanner
	reducers      int
	records, read int64
}

func (p *answers) pair(order *sortx.Order, in *sortx.Merger, sink record.Sink) error {
	var block sortx.Block
	for it := in.Next(); it != nil; it = in.Next() {
		for range it.Count {
			start := len(block.Data)
			block.Data = order.AppendRecord(block.Data, it)
			block.End(start)
			partition, err := p.next(block.Data[start:])
			if err != nil {
				return err
			}
			block.Partitions = append(block.Partitions, partition)
			if len(block.Data)+len(block.Spans) >= 32<<10 {
				if err := sink.Put(&block); err != nil {
					return err
				}
				block.Reset()
			}
		}
	}
	return sink.Put(&block)
}

func (p *answers) next(record []byte) (uint16, error) {
	if !p.lines.Scan() {
		if err := p.lines.Err(); err != nil {
			return 0, fmt.Errorf("reading the partitioner's output: %w", err)
		}
		return 0, fmt.Errorf("the partitioner printed %d lines for %d records; it must print one for each", p.read, p.records)
	}
	p.read++
	n, err := strconv.ParseUint(strings.TrimSpace(p.lines.Text()), 10, 16)
	if err != nil || int(n) >= p.reducers {
		return 0, fmt.Errorf("the partitioner printed %.40q for the record %.200q; want a number from 0 to %d", p.lines.Text(), record, p.reducers-1)
	}
	return uint16(n), nil
}
