package sortx

import (
	"encoding/binary"
	"slices"
)

// A Presorted encodes records that already come in order, as the items of one run.
//
// A merge takes a record that is less than an earlier one of its file straight
// after the record before it. So such a record is given the greatest key so far,
// which costs nothing to repeat, and travels whole in its item's value.
type Presorted struct {
	keyer    Keyer // nil if a record is its own key
	greatest []byte
	group    int // of greatest
	key      []byte
}

// NewPresorted returns an encoder for one run. The order must have no partitions;
// if it has a Keyer, ties must go by arrival.
func (o *Order) NewPresorted() *Presorted {
	if o.NewKeyer == nil {
		return &Presorted{}
	}
	return &Presorted{keyer: o.NewKeyer()}
}

// Append appends the items of a block's first records to dst, until that is longer than
// size. It returns how many, and leaves Padding after them.
func (p *Presorted) Append(dst []byte, block *Block, size int) (_ []byte, taken int, err error) {
	if p.keyer == nil {
		dst, taken = p.appendOrdered(dst, block, size)
	}
	for ; taken < len(block.Spans) && len(dst) <= size && err == nil; taken++ {
		dst, err = p.append(dst, block.Record(taken))
	}
	return slices.Grow(dst, Padding), taken, err
}

// appendOrdered is append for records that are their own keys, for as long as they are short
// and in order. It compares each with the last where that lies, which halves the time.
func (p *Presorted) appendOrdered(dst []byte, block *Block, size int) (_ []byte, taken int) {
	dst = slices.Grow(dst, min(size, 2*len(block.Data))+Padding)
	data, last, at := block.Data, p.greatest, len(dst)
	for _, span := range block.Spans {
		record := data[span.Start:span.End]
		if at > size || at+Padding > cap(dst) || len(record) > shortLine {
			break
		}
		shared := commonPrefix(last, record)
		if !follows(record, last, shared) {
			break
		}
		shared = wholeColumns(shared)
		it, suffix := (*shortItem)(dst[at:at+Padding]), record[shared:]
		binary.LittleEndian.PutUint32(it[:], packHeader(shared/column, len(suffix), 0, 1))
		if cap(suffix) >= len(shortBytes{}) {
			copyShort((*shortBytes)(it[shortHeader:]), (*shortBytes)(suffix[:len(shortBytes{})]), len(suffix))
		} else {
			copy(it[shortHeader:], suffix)
		}
		last, at, taken = record, at+shortHeader+len(suffix), taken+1
	}
	if taken > 0 {
		p.greatest = append(p.greatest[:0], last...)
	}
	return dst[:at], taken
}

func (p *Presorted) append(dst, record []byte) (_ []byte, err error) {
	key, shape := record, KeyShape{Lead: len(record)}
	if p.keyer != nil {
		if p.key, shape, err = p.keyer.AppendKey(p.key[:0], record); err != nil {
			return dst, err
		}
		key = p.key
	}
	shared := commonPrefix(p.greatest, key)
	inOrder := follows(key, p.greatest, shared)
	if inOrder {
		p.greatest, p.group = append(p.greatest[:shared], key[shared:]...), shape.Group
	} else {
		shared, shape.Lead = len(p.greatest), 0
	}
	shared = wholeColumns(shared)

	suffix := p.greatest[shared:]
	dst = slices.Grow(dst, maxItemHeader+len(suffix)+Padding) // in one step, since a giant's copies add up
	if p.keyer == nil && inOrder {
		return append(appendHeader(dst, shared, len(suffix), 0, 1), suffix...), nil
	}
	l := layout{p.group, shape.Lead, len(p.greatest), shape.Form}
	dst = append(appendHeader(dst, shared, len(suffix), l.size()+l.tailSize(record), 1), suffix...)
	return l.appendTail(l.append(dst), record), nil
}
