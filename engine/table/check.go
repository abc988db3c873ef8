package table

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"linemill/engine/input"
	"linemill/engine/record"
	"linemill/sortx"
)

// This file checks that rows fit their header and their dialect.

var (
	// ErrJSONArray reports a file that is one JSON array, where JSON Lines are wanted.
	ErrJSONArray = errors.New("this is one JSON array, and not a JSON value on each line")
	// ErrRepeatedHeader reports a header among the rows.
	ErrRepeatedHeader = errors.New("the header stands here again, as if files were joined by cat")
	// ErrQuotedFields reports CSV's quotes in a table that is read without them.
	ErrQuotedFields = errors.New("the fields seem to be in CSV's quotes")

	errReturnInHeader = errors.New(`its header holds a CR: if lines end in CR alone, convert it with tr '\r' '\n'`)
)

// A WidthError reports a row whose columns may have shifted. With a separator too many,
// 1,200 would count as 1.
type WidthError struct {
	Record string // its start
	Fields int
	Names  []string
	// Usual, if not 0, is how many fields the other rows have.
	Usual int
}

func (e *WidthError) Error() string {
	switch {
	case e.Usual > 0 && e.Fields < e.Usual:
		return fmt.Sprintf("the record %.200q has %d fields, but the first row has %d and the header %d", e.Record, e.Fields, e.Usual, len(e.Names))
	case e.Fields < len(e.Names):
		return fmt.Sprintf("the record %.200q has %d fields between blanks, but the header %d", e.Record, e.Fields, len(e.Names))
	}
	return fmt.Sprintf("the record %.200q has %d fields, but the header only %d", e.Record, e.Fields, len(e.Names))
}

// checkTop looks at the header and the first row.
func (o *Options) checkTop(top *topLines, found header, l *layout) error {
	d, names := &l.dialect, top.trimmed(found.start, found.lineEnd)
	switch {
	case found.end > input.MaxHeader:
		return errLongHeader
	case d.Syntax == JSON && !d.Paths.IndexesRecord() && top.startsWith(top.skipBlankLines(0), "["):
		return ErrJSONArray
	case d.IsTable && !o.Raw && !o.Zero && bytes.IndexByte(names, '\r') >= 0 && bytes.IndexByte(names, '"') < 0:
		return errReturnInHeader
	case d.Syntax == CSV && len(names) > 0:
		if err := record.Scan(top.bytes(found.start, found.lineEnd), 0, d.Format(), record.Discard); err != nil {
			return err
		}
	}
	l.isOneColumn = len(found.names) == 1 || found.names == nil && d.IsTable && d.Syntax != JSON && top.startsWithOneField(found.end, d)
	if o.Use != ByCommand && o.names == nil && d.IsTable && len(found.names) > 1 && found.names[0] != "" && strings.Join(found.names[1:], "") == "" {
		if row := top.firstRow(found.end, *d); row.extent > 1 { // a spreadsheet pads a title to the table's width
			return &TitleError{Earlier: found.names, Later: row.values}
		}
	}
	// Some programs end each row with a separator, but not the header.
	if (o.Use == ByFields || o.PrintsHeader) && found.names != nil && (d.Syntax == CSV || d.Syntax == Separated && d.IsTable) {
		if row := top.firstRow(found.end, *d); row.extent <= len(found.names) {
			l.surplus = max(len(row.values)-len(found.names), 0)
		}
	}
	return nil
}

// newCheck returns the transform that checks a layout's rows, or nil.
func (o *Options) newCheck(l *layout) record.Transform {
	d := &l.dialect
	if d.Syntax == JSON && !o.ParsesJSON {
		return checking(func() blockCheck { return newJSONCheck(d.Paths) })
	}
	switch {
	case o.Use == ByCommand || !d.IsTable:
		return nil
	case l.Header.Text == nil && o.mayBeCSV() && d.Syntax == Separated: // without a header, only a quoted line break is sure
		return checking(rowCheck{layout: l, quotes: &quoteCheck{separator: d.Separator}}.newCheck)
	case l.Header.Names == nil:
		return nil
	}
	isNamed := slices.ContainsFunc(o.Columns, func(c *Columns) bool { return Names(c.Keys) != nil })
	template := rowCheck{layout: l, checksWidth: o.Use == ByFields && (isNamed || o.ReadsAllColumns) || d.Syntax == CSV && (o.Use == ByFields || o.PrintsHeader)}
	isOneLine := len(l.Header.Text) <= len(l.namesLine)+len("\r\r\n")
	if o.mayBeCSV() && isOneLine && (d.Syntax == Separated || d.Syntax == Blanks && len(l.Header.Names) == 1) {
		template.quotes = &quoteCheck{separator: cmp.Or(d.Separator, '\t'), width: len(l.Header.Names), readsFields: o.Use == ByFields}
	}
	return checking(template.newCheck)
}

