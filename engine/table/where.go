package table

// This file keeps the rows that pass some tests.

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"linemill/engine/decimal"
	"linemill/engine/record"
	"linemill/sortx"
	"linemill/sortx/keys"
)

// TestSyntax shows how a test is written.
const TestSyntax = "want a column, one of = != < <= > >= ~ !~, and a text, as in status=paid or 'amount>=100'"

// A Where is some tests, all of which a row must pass. They are tried in order, and a row
// that fails one is not shown to the next.
type Where struct {
	// Columns has a key for each test.
	Columns Columns
	// SkipsBlankRows drops those too: see [Table.SkipsBlankRows].
	SkipsBlankRows bool
	tests          []test
}

type test struct {
	// allows has 1 for each side of the text on which a value passes; a branch on a bool would be
	// mispredicted. For a search, a value that matches is at the text, and any other above it.
	allows     [decimal.Sides]uint8
	isOrdering bool
	text       []byte
	pattern    *regexp.Regexp // or nil
}

var comparisons = map[string][decimal.Sides]uint8{
	"=": {decimal.At: 1}, "!=": {decimal.Below: 1, decimal.Above: 1},
	"<": {decimal.Below: 1}, "<=": {decimal.Below: 1, decimal.At: 1},
	">": {decimal.Above: 1}, ">=": {decimal.Above: 1, decimal.At: 1},
	"~": {decimal.At: 1}, "!~": {decimal.Above: 1},
}

// The column may hold an operator only within the quotes of a JSON path.
var testSyntax = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?s)^((?:"[^"]*"|.)+?)(\s*)(==|=~|=<|=>|<>|!=|!~|<=|>=|=|<|>|~)(.*)$`)
})

// Add reads a test. If named is set, its column may go by name.
func (w *Where) Add(spec string, named, decimalComma bool) (err error) {
	m := testSyntax().FindStringSubmatch(spec)
	if m == nil {
		return errors.New(TestSyntax)
	}
	operator, text := m[3], m[4]
	if m[2] != "" { // the operator stands between blanks
		text = strings.TrimLeft(text, " ")
	}
	allows, isKnown := comparisons[operator]
	t := test{allows: allows, isOrdering: strings.ContainsAny(operator, "<>"), text: []byte(text)}
	isSearch := strings.HasSuffix(operator, "~")
	switch _, notANumber := decimal.Parse(t.text); {
	case !isKnown || strings.ContainsAny(m[1][:1], "=!<>~"):
		return errors.New(TestSyntax)
	case text == "" && (t.isOrdering || isSearch):
		return fmt.Errorf("%s needs a text; to test for a missing value, write %s= or %[2]s!=", operator, m[1])
	case len(text) > 1 && !isSearch && text[0] == text[len(text)-1] && (text[0] == '"' || text[0] == '\''):
		return fmt.Errorf("a text is written without quotes, as in %s%s%s; to find quotes, use ~", m[1], operator, text[1:len(text)-1])
	case t.isOrdering && notANumber != nil && !errors.Is(notANumber, decimal.ErrNotANumber):
		return fmt.Errorf("%.40q %w", text, notANumber)
	case t.isOrdering && isDressedNumber(text, decimalComma):
		return fmt.Errorf("%q would be compared as text: write a number with no thousands separator or unit, and with a point unless you add --decimal-comma", text)
	case t.isOrdering && yearLast().MatchString(text):
		return fmt.Errorf("%q would be compared as text, which orders dates only if the year comes first; test parts, as in 'date[6:]=2026'", text)
	case isSearch:
		if t.pattern, err = regexp.Compile(text); err != nil {
			return errors.New(strings.TrimPrefix(err.Error(), "error parsing regexp: "))
		}
	}
	column, err := keys.ParseColumn(m[1], named)
	w.Columns.Keys, w.tests = append(w.Columns.Keys, column), append(w.tests, t)
	return err
}

