package sortx

import "slices"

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

// Append appends a record's item to dst.
func (p *Presorted) Append(dst, record []byte) (_ []byte, err error) {
	key, shape := record, KeyShape{Lead: len(record)}
	if p.keyer != nil {
		if p.key, shape, err = p.keyer.AppendKey(p.key[:0], record); err != nil {
			return dst, err
		}
		key = p.key
	}
	shared := commonPrefix(p.greatest, key)
	inOrder := shared == len(p.greatest) || shared < len(key) && key[shared] > p.greatest[shared]
	if inOrder {
		p.greatest, p.group = append(p.greatest[:shared], key[shared:]...), shape.Group
	} else {
		shared, shape.Lead = len(p.greatest), 0
	}
	shared &^= column - 1

	suffix := p.greatest[shared:]
	dst = slices.Grow(dst, maxItemHeader+len(suffix)+Padding) // in one step, since a giant's copies add up
	if p.keyer == nil && inOrder {
		return append(appendHeader(dst, shared, len(suffix), 0, 1), suffix...), nil
	}
	l := layout{p.group, shape.Lead, len(p.greatest), shape.Form}
	dst = append(appendHeader(dst, shared, len(suffix), l.size()+l.tailSize(record), 1), suffix...)
	return l.appendTail(l.append(dst), record), nil
}
