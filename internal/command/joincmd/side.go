package joincmd

// This file opens the inputs, and finds their columns.

import (
	"bytes"
	"io"
	"slices"

	"linemill/engine/input"
	"linemill/engine/ops/join"
	"linemill/engine/table"
	"linemill/internal/command/cmdline"
	"linemill/internal/message"
	"linemill/sortx/keys"
)

// A side is an input whose start has been read.
type side struct {
	join.Side
	columns
	table  *table.Table
	copies input.Remote // of streams that must be read twice
}

func (s *side) hasHeader() bool { return s.table.Header != nil }

func (o *options) openSides(inputs []string, stdout, stderr io.Writer) (sides [2]*side, err error) {
	all, err := o.parseColumns()
	if err != nil {
		return sides, err
	}
	var files [2][]input.File
	for i := range files {
		if files[i], err = cmdline.ListInputs(inputs[i:i+1], "", stdout, stderr); err != nil {
			return sides, err
		}
	}
	// Names show the separator, so an input without any takes that of the other. Under --semi
	// and --anti, so does a file's own name.
	showsDialect := func(i int) bool {
		return all[i].hasNames() || o.filters() && (isNamed(files[i], input.CSV) || isNamed(files[i], input.TSV))
	}
	order := []int{join.Left, join.Right}
	if !showsDialect(join.Left) && showsDialect(join.Right) {
		slices.Reverse(order)
	}
	if all[join.Left].isJSON && all[join.Right].isJSON && (o.table.CSV || o.separator.isGiven) {
		return sides, message.Usagef("a path such as .name reads JSON Lines, which has no separator and is no CSV")
	}
	// GNU join takes none of these, so they leave us free to read files as people save them.
	given := o.givenFields()
	given.IsTable = o.table.CSV || o.filters() && o.table.Header || showsDialect(order[0]) || all[join.Left].hasDerived() || all[join.Right].hasDerived()
	if o.filters() && given.IsTable && !o.separator.isGiven { // a key in a list may hold blanks
		given.Syntax, given.Separator = table.Separated, '\t'
	}
	usual := given
	for _, i := range order {
		s, files := &side{Side: join.Side{KeepsUnpaired: o.keepsUnpaired[i]}, columns: all[i]}, files[i]
		if i == join.Right && o.filters() {
			s.copies, err = o.copyStreams(files)
		}
		switch {
		case err != nil:
		case s.isJSON:
			err = o.openJSON(s, files)
		case showsDialect(i), o.filters() && o.table.Header:
			err = o.openText(s, files, given)
			if s.Dialect.Syntax != table.Aligned && len(s.Header) != 1 && (s.Header != nil || o.filters()) {
				usual = s.Dialect
			}
		default:
			err = o.openText(s, files, usual)
		}
		if err != nil {
			return sides, err
		}
		for _, key := range s.keys {
			s.Keys = append(s.Keys, s.Field(key))
		}
		o.warnOfTable(s, stderr)
		sides[i] = s
	}
	return sides, nil
}

// givenFields is the reading that -t asks for.
func (o *options) givenFields() table.Dialect {
	if o.separator.text == "" {
		return table.Dialect{Syntax: table.Blanks, Separator: ' '}
	}
	return table.Dialect{Syntax: table.Separated, Separator: o.separator.text[0]}
}

func (o *options) openJSON(s *side, files []input.File) error {
	whole := func(k keys.Key) bool { return k.Column == "" && !k.IsFile }
	paths := slices.Concat(s.keys, slices.DeleteFunc(slices.Clone(s.listed), whole))
	s.Required = &table.Columns{Keys: paths}
	if err := s.open(files, table.Options{Use: table.ByFields, Columns: []*table.Columns{s.Required}, ParsesJSON: true, Zero: o.zero}); err != nil {
		return err
	}
	for _, path := range paths {
		if path.Start.Field > len(s.Header) && !path.IsFile {
			s.Header = append(s.Header, path.Column)
		}
	}
	s.Header = append(s.Header, ".")
	for _, list := range [][]keys.Key{s.keys, s.listed} {
		for i, column := range list {
			list[i] = keys.Field(len(s.Header))
			if !whole(column) {
				list[i] = paths[slices.IndexFunc(paths, func(k keys.Key) bool { return k.Name() == column.Name() })]
			}
		}
	}
	return nil
}

func (s *side) open(files []input.File, options table.Options) (err error) {
	options.Remote = s.copies
	if s.table, err = cmdline.OpenTable(files, options); err == nil {
		s.Source, s.Dialect = s.table.Source, s.table.Dialect
	}
	return err
}

func (o *options) openText(s *side, files []input.File, plain table.Dialect) error {
	options := o.table.Options(plain, &table.Columns{Keys: s.keys}, &table.Columns{Keys: s.listed})
	options.Zero, options.PrintsHeader, options.ReadsAllColumns, options.HeaderIsGNUs = o.zero, true, true, !plain.IsTable
	if o.filters() { // no flag of GNU join, so files are read as people save them
		options.TrustsNames, options.Returns = true, table.KeepReturns
	}
	if s.IsWholeLine = o.joinsWholeLines(); s.IsWholeLine {
		options.CSV = table.No
	}
	if !plain.IsTable && !o.filters() { // GNU join takes a field that no line has for empty
		options.Columns = nil
	}
	if err := s.open(files, options); err != nil {
		return err
	}
	if s.hasHeader() {
		s.Header = s.headerNames()
	} else if plain.IsTable {
		s.Required = &table.Columns{Keys: slices.Concat(s.keys, s.listed), Dialect: s.Dialect}
	}
	return nil
}

func isNamed(files []input.File, kind input.Kind) bool {
	return slices.ContainsFunc(files, func(f input.File) bool { return input.KindByName(f.Path) == kind })
}

// headerNames returns the columns of a table's header; or the fields of its last line,
// as GNU join reads them.
func (s *side) headerNames() []string {
	header := s.table.Header
	if s.Dialect.IsTable && s.table.Names != nil && !s.IsWholeLine {
		return s.table.Names
	}
	text, terminator := header[:len(header)-1], header[len(header)-1]
	line := text[bytes.LastIndexByte(text, terminator)+1:]
	if s.Dialect.IsTable {
		line = bytes.TrimSuffix(line, []byte{'\r'})
	}
	return s.Split(line)
}

// warnOfTable speaks up if a table is read as plain text. GNU join's bytes are then
// hardly what the user wants.
func (o *options) warnOfTable(s *side, stderr io.Writer) {
	switch files := s.Source.Files; {
	case s.Dialect.IsTable, o.filters():
	case !o.separator.isGiven && isNamed(files, input.CSV):
		message.Say(stderr, "warning", "%s: its fields end at blanks, as in GNU join; to read CSV, add --csv", files[0].Name())
	case !o.separator.isGiven && isNamed(files, input.TSV):
		message.Say(stderr, "warning", `%s: its fields end at blanks, as in GNU join; to end them only at tabs, add -t '\t'`, files[0].Name())
	case s.hasHeader() && bytes.HasSuffix(s.table.Header, []byte("\r\n")):
		message.Say(stderr, "warning", "%s: the CR of each CRLF stays in the last field, as in GNU join; to drop it, give the key by its name", s.table.First.Name())
	}
}