var yearLast = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\d\d?[./-]\d\d?[./-]\d{4}\b`) })

// isDressedNumber finds a text such as 1,000 or $50. One with only points may be a date or a version.
func isDressedNumber(text string, decimalComma bool) bool {
	_, err := decimal.Parse(keys.AppendWithPoint(nil, []byte(text)))
	return strings.ContainsAny(text, ",$€£%") && strings.ContainsAny(text, "0123456789") && strings.Trim(text, "+-0123456789.,$€£% ") == "" && (err != nil || !decimalComma)
}

// Transform is a [record.Transform], once the columns are resolved.
func (w *Where) Transform(next record.Sink) record.Sink {
	columns := w.Columns
	columns.Dialect.IsTable = true // in any text, the CR of a CRLF is no part of a value
	f := &filter{
		Where: w, picker: NewPicker(&columns),
		numbers: decimal.Reader{Missing: columns.Missing, DecimalComma: columns.Dialect.DecimalComma},
	}
	for _, t := range w.tests {
		f.bounds = append(f.bounds, f.numberIn(t))
	}
	var kept sortx.Block
	var sources []int // of each record that is kept: its index in the block that was given
	return record.SinkFunc(func(b *sortx.Block) error {
		var bad error
		if sources, bad = f.passing(sources[:0], b); len(sources) == len(b.Spans) {
			kept := *b
			kept.Separators = f.picker.Separators()
			return next.Put(&kept)
		}
		kept = sortx.Block{Data: b.Data, Spans: kept.Spans[:0], Offset: b.Offset, Path: b.Path, Separators: f.picker.Separators()}
		for _, i := range sources {
			kept.Spans = append(kept.Spans, b.Spans[i])
		}
		return cmp.Or(record.Reindex(next.Put(&kept), sources), bad)
	})
}

// A filter applies the tests, for one goroutine.
type filter struct {
	*Where
	picker  *Picker
	numbers decimal.Reader
	bounds  []*decimal.Number // by test: the number that it compares with, or nil
	cells   []sortx.Span
	values  []decimal.Number
	sides   []decimal.Side
}

// numberIn takes a point for the decimals, and a comma too if the table has that.
func (f *filter) numberIn(t test) *decimal.Number {
	number, err := decimal.Parse(t.text)
	if err != nil && f.numbers.DecimalComma {
		number, err = decimal.Parse(keys.AppendWithPoint(nil, t.text))
	}
	if err != nil || !t.isOrdering {
		return nil
	}
	return &number
}

// passing appends the indexes of the records that pass, up to any that is bad.
func (f *filter) passing(indexes []int, b *sortx.Block) (_ []int, bad error) {
	separator := f.Columns.Dialect.Separator
	if len(f.tests) > 0 {
		f.picker.Begin(b)
	}
	for from := 0; from < len(b.Spans) && bad == nil; {
		rows, first := len(b.Spans), len(indexes)
		if len(f.tests) > 0 {
			if rows, bad = f.picker.Pick(b, from); bad != nil {
				bad = &record.Error{Index: from + rows, Err: bad}
			}
		}
		for i := from; i < from+rows; i++ {
			if text := b.Record(i); !f.SkipsBlankRows || len(text) > 0 && text[0] > ' ' && text[0] != separator || !IsBlank(text, separator) {
				indexes = append(indexes, i)
			}
		}
		for column := range f.tests {
			passed, err := f.apply(column, b, from, indexes[first:])
			indexes, bad = indexes[:first+passed], cmp.Or(err, bad)
		}
		from += rows
	}
	return indexes, bad
}

// apply moves the indexes that pass one test to the front, and returns how many.
func (f *filter) apply(column int, b *sortx.Block, from int, indexes []int) (passed int, err error) {
	if f.bounds[column] != nil {
		return f.compareNumbers(column, b, from, indexes)
	}
	t := &f.tests[column]
	for _, i := range indexes {
		value := f.picker.Value(column, i-from)
		if f.Columns.Dialect.Syntax == Blanks {
			value = value[keys.PastBlanks(value, 0):]
		}
		order := 1
		switch isMissing := f.numbers.IsMissing(value); {
		case t.isOrdering && isMissing:
			continue
		case t.pattern == nil && len(t.text) > 0:
			order = bytes.Compare(value, t.text)
		case t.pattern == nil && isMissing, t.pattern != nil && t.pattern.Match(value):
			order = 0
		}
		indexes[passed], passed = i, passed+int(t.allows[order+1])
	}
	return passed, nil
}

func (f *filter) compareNumbers(column int, b *sortx.Block, from int, indexes []int) (passed int, err error) {
	f.cells, f.values = f.cells[:0], slices.Grow(f.values[:0], len(indexes))[:len(indexes)]
	for _, i := range indexes {
		f.cells = append(f.cells, f.picker.Cells[column][i-from])
	}
	good, err := f.numbers.Read(f.values, f.picker.Data, f.cells)
	if err != nil {
		i := indexes[good]
		text := f.picker.Value(column, i-from)
		err = &record.Error{Index: i, Err: BlameColumn(&f.Columns.Keys[column], b.Record(i), &keys.NumberError{Text: string(text[:min(len(text), sampleSize)])})}
	}
	f.sides = decimal.AppendSides(f.sides[:0], f.values[:good], *f.bounds[column])
	allows := &f.tests[column].allows
	for n, side := range f.sides {
		indexes[passed], passed = indexes[n], passed+int(allows[side%decimal.Sides])
	}
	return passed, err
}
