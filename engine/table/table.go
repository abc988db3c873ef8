// Package table is all that is known about rows: dialects, headers, CSV, JSON, the names
// of columns, and how values are picked out of records and written again.
//
// Every command reads its files through [Open]. Guesses are how answers go wrong, so there
// are few, each is made in one place, and every row is checked against them:
//
//  1. A job reads a table only if it says so (options.go).
//  2. The dialect follows from the flags, then the file's name, then its header line (separator.go).
//  3. The header must fit the table (header.go).
//  4. Every row must fit the header (check.go).
//  5. What a mapper writes is a table again (output.go).
//
// A guess about cuts may only make them rarer, so a wrong one costs time and never an
// answer (cuts.go).
package table

import (
	"bytes"
	"cmp"
	"slices"

	"linemill/engine/input"
	"linemill/engine/record"
)

// A Table is some files, of which the first that is not empty has been looked at.
type Table struct {
	Source  *input.Source
	Dialect Dialect
	// Names are those of the columns; nil if there is no header, or it names none.
	Names []string
	// Top is all that stands before the first row: a byte order mark, a title, the header.
	// It ends with Header.
	Top, Header []byte
	// First is the file that was looked at. IsEmpty says that there is none.
	First   input.File
	IsEmpty bool

	options Options
	first   *layout
}

// A layout is how one file, or one mapper's output, is read.
type layout struct {
	input.Syntax
	dialect Dialect
	top     []byte
	// namesLine is the line of the header that names the columns, without its end.
	namesLine []byte
	// surplus is how many empty cells the first row has past the header's last.
	surplus     int
	isOneColumn bool
	// isDirective says that the names are those of a #Fields: line.
	isDirective bool
}

// Open decides how files are read, and gives the options' columns their dialect and their
// places. It looks at no file that is read as plain bytes.
func Open(files []input.File, options Options) (_ *Table, err error) {
	t := &Table{options: options}
	o := &t.options
	if err := o.settle(files); err != nil {
		return nil, err
	}
	t.Dialect = o.dialectsFor(o.kind)[0]
	t.Source = &input.Source{Files: files, Decoding: o.decoding(), Remote: o.Remote, Syntax: t.syntaxOf, FeedsHeaders: o.Header && (o.Use == ByCommand || o.FeedsHeader)}
	t.Source.PathsMatter = slices.ContainsFunc(o.Columns, (*Columns).HasFile)
	if o.Header || t.Dialect.IsTable && t.Dialect.Syntax != JSON && o.Use != ByCommand {
		head, err := t.Source.Head()
		if err != nil {
			return nil, err
		}
		t.IsEmpty = head == nil
	}
	if t.first == nil {
		t.first = &layout{dialect: t.Dialect}
		return t, o.resolve(t.first, t.IsEmpty)
	}
	t.Dialect, t.Names, t.Top, t.Header = t.first.dialect, t.first.Header.Names, t.first.top, t.first.Header.Text
	t.Source.HeaderMemory = t.first.headerMemory()
	return t, nil
}

func (l *layout) headerMemory() int {
	const stringSize = 16
	size := len(l.top) + len(l.namesLine) + stringSize*len(l.Header.Names)
	if !bytes.HasSuffix(l.top, l.Header.Text) { // it is a copy without CRs
		size += len(l.Header.Text)
	}
	return size
}

// SkipsBlankRows reports whether a line of nothing but blanks and separators is no row. In a
// table of one column it is a missing value, and in plain text a line like any other.
func (t *Table) SkipsBlankRows() bool { return t.Dialect.IsTable && !t.first.isOneColumn }

// Format returns where the table's records end.
func (t *Table) Format() record.Format {
	if t.options.Zero {
		return record.Terminated(0)
	}
	return t.Dialect.Format()
}

// SyntaxOnACluster is the source's Syntax, but it cuts CSV and TSV files that only their
// names keep whole here.
func (t *Table) SyntaxOnACluster(f input.File, text input.Text) (input.Syntax, error) {
	anywhere := *t
	anywhere.options.cutsTables = true
	return anywhere.syntaxOf(f, text)
}

