package sortcmd

import (
	"bytes"
	"context"
	"fmt"
	"io"

	"linemill/engine/input"
	"linemill/engine/record"
	"linemill/engine/table"
	"linemill/internal/message"
	"linemill/sortx"
)

// checkOrder is -c and -C.
func (o *options) checkOrder(ctx context.Context, source *input.Source, set *table.Columns, headerLines int, stderr io.Writer) error {
	number, checker := headerLines, &orderChecker{strict: o.unique}
	if ties := o.ties(set); len(set.Keys) > 0 || ties != sortx.ByRecord {
		checker.keyer = newWholeKeyer(set, ties)
	}
	var coverage table.Coverage
	reader := set.NewReader()
	err := source.ScanFile(ctx, 0, nil, record.SinkFunc(func(b *sortx.Block) error {
		if set.Dialect.HasQuotes() {
			reader.Cover(&coverage, b)
		}
		inOrder, err := checker.check(b)
		number += inOrder
		if err != nil || inOrder == len(b.Spans) {
			return err
		}
		if !o.quiet {
			_, _ = fmt.Fprintf(stderr, "linemill: %s:%d: disorder: %s\n", source.Files[0].Path, number+1, b.Record(inOrder))
		}
		return message.ErrSaid
	}))
	if err == nil {
		return set.CheckFound(coverage)
	}
	return err
}

// An orderChecker compares each line with the one before.
type orderChecker struct {
	keyer   sortx.Keyer // nil if a line is its own key
	strict  bool        // whether equal keys are out of order
	started bool
	last    []byte
	buffers [2][]byte // for keys, in turn
	kept    []byte    // the last key of the block before
}

// check returns how many of a block's lines are in order.
func (c *orderChecker) check(b *sortx.Block) (inOrder int, err error) {
	for i := range b.Spans {
		key := b.Record(i)
		if c.keyer != nil {
			if key, _, err = c.keyer.AppendKey(c.buffers[i%2][:0], key); err != nil {
				return i, err
			}
			c.buffers[i%2] = key
		}
		if order := bytes.Compare(key, c.last); order < 0 || order == 0 && c.strict && c.started {
			return i, nil
		}
		c.last, c.started = key, true
	}
	c.kept = append(c.kept[:0], c.last...)
	c.last = c.kept
	return len(b.Spans), nil
}
