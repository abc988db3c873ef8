package sortx

import "encoding/binary"

const (
	// shortLine is the longest key, and fewRepeats the greatest count, that AppendLines takes.
	shortLine, fewRepeats = 0xff, 4
	// lineRoom is the spare capacity that it needs for one item.
	lineRoom = fewRepeats * len(shortRoom{})
)

// AppendLines is Next and [Order.AppendRecord] in one loop, for records that stand
// plainly in their keys. It appends each with a terminator, until dst has the given
// size. A tail is put together where it belongs, from the tail before and its run's
// suffix. That spares a copy and three calls, which are a quarter of a merge.
//
// dst must end with the line of the item that Next returned last. The loop also
// stops at any other kind of item, and at a block's end; Next goes on there.
func (m *Merger) AppendLines(dst []byte, o *Order, terminator byte, size int) []byte {
	l, ok := o.plainLayout(m.item.Value)
	if size = min(size, cap(dst)-lineRoom); !ok || len(m.item.Key) > shortLine || len(dst) >= size {
		return dst
	}
	// Of the last key, the normalised part is kept up to date, and its tail is in the last line.
	key, keyLen, normal, at := roomAt(m.item.Key, 0), len(m.item.Key), l.normal, len(dst)
	last := roomAt(dst, at-1-(l.lead+keyLen-normal))
	for at < size && m.advance() {
		number := m.winner & m.numbers
		c := &m.cursors[number]
		if number == m.limit || c.count > fewRepeats || c.keyLen > shortLine || c.shared > keyLen {
			m.isWinnerOut = false
			break
		}
		line, suffix, shared, length := roomAt(dst, at), roomAt(c.block, c.origin+c.shared), c.shared, c.keyLen
		if value := c.end - c.origin - length; value == 0 {
			if shared > 0 {
				copyShort(line.at(0), last.at(0), shared)
			}
			copyShort(line.at(shared), suffix.at(0), length-shared)
		} else if l, ok := o.plainLayout(suffix.at(length - shared)[:uint8(min(value, 0xff))]); ok {
			if normal = l.normal; shared < normal {
				copyShort(key.at(shared), suffix.at(0), normal-shared)
			}
			if l.lead > 0 {
				copyShort(line.at(0), key.at(o.partitionBytes()), l.lead)
			}
			if shared > normal {
				copyShort(line.at(l.lead), last.at(l.lead), shared-normal)
			}
			from := max(shared, normal)
			copyShort(line.at(l.lead+from-normal), suffix.at(from-shared), length-from)
			length += l.lead - normal
		} else {
			m.isWinnerOut = false
			break
		}
		line[uint8(length)] = terminator
		last, keyLen, at = line, c.keyLen, at+length+1
		m.records += int64(c.count)
		for n := c.count; n > 1; n-- {
			copyShort(roomAt(dst, at).at(0), line.at(0), length+1)
			at += length + 1
		}
	}
	m.item.Key = append(m.item.Key[:normal], dst[at-1-(keyLen-normal):at-1]...)
	return dst[:at]
}

// plainLayout returns the layout of an item with the given value, if its record is
// its lead and its key's tail, as they stand.
func (o *Order) plainLayout(value []byte) (_ layout, ok bool) {
	if len(value) != shortLayout {
		return layout{}, len(value) == 0
	}
	l := unpackLayout(binary.LittleEndian.Uint32(value))
	return l, l.form == Plain && o.ties() == ByRecord
}
