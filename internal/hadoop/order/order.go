// Package order sorts and partitions records as Hadoop does.
//
// Hadoop's key-field comparator finds the fields anew in every comparison. Here
// they are found once, and written as a normalised key that the radix sort
// orders by its bytes. The hashes are Hadoop's to the bit, so a key lands in
// the same part file.
package order

import (
	"encoding/binary"
	"math"
	"unicode/utf16"
	"unicode/utf8"

	"linemill/internal/hadoop/wire"
	"linemill/sortx"
	"linemill/sortx/keys"
)

// New returns the order of records of a layout. A nil comparator orders keys by
// their bytes, and a nil partitioner is HashPartitioner. A group is one key.
func New(layout wire.Layout, comparator, partitioner *Fields) sortx.Order {
	if comparator == nil {
		comparator = &Fields{}
	}
	return sortx.Order{
		NewKeyer: func() sortx.Keyer { return &keyer{layout: layout, fields: comparator} },
		Hash: func(record []byte) uint32 {
			key, _ := layout.Split(record)
			return hash(key, layout.Key, partitioner) & math.MaxInt32
		},
	}
}

type keyer struct {
	layout wire.Layout
	fields *Fields
	text   []byte // of a key that is not text
}

// AppendKey appends the comparator's fields, and then the whole key. Hadoop leaves the order
// of ties open, and this order keeps each key's records together. If the normalised key starts
// with the same bytes as the record, those bytes are the lead, which is stored only once.
func (k *keyer) AppendKey(dst, record []byte) (_ []byte, shape sortx.KeyShape, _ error) {
	start := len(dst)
	key, _ := k.layout.Split(record)
	if len(k.fields.spans) > 0 {
		dst, shape.Lead = k.appendSpans(dst, key)
	}
	dst = sortx.AppendText(dst, key)
	if isCopy := len(dst) == start+len(key)+1; isCopy && k.layout.StartsWithKey() {
		shape.Lead = len(key)
	}
	shape.Group = len(dst) - start
	return dst, shape, nil
}

func (k *keyer) appendSpans(dst, key []byte) (_ []byte, lead int) {
	if k.layout.Key != wire.Text {
		k.text = k.layout.Key.AppendText(k.text[:0], key)
		key = k.text
	}
	for i := range k.fields.spans {
		s, start := &k.fields.spans[i], len(dst)
		text, present := k.fields.text(s, key)
		switch {
		case !present:
			dst = append(dst, 0, 0) // below the empty text, 0 1, and every number
		case s.numeric:
			dst = keys.AppendNumber(append(dst, 1), text)
		default:
			dst = append(sortx.AppendText(dst, text), 1)
			isCopy := len(dst) == start+len(text)+2 && !s.reverse
			if i == 0 && isCopy && s.startField == 1 && s.startByte == 1 && k.layout.Key == wire.Text && k.layout.StartsWithKey() {
				lead = len(text)
			}
		}
		if s.reverse {
			sortx.Reverse(dst[start:])
		}
	}
	return dst, lead
}

// hash is HashPartitioner's hash if fields is nil, and else KeyFieldBasedPartitioner's.
func hash(key []byte, t wire.Type, fields *Fields) (h uint32) {
	switch {
	case fields == nil && t == wire.Offset:
		return binary.BigEndian.Uint32(key[4:])
	case fields == nil:
		return HashBytes(1, key)
	case t != wire.Text:
		key = t.AppendText(nil, key)
	}
	if !utf8.Valid(key) {
		key = repaired(key)
	}
	if len(fields.spans) == 0 {
		return hashUTF16(key)
	}
	for i := range fields.spans {
		text, _ := fields.text(&fields.spans[i], key)
		h = HashBytes(h, text)
	}
	return h
}

// HashBytes continues Hadoop's hash h over data. HashPartitioner starts from 1.
func HashBytes(h uint32, data []byte) uint32 {
	for _, b := range data {
		h = 31*h + uint32(int8(b)) // Java's bytes are signed
	}
	return h
}

func hashUTF16(text []byte) (h uint32) {
	for _, r := range string(text) {
		if high, low := utf16.EncodeRune(r); high != utf8.RuneError {
			h, r = 31*h+uint32(high), low
		}
		h = 31*h + uint32(r)
	}
	return h
}

// repaired returns text as a Java string holds it, which is what the key-field
// partitioner hashes: one U+FFFD for each bad byte or unfinished character.
func repaired(text []byte) (valid []byte) {
	for len(text) > 0 {
		r, size := utf8.DecodeRune(text)
		for r == utf8.RuneError && size < len(text) && !utf8.FullRune(text[:size+1]) {
			size++
		}
		valid, text = utf8.AppendRune(valid, r), text[size:]
	}
	return valid
}
