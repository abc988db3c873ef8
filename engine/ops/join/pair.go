package join

import (
	"bytes"
	"context"
	"io"

	"linemill/engine"
	"linemill/sortx"
	"linemill/spill"
)

// A reducer pairs the rows of each key.
type reducer struct{ *layout }

func (reducer) Traits() engine.ReducerTraits { return engine.ReducerTraits{} }

func (r reducer) Reduce(ctx context.Context, a *engine.ReduceAttempt) error {
	// One stream of output has no parts that await their turn, so that share of memory can hold right rows.
	budget := a.Plan.Budget()
	fold := func(in *sortx.Merger, out *spill.Output) error {
		p := &pairer{line: r.newLine(), order: a.Order, in: in, out: out, held: newHeldRows(a.Plan.Job().Disk, budget.Output/budget.Workers)}
		defer p.held.free()
		for p.item = in.Next(); p.item != nil; out.CountGroups(1) {
			if err := p.joinGroup(); err != nil {
				return err
			}
		}
		return nil
	}
	return a.Out.Take(nil, func(w io.Writer) error { return a.Merge(ctx, fold, w) })
}

// A pairer joins one range of keys.
type pairer struct {
	*line
	order *sortx.Order
	in    *sortx.Merger
	out   *spill.Output

	item *sortx.Item // the next to be dealt with, or nil
	key  []byte      // of the present group, with the tag that is expected
	held *heldRows
}

// joinGroup takes all items with the key of the next one.
func (p *pairer) joinGroup() error {
	p.key = append(p.key[:0], p.item.Key...)
	tag := len(p.key) - 1
	hasRight := p.key[tag] == rightTag
	if hasRight {
		if err := p.holdRightRows(); err != nil {
			return err
		}
		p.key[tag] = leftTag
	}

	var left, missing row
	for ; p.isAtKey(); p.item = p.in.Next() {
		_, rest, _ := p.order.Pair(p.item)
		left.set(p.key[:tag], rest)
		if hasRight && !p.DropsPairs {
			if err := p.writeWithHeld(&left); err != nil {
				return err
			}
		} else if !hasRight && p.Sides[Left].KeepsUnpaired {
			p.write(&left, &missing)
		}
	}
	// A merge that has failed may have withheld the left rows.
	if !left.isPresent && p.Sides[Right].KeepsUnpaired && p.in.Err() == nil {
		return p.writeWithHeld(&missing)
	}
	return nil
}

func (p *pairer) isAtKey() bool { return p.item != nil && bytes.Equal(p.item.Key, p.key) }

func (p *pairer) holdRightRows() error {
	p.held.reset()
	areWritten := !p.DropsPairs || p.Sides[Right].KeepsUnpaired
	for ; p.isAtKey(); p.item = p.in.Next() {
		if !areWritten {
			continue
		}
		_, rest, _ := p.order.Pair(p.item)
		if err := p.held.add(rest); err != nil {
			return err
		}
	}
	return nil
}

// writeWithHeld writes a line for each right row that is held.
func (p *pairer) writeWithHeld(left *row) error {
	if p.held.isSpooled() {
		if err := p.held.readSpooled(func(rows []byte) { p.writeWithEach(left, rows) }); err != nil {
			return err
		}
	}
	p.writeWithEach(left, p.held.recent)
	return nil
}

func (p *pairer) writeWithEach(left *row, rights []byte) {
	var right row
	for len(rights) > 0 {
		var rest []byte
		rest, rights = cutCell(rights)
		right.set(p.key[:len(p.key)-1], rest)
		p.write(left, &right)
	}
}

func (p *pairer) write(left, right *row) {
	isShortPair := !p.hasCells && left.isPresent && right.isPresent && len(left.key)+len(left.body)+len(right.body) < spill.SmallRecord
	if isShortPair {
		p.out.Buf = append(append(append(append(p.out.Buf, left.key...), left.body...), right.body...), p.Terminator)
	} else {
		for _, piece := range p.pieces(left, right) {
			p.out.Add(piece)
		}
	}
	p.out.End()
}
