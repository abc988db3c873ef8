package wire

import (
	"bytes"
	"fmt"

	"linemill/engine/input"
	"linemill/engine/record"
	"linemill/sortx"
)

// Delimited is the format of records that end in a text. The last may lack it.
type Delimited string

// Terminator implements [record.Format].
func (d Delimited) Terminator() []byte { return []byte(d) }

// Cut implements [record.Format].
func (d Delimited) Cut(spans []sortx.Span, data []byte, final bool) (_ []sortx.Span, used int, packed bool, err error) {
	for used < len(data) && len(spans) < record.MaxPerBlock {
		size := bytes.Index(data[used:], []byte(d))
		if size < 0 && !final {
			break
		} else if size < 0 {
			size = len(data) - used
		}
		spans = append(spans, sortx.Span{Start: uint32(used), End: uint32(used + size)})
		used = min(used+size+len(d), len(data))
	}
	return spans, used, false, nil
}

// NewCutter cuts between records: after every so many, or with 0 by the split size.
func (d Delimited) NewCutter(every int64) input.Cutter {
	if len(d) == 1 && every == 0 {
		return input.AfterByte(d[0])
	}
	return &markCutter{marks: []string{string(d)}, every: every}
}

// Enclosed is the format of records that run from one text through another, as
// an XML element does. What lies between them is skipped.
type Enclosed struct{ Begin, End string }

// Terminator implements [record.Format].
func (Enclosed) Terminator() []byte { return []byte{'\n'} }

// Cut implements [record.Format].
func (e Enclosed) Cut(spans []sortx.Span, data []byte, final bool) (_ []sortx.Span, used int, packed bool, err error) {
	for len(spans) < record.MaxPerBlock {
		skipped := bytes.Index(data[used:], []byte(e.Begin))
		if skipped < 0 && final {
			return spans, len(data), false, nil
		} else if skipped < 0 {
			return spans, max(used, len(data)-len(e.Begin)+1), false, nil
		}
		used += skipped
		inner := bytes.Index(data[used+len(e.Begin):], []byte(e.End))
		if inner < 0 {
			if final {
				err = fmt.Errorf("no %s closes the record that starts %.80q", e.End, data[used:])
			}
			break
		}
		end := used + len(e.Begin) + inner + len(e.End)
		spans, used = append(spans, sortx.Span{Start: uint32(used), End: uint32(end)}), end
	}
	return spans, used, false, err
}

// NewCutter cuts between records.
func (e Enclosed) NewCutter() input.Cutter { return &markCutter{marks: []string{e.Begin, e.End}} }

// A markCutter looks for each of its marks in turn, and may cut after the last. It must see
// the whole file: in "|||", only the bytes before tell which "||" is the mark.
type markCutter struct {
	marks      []string
	every      int64  // records in a split; 0 to go by its size
	found      int64  // marks so far
	unsearched []byte // the end of the last piece, where a mark may have begun
}

func (c *markCutter) Find(data []byte, from int) int {
	carried := len(c.unsearched)
	text, turns := append(c.unsearched, data...), int64(len(c.marks))
	for at := 0; ; {
		mark := c.marks[c.found%turns]
		i := bytes.Index(text[at:], []byte(mark))
		if i < 0 {
			c.unsearched = append(text[:0], text[max(at, len(text)-len(mark)+1):]...)
			return -1
		}
		at, c.found = at+i+len(mark), c.found+1
		if c.found%(turns*max(c.every, 1)) == 0 && (c.every > 0 || at-carried > from) {
			c.unsearched = text[:0]
			return at - carried
		}
	}
}
