package table

import (
	"bytes"
	"iter"

	"linemill/engine/input"
	"linemill/engine/record"
)

// topLines reads the start of a text, line by line. What it returns never depends on
// how much a pipe happens to have delivered. After an error, the text seems to end.
type topLines struct {
	text       input.Text
	terminator byte
	err        error
}

func (t *topLines) peek(n int) []byte {
	if t.err != nil {
		return nil
	}
	var data []byte
	data, t.err = t.text.Peek(n)
	return data
}

// startsWith reports whether the text has the prefix at an offset. It waits for a
// byte only if all before it match.
func (t *topLines) startsWith(at int, prefix string) bool {
	for i := range len(prefix) {
		if data := t.peek(at + i + 1); len(data) <= at+i || data[at+i] != prefix[i] {
			return false
		}
	}
	return true
}

// lineEnd returns where the line that starts at an offset ends, past its terminator.
func (t *topLines) lineEnd(at int) int {
	end, ok := t.find(at, input.AfterByte(t.terminator), record.MaxSize+1)
	if !ok {
		t.err = record.ErrTooLong
	}
	return end
}

// recordEnd is lineEnd for a CSV record. A quote that stays open for megabytes is
// taken for data here; parsing the header then refuses it.
func (t *topLines) recordEnd(at int, format csvFormat) int {
	const longestQuoted = 4 << 20
	line := t.lineEnd(at)
	if end, ok := t.find(at, format.newCutter(), line-at+longestQuoted); ok {
		return end
	}
	return line
}

// find returns the first cut after an offset, or the end of the text, unless that is
// more than limit bytes away.
func (t *topLines) find(at int, cutter input.Cutter, limit int) (end int, ok bool) {
	for end = at; end-at <= limit; {
		data := t.peek(end + 1)
		if len(data) <= end {
			return end, true
		}
		if cut := cutter.Find(data[end:], 0); cut >= 0 {
			return end + cut, end+cut-at <= limit
		}
		end = len(data)
	}
	return at, false
}

// bytes returns text that has been seen. It is valid until more is read.
func (t *topLines) bytes(from, to int) []byte {
	data := t.peek(to)
	return data[min(from, len(data)):min(to, len(data))]
}

// trimmed is bytes without a line end.
func (t *topLines) trimmed(from, to int) []byte {
	return trimReturns(bytes.TrimSuffix(t.bytes(from, to), []byte{t.terminator}))
}

// A line is a record near the top of a text, as one dialect reads it.
type line struct {
	start, end int
	dialect    Dialect
	values     []string
	// extent is the number of values up to the last that is not blank, and count of those that are not.
	extent, count int
}

// read returns the record at an offset. It has no values at the end of the text.
func (t *topLines) read(at int, d Dialect) line {
	l := line{start: at, end: t.lineEnd(at), dialect: d}
	if d.Syntax == CSV {
		l.end = t.recordEnd(at, csvFormat(d.Separator))
	}
	if l.end > at {
		l.split(t.trimmed(at, l.end))
	}
	return l
}

func (l *line) split(text []byte) {
	l.values, l.extent, l.count = l.dialect.Split(text), 0, 0
	for i, value := range l.values {
		if !IsBlank([]byte(value), ' ') {
			l.extent, l.count = i+1, l.count+1
		}
	}
}

// rows yields up to so many records from an offset on, without the blank ones.
func (t *topLines) rows(at int, d Dialect, most int) iter.Seq[line] {
	return func(yield func(line) bool) {
		for range most {
			row := t.read(at, d)
			if row.end == at || row.count > 0 && !yield(row) {
				return
			}
			at = row.end
		}
	}
}

// firstRow has no values if none follows soon after an offset.
func (t *topLines) firstRow(at int, d Dialect) line {
	for row := range t.rows(at, d, topFew) {
		return row
	}
	return line{}
}

// startsWithOneField looks at the first line that is not blank. It keeps no value, since a line may have millions.
func (t *topLines) startsWithOneField(at int, d *Dialect) bool {
	at = t.skipBlankLines(at)
	end := t.lineEnd(at)
	if d.Syntax == CSV {
		end = t.recordEnd(at, csvFormat(d.Separator))
	}
	row := Row{wanted: 1}
	return row.Parse(d, t.trimmed(at, end)) == nil && row.Len() < 2
}
