package table

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"linemill/engine/input"
	"linemill/sortx/keys"
)

// Options are what a job says about all its files.
type Options struct {
	Use Use
	// Columns are all that the job reads. Open resolves them in place.
	Columns []*Columns

	// Header says that each file starts with a header: its leading lines with the
	// HeaderPrefix, if that is set.
	Header       bool
	HeaderPrefix string
	CSV          Choice
	// Plain is the dialect unless a flag or a file shows another. SeparatorIsGiven rules
	// out any other separator.
	Plain            Dialect
	SeparatorIsGiven bool
	// Zero ends records at NUL, and not at a newline.
	Zero bool

	// TrustsNames lets a name such as x.csv say that the files are tables.
	TrustsNames bool
	// HeaderIsGNUs says that Header only sets a line aside, as in GNU join, and makes no table.
	HeaderIsGNUs bool
	// Returns is the rule for plain text. A table never has its CRs as data, unless it is Raw.
	Returns Returns
	// Raw takes off nothing but compression, and lets binary tables through.
	Raw bool

	// PrintsHeader says that the first file's header stands for all, to the letter.
	PrintsHeader bool
	// MatchesNames lets files have named columns in any order, since the job reads no others.
	MatchesNames bool
	// ReadsAllColumns holds rows to the header's width, even if no column goes by its name.
	ReadsAllColumns bool
	// ParsesJSON says that the job parses every record anyway, so no check is needed.
	ParsesJSON bool

	// FeedsHeader gives the header to a command, whose rows linemill reads first.
	FeedsHeader bool

	// These are for a command's input:
	SplitBy SplitBy
	// NeedsWholeRecords says that single records may be taken out.
	NeedsWholeRecords bool
	// LikelyNames help to find a header below a title, if the input has them.
	LikelyNames []string

	Remote input.Remote

	// These two are of the Columns as they were written. Other tasks read them while one resolves the Columns.
	names []string
	named []keys.Key

	kind       input.Kind // that the names of all files show, if they count
	cutsTables bool       // for a command, even if they have no header
}

// A Choice is a flag that may be left to the files.
type Choice uint8

const (
	Unsaid Choice = iota
	Yes
	No
)

// A Use is who reads a file's records first.
type Use uint8

const (
	// ByLines is linemill itself, which looks at no fields.
	ByLines Use = iota
	// ByFields is linemill itself, which finds keys or columns.
	ByFields
	// ByCommand is a mapper command, which may take several lines for one record.
	ByCommand
)

// Returns says what to make of carriage returns. Unless they are data, a file is also read
// as its users see it: without byte order marks, in UTF-8, and with CR alone as a line end.
type Returns uint8

const (
	ReturnsAreData Returns = iota
	// KeepReturns leaves CRLF, and gives an unended last record the CR that the first has.
	KeepReturns
	// DropReturns turns CRLF into LF.
	DropReturns
)

// An OptionError reports options that make no sense together, or with the files' names.
type OptionError struct{ Err error }

func (e *OptionError) Error() string { return e.Err.Error() }
func (e *OptionError) Unwrap() error { return e.Err }

// ErrMixedNames reports files of which only some are named .csv.
var ErrMixedNames = errors.New("some inputs are named .csv")

// settle decides whether the job reads a table, and what follows from that for all files.
func (o *Options) settle(files []input.File) (err error) {
	var lists [][]keys.Key
	for _, columns := range o.Columns {
		lists = append(lists, columns.Keys)
	}
	if o.Header {
		o.names, o.named = Names(lists...), o.namedColumns()
	} else if o.Plain.Paths, err = NewPaths(lists...); err != nil {
		return &OptionError{err}
	}
	switch {
	case o.Plain.Paths != nil && (o.CSV == Yes || o.Plain.DecimalComma || o.SeparatorIsGiven):
		return &OptionError{errors.New("a path such as .name reads JSON Lines, which has no separator, CSV or decimal comma")}
	case o.Plain.Paths != nil:
		o.Plain.Syntax, o.Plain.Separator = JSON, '\t'
	case o.CSV == Yes && o.SeparatorIsGiven && strings.IndexByte("\"\r\n", o.Plain.Separator) >= 0:
		return &OptionError{fmt.Errorf("%q cannot separate the fields of CSV", o.Plain.Separator)}
	}
	if o.Plain.IsTable = o.Plain.IsTable || o.Header && !o.HeaderIsGNUs || o.CSV == Yes || o.Plain.Paths != nil; o.Use != ByCommand {
		if err := o.settleKind(files); err != nil {
			return &OptionError{err}
		}
	}
	switch {
	case o.Raw:
		o.Returns = ReturnsAreData
	case o.Plain.IsTable && o.Returns == ReturnsAreData:
		o.Returns = KeepReturns
	}
	return nil
}

// settleKind reads the names of files that have no header to show their dialect.
func (o *Options) settleKind(files []input.File) error {
	if o.Header || !o.Plain.IsTable && !o.TrustsNames || o.Plain.Paths != nil || o.Zero {
		return nil
	}
	for _, kind := range []input.Kind{input.CSV, input.TSV} {
		isOfKind := func(f input.File) bool { return input.KindByName(f.Path) == kind }
		switch other := slices.IndexFunc(files, func(f input.File) bool { return !isOfKind(f) }); {
		case kind == input.CSV && o.CSV == No, !slices.ContainsFunc(files, isOfKind):
		case other < 0:
			o.kind, o.Plain.IsTable = kind, true
		case kind == input.CSV && o.CSV == Unsaid:
			return fmt.Errorf("%w, but %s is not", ErrMixedNames, files[other].Name())
		}
	}
	return nil
}

func (o *Options) decoding() input.Decoding {
	d := input.Decoding{RefuseBinary: true, AllowTables: o.Raw, Unicode: o.Returns != ReturnsAreData || o.Header && !o.Raw}
	if o.Returns != ReturnsAreData && !o.Zero {
		d.LineEnds = findMacLines
	}
	return d
}

func (o *Options) terminator() byte {
	if o.Zero {
		return 0
	}
	return '\n'
}

// resolve gives the job's columns the dialect and the places that they have in a layout.
func (o *Options) resolve(l *layout, isEmpty bool) error {
	for _, columns := range o.Columns {
		columns.Dialect = l.dialect
		if isEmpty { // there are no rows either, so any places will do
			columns.placeAnywhere()
		} else if l.Header.Names != nil || o.names != nil {
			if err := columns.Resolve(l.Header.Names); err != nil {
				return err
			}
		}
	}
	return nil
}
