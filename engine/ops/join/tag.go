package join

// This file turns a row into the pair that layout.go describes.

import (
	"bytes"
	"encoding/binary"
	"slices"

	"linemill/engine/table"
	"linemill/sortx"
)

// A tagger rewrites the rows of one side, for one goroutine.
type tagger struct {
	*layout
	side     *Side
	tag      byte
	kept     []int
	splitter *splitter
	form     sortx.Form

	// A row that is never written needs only its sort key, and a right row its key's
	// text only if it may be written alone.
	needsBody, needsKey bool
	mayCopy             bool // whether appendCopy suits the side
	isHeader            bool
	path                []byte // of the input
	keyText, spelled    []byte
	tagAt               int // where the last tag was appended
}

func (l *layout) newTagger(side int) *tagger {
	s := &l.Sides[side]
	t := &tagger{layout: l, side: s, tag: tags[side], kept: l.kept[side], splitter: &splitter{side: s}}
	if l.IgnoreCase {
		t.form = sortx.Folded
	}
	t.needsBody = !l.DropsPairs || s.KeepsUnpaired || l.survey != nil
	t.needsKey = s.KeepsUnpaired || side == Left && !l.DropsPairs
	isSeparated := s.Dialect.Syntax == table.Separated || s.Dialect.Syntax == table.CSV
	t.mayCopy = isSeparated && s.Dialect == l.Output && !s.IsWholeLine && len(s.Keys) == 1 && s.Derived == nil && !l.hasCells && l.Filler == ""
	return t
}

// growthSlack is about what tagging adds to a row. With room for that made at once, a
// giant row is not copied again as its block grows.
const growthSlack = 64

// add appends the tagged form of a record to out.
func (t *tagger) add(out *sortx.Block, text []byte) error {
	if t.side.Dialect.IsTable {
		text = bytes.TrimRight(text, "\r")
		if table.IsBlank(text, t.side.Dialect.Separator) {
			return nil
		}
	}
	start := len(out.Data)
	out.Data = slices.Grow(out.Data, len(text)+growthSlack)
	if t.mayCopy && t.isSpelledAsOutput(text) {
		out.Data = t.appendCopy(out.Data, text)
		out.EndPair(start, t.tagAt, t.tagAt+1)
		return nil
	}
	fields, err := t.splitter.split(text)
	if err != nil {
		return err
	}
	out.Data = t.appendFields(out.Data, fields)
	out.EndPair(start, t.tagAt, t.tagAt+1)
	return nil
}

func (t *tagger) isSpelledAsOutput(text []byte) bool {
	switch {
	case len(text) == 0:
		return false
	case t.Output.Syntax == table.CSV && (bytes.IndexByte(text, '"') >= 0 || bytes.IndexByte(text, '\r') >= 0):
		return false
	}
	return t.Width == OfEachRow || bytes.Count(text, []byte{t.Output.Separator})+1 == len(t.side.Header)
}

// appendCopy does the work of appendFields without splitting the record: the body is
// the text before the key, and the text after it.
func (t *tagger) appendCopy(dst, text []byte) []byte {
	separator := t.Output.Separator
	var before []byte
	rest := text
	for range t.side.Keys[0] {
		end := bytes.IndexByte(rest, separator)
		if end < 0 {
			before, rest = text, nil
			break
		}
		before, rest = text[:len(text)-len(rest)+end], rest[end+1:]
	}
	end := bytes.IndexByte(rest, separator)
	if end < 0 {
		end = len(rest)
	}
	key, start := rest[:end], len(dst)
	dst = t.form.AppendText(dst, key)
	isCopy := t.form == sortx.Plain && len(dst)-start == len(key)+1
	dst = t.appendTag(dst, key, isCopy)
	if !t.needsBody {
		return dst
	}
	if before != nil {
		dst = append(append(dst, separator), before...)
	}
	return append(dst, rest[end:]...)
}

func (t *tagger) appendFields(dst []byte, fields [][]byte) []byte {
	start := len(dst)
	for _, field := range t.side.Keys {
		dst = t.form.AppendText(dst, t.value(fields, field))
	}
	keyText := t.spell(fields, t.side.Keys[0])
	if len(t.side.Keys) > 1 {
		t.keyText = t.keyText[:0]
		for _, field := range t.side.Keys {
			t.keyText = append(append(t.keyText, t.spell(fields, field)...), t.Output.Separator)
		}
		keyText = t.keyText[:len(t.keyText)-1]
	}
	dst = t.appendTag(dst, keyText, bytes.Equal(keyText, dst[start:len(dst)-1]))

	switch {
	case !t.needsBody:
	case t.keepsAll():
		for field := range fields {
			if t.hasCells || !slices.Contains(t.side.Keys, field) {
				dst = t.appendToBody(dst, fields, field)
			}
		}
	default:
		for _, field := range t.kept {
			dst = t.appendToBody(dst, fields, field)
		}
	}
	return dst
}

// appendTag appends the tag, and the key's text unless the sort key is a copy of it.
func (t *tagger) appendTag(dst, keyText []byte, isCopy bool) []byte {
	if t.tagAt = len(dst); isCopy || !t.needsKey {
		return append(dst, t.tag, 0)
	}
	return append(binary.AppendUvarint(append(dst, t.tag), uint64(len(keyText)+1)), keyText...)
}

func (t *tagger) appendToBody(dst []byte, fields [][]byte, field int) []byte {
	text := t.spell(fields, field)
	if t.hasCells {
		return appendCell(dst, text)
	}
	return append(append(dst, t.Output.Separator), text...)
}

// spell returns a field as the output has it, valid until the next call.
func (t *tagger) spell(fields [][]byte, field int) []byte {
	value := t.value(fields, field)
	switch {
	case len(value) == 0:
		return t.filler
	case t.Output.Syntax == table.CSV:
		t.spelled = t.Output.AppendValue(t.spelled[:0], value)
		return t.spelled
	case t.side.Dialect.Syntax != table.JSON:
		return value
	case field < len(fields)-1:
		t.spelled = t.side.Dialect.AppendValue(t.spelled[:0], value)
		return t.spelled
	case bytes.IndexByte(value, '\t') >= 0: // in a whole record, a tab can only be white space
		return bytes.ReplaceAll(value, []byte{'\t'}, []byte{' '})
	}
	return value
}

// value returns a row's field, which is empty if the row lacks it.
func (t *tagger) value(fields [][]byte, field int) []byte {
	switch {
	case field >= len(fields):
		return nil
	case field >= 0:
		return fields[field]
	}
	column := &t.side.Derived[Key-field-1]
	if t.isHeader {
		return []byte(column.Name())
	}
	return t.side.Dialect.Derive(column, t.value(fields, column.Start.Field-1), t.path)
}