// syntaxOf reads the top of each file. Open calls it until one is not empty, and only that
// call changes the table.
func (t *Table) syntaxOf(f input.File, text input.Text) (input.Syntax, error) {
	o := &t.options
	if isKnown, err := t.takeKnownTop(text); isKnown || err != nil {
		return t.first.Syntax, err
	}
	start, err := text.Peek(1)
	if err != nil {
		return input.Syntax{}, err
	}
	l, err := o.detect(input.KindByName(f.Path), text)
	switch {
	case err != nil || len(start) == 0:
	case t.first == nil:
		t.first, t.First = l, f
		if err = o.resolve(l, false); err == nil {
			l.Rows, err = o.rowTransform(l, l, f)
		}
	default:
		l.Rows, err = o.rowTransform(l, t.first, t.First)
	}
	return l.Syntax, err
}

// takeKnownTop spares a copy of a long header, if the text starts with the first file's.
func (t *Table) takeKnownTop(text input.Text) (bool, error) {
	const long = 1 << 20
	if t.first == nil || len(t.first.top) < long || len(t.first.top) != t.first.Header.Size {
		return false, nil
	}
	return text.TakeIfEqual(t.first.top)
}

// detect decides how a text is read, and consumes its header. It looks at as little as it
// can: a pipe that has sent one line of plain text is not kept waiting.
func (o *Options) detect(kind input.Kind, text input.Text) (*layout, error) {
	top := &topLines{text: text, terminator: o.terminator()}
	found, err := o.findHeader(top, kind)
	l := &layout{dialect: found.dialect, isDirective: found.isDirective}
	l.Format = record.Terminated(o.terminator())
	if err == nil {
		err = o.checkTop(top, found, l)
	}
	if err == nil {
		err = o.findCuts(l, top, kind, found)
	}
	if err = cmp.Or(top.err, err); err == nil { // a failure to read explains any other
		o.takeTop(text, found, l)
	}
	return l, err
}

// takeTop consumes all before the first row, and says how records are cleaned.
func (o *Options) takeTop(text input.Text, found header, l *layout) {
	if text.HasBOM() && o.PrintsHeader { // a spreadsheet needs it to take the file for UTF-8
		l.top = []byte(record.BOM)
	}
	lead := len(l.top)
	l.top = text.Take(l.top, found.end)
	l.Header = input.Header{Names: found.names, Size: found.end, Lines: bytes.Count(l.top, []byte{'\n'})}
	_, isCSV := l.Format.(quotedFormat)
	if found.end > found.top {
		if l.top[len(l.top)-1] != o.terminator() {
			l.top = append(l.top, o.terminator())
		}
		l.Header.Text = l.top[lead+found.top:]
		l.namesLine = trimReturns(bytes.TrimSuffix(l.top[lead+found.start:lead+found.lineEnd], []byte{o.terminator()}))
		if o.Returns == DropReturns && bytes.IndexByte(l.Header.Text, '\r') >= 0 {
			l.Header.Text = withPlainLineEnds(l.Header.Text, isCSV)
		}
	}
	cleaning := record.Cleaning{Returns: o.Returns == DropReturns, Marks: o.Returns != ReturnsAreData}
	_, cleaning.InnerReturns = l.Format.(record.LineGroups)
	if cleaning.InnerReturns = cleaning.InnerReturns && cleaning.Returns; cleaning.Marks && !o.Zero {
		l.Clean = cleaning.Transform
	}
	l.KeepsCR = o.Returns == KeepReturns && !o.Zero || o.Returns == ReturnsAreData && isCSV
}

// withPlainLineEnds drops the CRs of a header's line ends, but not those within quotes.
func withPlainLineEnds(header []byte, isCSV bool) []byte {
	if isCSV && bytes.IndexByte(header, '"') >= 0 {
		return append(bytes.Clone(trimReturns(header[:len(header)-1])), '\n')
	}
	plain := make([]byte, 0, len(header))
	for line := range bytes.Lines(header) {
		plain = append(append(plain, trimReturns(line[:len(line)-1])...), '\n')
	}
	return plain
}
