package export

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"linemill/engine/record"
	rows "linemill/engine/table"
	"linemill/internal/message"
	"linemill/internal/observe/show"
	"linemill/sortx"
)

// maxLineBytes bounds a batch where the server would take still longer lines.
const maxLineBytes = 64 << 20

// A reader turns lines into batches of checked values.
type reader struct {
	columns   []column
	areListed bool // the user chose the columns and their order
	dialect   dialect
	hasHeader bool
	maxLine   int

	pending batch
	fields  []string // of the row at hand
}

// readAhead calls store for each batch while it reads the next. The rows before an
// unreadable one are still stored, so that the error is about the first bad row,
// whether the reader or the server finds it.
func (r *reader) readAhead(ctx context.Context, parts []part, store func(batch) error) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	batches := make(chan batch)
	var readErr error
	go func() {
		defer close(batches)
		for _, p := range parts {
			if readErr = r.readPart(ctx, p, batches); readErr != nil {
				break
			}
		}
		r.flush(batches)
	}()
	for b := range batches {
		if ctx.Err() != nil {
			continue // until the reader notices
		}
		if err := store(b); err != nil {
			stop(err)
		}
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return readErr
}

func (r *reader) flush(batches chan<- batch) {
	if full := r.pending; len(full.places) > 0 {
		batches <- full
		r.pending = batch{places: make([]place, 0, len(full.places)), values: make([]any, 0, len(full.values))}
	}
}

func (r *reader) readPart(ctx context.Context, p part, batches chan<- batch) error {
	f, err := p.open()
	if err != nil {
		return err
	}
	defer f.Close()
	content, err := decompress(f, p.path)
	if err != nil {
		return fmt.Errorf("reading %s: %w", p.path, err)
	}
	defer content.Close()
	return r.readLines(ctx, content, p.path, batches)
}

func (r *reader) readLines(ctx context.Context, content io.Reader, path string, batches chan<- batch) error {
	text, isUTF16, err := r.decode(content)
	if err != nil {
		return fmt.Errorf("reading %s: %w", path, err)
	}
	d, at := r.dialect.forPart(path), place{path, 1}
	var rowErr error // has its place already
	err = record.ScanReader(text, 0, d.format(), record.SinkFunc(func(rows *sortx.Block) error {
		for i := range rows.Spans {
			row := bytes.TrimSuffix(rows.Record(i), []byte{'\r'})
			if len(row) >= r.maxLine {
				return record.ErrTooLong
			}
			if err := r.take(row, d, at, isUTF16); err != nil {
				rowErr = fmt.Errorf("%s: %w", at, err)
				return rowErr
			}
			if r.pending.isFull(len(r.columns)) {
				r.flush(batches)
			}
			at.line += 1 + int64(bytes.Count(row, []byte{'\n'}))
		}
		return ctx.Err()
	}))
	_, isBadQuote := errors.AsType[*rows.QuoteError](err)
	switch {
	case err == nil || rowErr != nil:
		return rowErr
	case errors.Is(err, record.ErrTooLong):
		return message.WithHint(fmt.Errorf("%s: the line is longer than %s", at, humanize.IBytes(uint64(r.maxLine))),
			"the limit is the server's max_allowed_packet, up to %s", humanize.IBytes(maxLineBytes))
	case isBadQuote:
		return fmt.Errorf("%s: %w", at, err)
	}
	return fmt.Errorf("reading %s: %w", path, err)
}

// decode heeds a byte order mark, unless the first column is binary: there the
// same bytes may be the start of a value.
func (r *reader) decode(content io.Reader) (text io.Reader, isUTF16 bool, err error) {
	if r.columns[0].isBinary() {
		return content, false, nil
	}
	in := bufio.NewReader(content)
	mark, err := peek(in, 2)
	return heedBOM(in), string(mark) == "\xff\xfe" || string(mark) == "\xfe\xff", err
}

// take checks a row, and adds it to the pending batch unless it is the header.
func (r *reader) take(row []byte, d dialect, at place, isUTF16 bool) error {
	// The decoder puts U+FFFD for what it cannot read, and makes NULs of UTF-32.
	if isUTF16 && bytes.ContainsAny(row, "\ufffd\x00") {
		return message.WithHint(errors.New("the file starts like UTF-16, but this line is damaged or in another encoding"),
			"convert the file to UTF-8 with iconv")
	}
	r.fields = d.appendFields(r.fields[:0], row)
	isName := func(field string, c column) bool { return strings.EqualFold(field, c.name) }
	switch {
	case len(r.fields) != len(r.columns):
		return r.wrongWidth(string(row), d)
	case at.line > 1:
	case r.hasHeader:
		return r.checkHeader()
	case d.quoting != raw && slices.EqualFunc(r.fields, r.columns, isName):
		return unclear("the line may be a header, as it has the columns' names", "add --header to skip it")
	}
	values := r.pending.values
	for i, field := range r.fields {
		c := &r.columns[i]
		value, err := c.value(field, d, len(r.fields) == 1)
		if err != nil {
			return fmt.Errorf("column %s (%s): %s %w", c.name, c.declared, excerpt(field), err)
		}
		values = append(values, value)
	}
	r.pending = batch{append(r.pending.places, at), values, r.pending.bytes + len(row)}
	return nil
}

// checkHeader refuses to skip what is plainly a row. It also refuses a header that names
// the table's columns in another order, since fields go by their place.
func (r *reader) checkHeader() error {
	for i, name := range r.fields {
		c := r.columns[i]
		if _, err := parseNumber(name); err == nil && !c.isText && !c.isBinary() {
			return message.WithHint(fmt.Errorf("the line has the number %s for the column %s, so it is no header", name, c.name), "drop --header")
		}
		if other := indexOf(r.columns, name); other >= 0 && other != i && !r.areListed {
			return message.WithHint(fmt.Errorf("field %d is called %s, but would go to the column %s", i+1, name, c.name),
				"give each field's column with --columns")
		}
	}
	return nil
}

// wrongWidth explains a line with too few or too many fields.
func (r *reader) wrongWidth(line string, d dialect) error {
	if strings.TrimSpace(line) == "" {
		return message.WithHint(errors.New("the line is blank"), "every line is a row; have the job print no blank lines")
	}
	hint := fmt.Sprintf("fields are split at %q (-t) and go to %s (--columns)", d.separator, listNames(r.columns))
	switch {
	case d.quoting == quoted:
	case strings.Contains(line, "\r"):
		hint = "the line holds a carriage return, but only LF or CRLF ends a row"
	case strings.Contains(line, `"`) || len(r.fields) == 1 && strings.Contains(line, ","):
		hint += "; for CSV, add --csv"
	}
	return message.WithHint(fmt.Errorf("%s for %s in %s",
		show.Count(len(r.fields), "field"), show.Count(len(r.columns), "column"), excerpt(line)), "%s", hint)
}

// excerpt quotes the start of a piece of input, for a message.
func excerpt(s string) string {
	const shown = 60
	if len(s) > shown {
		return fmt.Sprintf("%q...", s[:shown])
	}
	return fmt.Sprintf("%q", s)
}
