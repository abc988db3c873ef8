package table

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"math"
	"slices"
	"strings"
	"sync"

	"linemill/engine/input"
	"linemill/engine/record"
	"linemill/sortx/keys"
)

// This file reads what a job's mapper commands write, as a table again.
//
// Each task writes a header of its own, and so the job learns where its columns are only
// from the first task that writes anything. All others are held to that one.

// maxFirstLine is the longest line that is looked at for being a header unasked.
const maxFirstLine = 1 << 20

// An Output reads the output of all map tasks of one job.
type Output struct {
	options      Options
	writesHeader Choice
	givesHeader  bool // to the mapper
	inputIsCSV   bool // with the separator that the output has without a header

	mu    sync.Mutex
	first *layout
}

// NewOutput returns the reader of what mappers make of a table. The options' Use is
// ByFields if the job reads any; its Header is ignored. The Columns are resolved before
// any record is handed on.
func NewOutput(of *Table, options Options, writesHeader Choice) (*Output, error) {
	m := &Output{options: options, writesHeader: writesHeader, givesHeader: of.options.Header}
	o := &m.options
	o.Header = !slices.ContainsFunc(o.namedColumns(), func(k keys.Key) bool { return keys.IsPath(k.Column) })
	if !o.Header { // -t and --csv are for the input then, or were given in vain
		o.SeparatorIsGiven, o.CSV, o.Plain.DecimalComma = false, Unsaid, false
	}
	o.HeaderIsGNUs, o.ParsesJSON = true, true
	if err := o.settle(nil); err != nil {
		return nil, err
	}
	o.Returns = ReturnsAreData
	of.Source.PathsMatter = of.Source.PathsMatter || slices.ContainsFunc(o.Columns, (*Columns).HasFile)
	isNamedCSV := slices.ContainsFunc(of.Source.Files, func(f input.File) bool { return input.KindByName(f.Path) == input.CSV })
	m.inputIsCSV = o.mayBeCSV() && (of.Dialect.Syntax == CSV && of.Dialect.Separator == o.Plain.Separator || isNamedCSV && o.Plain.Separator == ',')
	for _, columns := range o.Columns {
		columns.Dialect = m.headerless()
	}
	return m, nil
}

// MayHaveHeader reports whether a task's output may start with one.
func (m *Output) MayHaveHeader() bool {
	return m.writesHeader == Yes || m.givesHeader && m.writesHeader != No
}

// A Start is how one task's output starts. It can be saved.
type Start struct {
	Kind StartKind
	// Line is the header with its line ends, or the suspect line.
	Line  []byte
	Names []string
	// These are what the line has settled of the dialect.
	Syntax    Syntax
	Separator byte
	Width     int
	IsTable   bool
}

// A StartKind says what a task's first line was taken for.
type StartKind uint8

const (
	NoOutput StartKind = iota
	// FirstRow is a row that holds none of the input's names, and SuspectRow one that holds some.
	FirstRow
	SuspectRow
	// GuessedHeader is one by the input's names, and SureHeader one by the job's word, or
	// because it is the input's own.
	GuessedHeader
	SureHeader
)

// Header returns nil if the output starts with none.
func (s *Start) Header() []byte {
	if s.Kind < GuessedHeader {
		return nil
	}
	return s.Line
}

func (s *Start) describe(l *layout) {
	d := &l.dialect
	s.Line, s.Names, s.Syntax, s.Separator, s.Width, s.IsTable = l.Header.Text, l.Header.Names, d.Syntax, d.Separator, d.Width, d.IsTable
}

// layout undoes describe.
func (s *Start) layout(d Dialect) *layout {
	d.Syntax, d.Separator, d.Width, d.IsTable = s.Syntax, s.Separator, s.Width, s.IsTable
	return &layout{dialect: d, Syntax: input.Syntax{Header: input.Header{Text: s.Header(), Names: s.Names}}}
}

// Rows are the rest of a task's output.
type Rows struct {
	io.Reader
	Format record.Format
	// Transform, if not nil, checks the rows, and moves their columns to the job's places.
	Transform record.Transform
}

// Read takes any header off the output of the mapper of a split.
func (m *Output) Read(output io.Reader, split *input.Split) (Start, Rows, error) {
	text, rest := input.NewText(output)
	if first, err := text.Peek(1); err != nil || len(first) == 0 {
		return Start{}, Rows{Reader: rest, Format: record.Lines}, err
	}
	l, start, err := m.readStart(text, split)
	if err != nil {
		return start, Rows{}, err
	}
	transform, err := m.match(l)
	if start.Kind < GuessedHeader && m.options.Use == ByFields {
		check := rowCheck{layout: &layout{dialect: l.dialect}}
		if given := split.Header; m.writesHeader != No && len(given.Names) > 1 && bytes.Count(given.Text, []byte{'\n'}) == 1 { // as sort leaves it among the rows
			check.Header, check.namesLine = given, trimReturns(given.Text[:len(given.Text)-1])
		}
		if m.inputIsCSV && l.dialect.Syntax == Separated {
			check.quotes = &quoteCheck{separator: l.dialect.Separator, readsFields: true}
		}
		transform = checking(check.newCheck)
	}
	return start, Rows{rest, l.dialect.Format(), transform}, err
}

