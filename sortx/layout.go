package sortx

// This file says where a record lies in its item. The record's lead is in the
// normalised key. Its tail is the lead's case bits, if the lead is folded, and
// then the rest of the record. Ties decides where the tail goes:
//
//	ByRecord          key: partition | normalised | tail             value: layout
//	ByRecordReversed  key: partition | normalised | tail, reversed   value: layout
//	ByArrival         key: partition | normalised                    value: layout | tail
//
// Only a rest that had to be escaped to be reversed is stored twice: it also
// follows the layout.

import "encoding/binary"

// A layout starts the value of every item that a Keyer has made.
type layout struct {
	group  int // where the group ends in the key
	lead   int // the lead's length
	normal int // where the normalised key ends
	form   Form
}

const (
	// A short layout is one word: the form, and ten bits for each length.
	shortLayout = 4
	// A long one has tooLong for its last length, and then all three in four bytes each.
	longLayout = 16
	tooLong    = 1<<10 - 1
)

func (l layout) size() int {
	if l.normal < tooLong {
		return shortLayout
	}
	return longLayout
}

func (l layout) append(dst []byte) []byte {
	if l.normal < tooLong {
		return binary.LittleEndian.AppendUint32(dst, uint32(int(l.form)|l.group<<2|l.lead<<12|l.normal<<22))
	}
	for _, n := range [...]int{int(l.form) | tooLong<<22, l.group, l.lead, l.normal} {
		dst = binary.LittleEndian.AppendUint32(dst, uint32(n))
	}
	return dst
}

func layoutOf(value []byte) layout {
	l := unpackLayout(binary.LittleEndian.Uint32(value))
	if l.normal == tooLong {
		return longLayoutOf(value)
	}
	return l
}

func unpackLayout(word uint32) layout {
	return layout{int(word >> 2 & tooLong), int(word >> 12 & tooLong), int(word >> 22), Form(word & 3)}
}

func longLayoutOf(value []byte) layout {
	word := func(i int) int { return int(binary.LittleEndian.Uint32(value[4*i:])) }
	return layout{word(1), word(2), word(3), Form(word(0) & 3)}
}

func (l layout) tailSize(record []byte) int { return l.form.caseSize(l.lead) + len(record) - l.lead }

// appendTail appends all of a record that its lead does not give back.
func (l layout) appendTail(dst, record []byte) []byte {
	if l.form&Folded != 0 {
		dst = appendCase(dst, record[:l.lead])
	}
	if l.lead == len(record) {
		return dst
	}
	return append(dst, record[l.lead:]...)
}

// appendReversedTail is appendTail for ByRecordReversed. It also returns the rest
// of the record, if that cannot simply be read back.
func (l layout) appendReversedTail(dst, record []byte) (_, escaped []byte) {
	if l.form&Folded != 0 {
		start := len(dst)
		dst = appendCase(dst, record[:l.lead])
		Reverse(dst[start:])
	}
	start, rest := len(dst), record[l.lead:]
	if dst = Reversed.AppendText(dst, rest); len(dst)-start > len(rest)+1 {
		return dst, rest
	}
	return dst, nil
}

// Record returns an item's record, in two pieces that belong end to end. They are
// valid as long as the item is.
func (o *Order) Record(it *Item) (lead, rest []byte) {
	if len(it.Value) == 0 {
		return nil, it.Key
	}
	l := layoutOf(it.Value)
	if l.form != Plain || o.ties() == ByRecordReversed {
		it.decoded = o.AppendRecord(it.decoded[:0], it)
		return nil, it.decoded
	}
	return it.Key[o.partitionBytes():][:l.lead], o.tail(it, l)
}

// AppendRecord appends an item's record to dst.
func (o *Order) AppendRecord(dst []byte, it *Item) []byte {
	if len(it.Value) == 0 {
		return append(dst, it.Key...)
	}
	l := layoutOf(it.Value)
	tail, tailForm := o.tail(it, l), Plain
	if o.ties() == ByRecordReversed {
		tailForm = Reversed
	}
	cases, rest := tail[:l.form.caseSize(l.lead)], tail[l.form.caseSize(l.lead):]
	if l.lead > 0 {
		dst = l.form.appendUndone(dst, it.Key[o.partitionBytes():][:l.lead], cases, byte(tailForm.inverse()))
	}
	switch {
	case len(rest) == 0:
		return dst
	case tailForm == Plain:
		return append(dst, rest...)
	case len(it.Value) > l.size():
		return append(dst, it.Value[l.size():]...)
	}
	return Reversed.appendUndone(dst, rest[:len(rest)-1], nil, 0)
}

func (o *Order) tail(it *Item, l layout) []byte {
	if o.ties() == ByArrival {
		return it.Value[l.size():]
	}
	return it.Key[l.normal:]
}

// ties is ByArrival for an order without a Keyer, whose items have a layout only
// if a [Presorted] found them out of order.
func (o *Order) ties() Ties {
	if o.NewKeyer == nil {
		return ByArrival
	}
	return o.Ties
}

// Group returns the part of an item's key that a reducer groups by.
func (o *Order) Group(it *Item) []byte {
	if o.HasPairs {
		_, _, group := o.Pair(it)
		return it.Key[:o.partitionBytes()+group]
	}
	if o.NewKeyer == nil {
		return it.Key
	}
	return it.Key[:layoutOf(it.Value).group]
}
