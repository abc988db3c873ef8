package table

import (
	"bytes"
	"fmt"

	"linemill/engine/record"
)

// maxQuoted is how far the end of a quote is looked for, in a table that is read without them.
const maxQuoted = 1 << 20

// A quoteCheck finds CSV's quotes in a table that is read without them. pandas and Excel
// quote a cell of TSV only if it holds a tab, a line break or a quote, so the header need
// not show that they do. A quote that CSV would not have written stays data.
type quoteCheck struct {
	separator   byte
	width       int    // of the header; 0 if there is none
	readsFields bool   // else only line breaks matter
	open        []byte // the lines since a quote that has yet to close
}

func (c *quoteCheck) isOpen() bool { return len(c.open) > 0 }

// check takes the next line.
func (c *quoteCheck) check(text []byte) *record.Error {
	wasOpen, opens := c.isOpen(), bytes.HasPrefix(text, quote) || bytes.Contains(text, []byte{c.separator, '"'})
	if !wasOpen && !opens {
		return nil
	}
	if len(c.open)+len(text) > maxQuoted {
		c.open = c.open[:0]
		return nil
	}
	if c.open = append(append(c.open, text...), '\n'); bytes.IndexByte(text, '"') < 0 {
		return nil
	}
	spans, _, _, err := csvFormat(c.separator).Cut(nil, c.open, false)
	if err == nil && len(spans) == 0 {
		return nil
	}
	whole := c.open[:len(c.open)-1]
	c.open = c.open[:0]
	switch {
	case err == nil && c.isCSV(whole, wasOpen):
		return &record.Error{Err: fmt.Errorf("%w, in the record %.200q", ErrQuotedFields, whole), IsFatal: true}
	case wasOpen && opens:
		return c.check(text)
	}
	return nil
}

// isCSV reports whether a well-formed record fits the header, and needed its quotes.
func (c *quoteCheck) isCSV(text []byte, spansLines bool) bool {
	width := len((&Dialect{Syntax: CSV, Separator: c.separator}).Split(text))
	hidesSeparator := width <= bytes.Count(text, []byte{c.separator}) || c.width == 1 && bytes.IndexByte(text, ',') >= 0
	return (width == c.width || c.width == 0) && (spansLines || c.readsFields && (hidesSeparator || bytes.Contains(text, []byte(`""`))))
}