// A blockCheck returns the first bad record of a block, or nil.
type blockCheck func(*sortx.Block) *record.Error

// checking returns a transform that hands on the records before any that is bad.
func checking(newCheck func() blockCheck) record.Transform {
	return func(next record.Sink) record.Sink {
		check := newCheck()
		return record.SinkFunc(func(b *sortx.Block) error {
			checked := *b // the check may leave its index there
			bad := check(&checked)
			if bad == nil {
				return next.Put(&checked)
			}
			return cmp.Or[error](next.Put(new(checked.Slice(0, bad.Index))), bad)
		})
	}
}

func newJSONCheck(paths *Paths) blockCheck {
	var values []JSONValue
	return func(block *sortx.Block) *record.Error {
		for i := range block.Spans {
			var err error
			if values, err = paths.Find(values, block.Record(i)); err != nil {
				return &record.Error{Index: i, Err: err}
			}
		}
		return nil
	}
}

// A rowCheck holds the rows of one split to their header.
type rowCheck struct {
	*layout
	checksWidth bool
	quotes      *quoteCheck // or nil

	index fieldIndex
	row   Row
}

func (c rowCheck) newCheck() blockCheck {
	if c.quotes != nil {
		c.quotes = new(*c.quotes)
	}
	c.row.wanted = len(c.Header.Names) + c.surplus
	return c.check
}

func (c *rowCheck) check(block *sortx.Block) *record.Error {
	isIndexed := c.checksWidth && c.index.build(block, &c.dialect)
	if isIndexed {
		block.Separators = c.index.separators
	}
	hasQuotes := c.quotes != nil && (c.quotes.isOpen() || bytes.IndexByte(block.Data, '"') >= 0)
	if !hasQuotes && !c.checksWidth && c.namesLine == nil {
		return nil
	}
	for i, span := range block.Spans {
		text := block.Data[span.Start:span.End]
		if hasQuotes {
			if bad := c.quotes.check(text); bad != nil {
				bad.Index = i
				return bad
			}
		}
		if len(text) > 0 && len(c.namesLine) > 0 && text[0] == c.namesLine[0] && c.isHeader(text) {
			return &record.Error{Index: i, Err: ErrRepeatedHeader}
		}
		if !c.checksWidth || isIndexed && len(c.index.within(span)) < len(c.Header.Names) && c.surplus == 0 {
			continue
		}
		if err := c.checkWidth(text); err != nil {
			return &record.Error{Index: i, Err: err}
		}
	}
	return nil
}

// isHeader leaves a list of one column alone, whose name may well be among its values.
func (c *rowCheck) isHeader(text []byte) bool {
	return c.isDirective || len(text) >= len(c.namesLine) && len(c.Header.Names) > 1 && bytes.Equal(trimReturns(text), c.namesLine)
}

func (c *rowCheck) checkWidth(text []byte) error {
	_ = c.row.Parse(&c.dialect, text) // only JSON can be malformed
	names, width := len(c.Header.Names), c.row.Len()
	fits := width <= names
	if c.dialect.Syntax == Aligned { // an empty cell would leave no trace
		fits = width == names
	} else if c.surplus > 0 {
		fits = width == names+c.surplus
		for i := names; fits && i < width; i++ {
			fits = IsBlank(c.row.Value(i), ' ')
		}
	}
	if fits || IsBlank(text, c.dialect.Separator) {
		return nil
	}
	err := &WidthError{Record: string(text[:min(len(text), sampleSize)]), Fields: width, Names: c.Header.Names}
	if c.surplus > 0 {
		err.Usual = names + c.surplus
	}
	return err
}