func (m *Output) headerless() Dialect {
	o := m.options
	o.Header = false
	return o.dialectsFor(input.Plain)[0]
}

// readStart decides whether the first line is a header, and consumes it if so.
func (m *Output) readStart(text input.Text, split *input.Split) (*layout, Start, error) {
	o, given := m.options, &split.Header
	top := &topLines{text: text, terminator: '\n'}
	l, start := &layout{dialect: m.headerless()}, Start{Kind: FirstRow}
	start.describe(l)
	isAsked := m.writesHeader == Yes || o.names != nil
	if m.writesHeader == No && !isAsked || given.Text == nil && !isAsked {
		return l, start, nil
	}
	if _, isShort := top.find(0, input.AfterByte('\n'), maxFirstLine+len(given.Text)); !isShort && !isAsked {
		return l, start, top.err
	}
	o.Header, o.Plain.IsTable = true, o.Plain.Syntax != JSON
	givenEnd := top.startsAs(given.Text)
	isInputs := givenEnd > 0
	kind := input.Plain
	if isInputs && o.Plain.IsTable {
		kind = input.KindByName(split.File.Path)
	}
	found, err := o.findOwnHeader(top, kind, given.Text, cmp.Or(givenEnd, math.MaxInt))
	switch {
	case isAsked, isInputs && found.end > 0, found.end > 0 && found.start > 0:
		start.Kind = SureHeader
	case err == nil:
		start.Kind = compareNames(found.names, given.Names)
	}
	if start.Kind == SuspectRow {
		start.Line = bytes.Clone(top.trimmed(0, found.end))
	}
	if start.Kind < GuessedHeader || top.err != nil {
		return l, start, top.err
	}
	l.dialect, l.Format = found.dialect, record.Lines
	if err == nil && o.Use == ByFields {
		err = o.checkTop(top, found, l)
	}
	o.takeTop(text, found, l)
	start.describe(l)
	return l, start, cmp.Or(top.err, err)
}

// startsAs returns where the given lines end, if the text starts with them; or else 0.
// Their line ends do not matter.
func (t *topLines) startsAs(lines []byte) (at int) {
	for want := range bytes.Lines(lines) {
		end := t.lineEnd(at)
		if end == at || !bytes.Equal(t.trimmed(at, end), trimReturns(want[:len(want)-1])) {
			return 0
		}
		at = end
	}
	return at
}

// findOwnHeader reads the first line as a header; or the leading block, if the mapper was given
// one. The limit keeps a split's first rows out of that block, if they start as its lines do.
func (o *Options) findOwnHeader(top *topLines, kind input.Kind, given []byte, limit int) (header, error) {
	dialects, prefix := o.dialectsFor(kind), o.HeaderPrefix
	if lines := bytes.Count(given, []byte{'\n'}); prefix == "" && lines > 1 && bytes.Count(given, []byte{'\n', given[0]}) == lines-1 {
		prefix = string(given[:1])
	}
	if prefix != "" {
		return o.readBlock(top, 0, limit, prefix, dialects)
	}
	names, err := o.readNames(top, 0, "", dialects)
	return headerAt(names), err
}

// compareNames judges a mapper's first line by the input's names. A name that is a number
// shows nothing, since the mapper may as well have counted.
func compareNames(line, names []string) StartKind {
	if len(names) == 1 {
		names = strings.Fields(names[0])
	}
	if len(line) == 1 && FindColumn(names, line[0]) == nil {
		line = strings.Fields(line[0])
	}
	isWord := func(name string) bool { return strings.Trim(name, "+-.0123456789 ") != "" }
	within := func(some, all []string) (count, of int) {
		for _, name := range some {
			if strings.TrimSpace(name) != "" {
				if of++; isWord(name) && slices.ContainsFunc(all, func(other string) bool { return strings.EqualFold(strings.TrimSpace(other), strings.TrimSpace(name)) }) {
					count++
				}
			}
		}
		return count, of
	}
	known, cells := within(line, names)
	kept, columns := within(names, line)
	if known > 0 && (known == cells || kept == columns) {
		return GuessedHeader
	}
	// A mapper may have joined the header to a field of its own, with another separator.
	pieces := strings.FieldsFunc(strings.Join(line, "\t"), func(r rune) bool { return strings.ContainsRune(UsualSeparators, r) })
	if inPieces, _ := within(pieces, names); known+inPieces > 0 {
		return SuspectRow
	}
	return FirstRow
}

// match resolves the job's columns in the first layout, and holds any later one to that.
func (m *Output) match(l *layout) (record.Transform, error) {
	o := &m.options
	if o.Use != ByFields || o.Plain.Syntax == JSON {
		return nil, nil
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.first == nil {
		if err := o.resolve(l, false); err != nil {
			return nil, &OutputError{err}
		}
		m.first = l
	}
	transform, err := o.rowTransform(l, m.first, input.File{})
	if err != nil && !errors.As(err, new(*ColumnError)) {
		return nil, &HeadersDifferError{[2][]byte{m.first.Header.Text, l.Header.Text}}
	}
	return transform, err
}

// An OutputError reports that the first line of a mapper's output lacks the job's columns.
type OutputError struct{ Err error }

func (e *OutputError) Error() string {
	return "in the first line of the mapper's output, " + e.Err.Error()
}
func (e *OutputError) Unwrap() error { return e.Err }
