package table

// This file decides where a file may be cut.

import (
	"bytes"
	"errors"
	"regexp"
	"strconv"
	"strings"

	"linemill/engine/input"
	"linemill/engine/record"
)

// A SplitBy is the user's word on where cuts may fall. The zero value says nothing.
type SplitBy struct {
	Place   Place
	Lines   int64          // for EveryNLines
	Pattern *regexp.Regexp // for BeforeMatch
}

// A Place is a kind of [SplitBy].
type Place uint8

const (
	Guessed Place = iota
	AfterLines
	BetweenCSVRecords
	EveryNLines
	BetweenParagraphs
	BeforeMatch
	Nowhere
)

var placesByName = map[string]Place{"line": AfterLines, "csv": BetweenCSVRecords, "paragraph": BetweenParagraphs, "file": Nowhere}

// ParseSplitBy reads line, csv, paragraph, file, a number of lines, or ^REGEX.
func ParseSplitBy(text string) (SplitBy, error) {
	if place, ok := placesByName[text]; ok {
		return SplitBy{Place: place}, nil
	}
	if strings.HasPrefix(text, "^") {
		pattern, err := regexp.Compile(text)
		if err != nil {
			return SplitBy{}, errors.New(strings.TrimPrefix(err.Error(), "error parsing regexp: "))
		}
		return SplitBy{Place: BeforeMatch, Pattern: pattern}, nil
	}
	if lines, err := strconv.ParseInt(text, 10, 64); err == nil && lines > 0 {
		return SplitBy{Place: EveryNLines, Lines: lines}, nil
	}
	return SplitBy{}, errors.New("choose from line, csv, paragraph, file, a number of lines, or a pattern that starts with ^")
}

// A RecordEndsError reports a file from which no single record can be taken out,
// since its records may span lines. A command would misread all that follows.
type RecordEndsError struct{ Kind input.Kind }

func (e *RecordEndsError) Error() string {
	return "a bad record cannot be sought here, since a record may span several lines"
}

// findCuts also settles where records end.
func (o *Options) findCuts(l *layout, top *topLines, kind input.Kind, found header) error {
	d, by := &l.dialect, o.SplitBy
	switch {
	case o.Use != ByCommand && d.Syntax == CSV:
		l.Format = d.Format()
	case o.Use != ByCommand:
	case d.Syntax == CSV && o.Header && by.Place == Guessed:
		l.Format = lenientCSV(d.Separator)
	case by.Place == BetweenCSVRecords && kind != input.TSV, kind == input.CSV && (o.NeedsWholeRecords || o.cutsTables) && (by.Place == Guessed || by.Place == Nowhere):
		l.Format = lenientCSV(top.likelyFormat(found.start, kind))
	}
	quoted, isQuoted := l.Format.(quotedFormat)
	switch {
	case by.Place == Nowhere:
	case isQuoted && (o.Use != ByCommand || o.Header || o.cutsTables || by.Place != Guessed || o.CSV == Yes):
		l.NewCutter = quoted.newCutter
	case by.Place == BetweenCSVRecords:
		l.NewCutter = top.likelyFormat(found.start, kind).newCutter
	case by.Place == EveryNLines:
		o.cutEvery(l, by.Lines)
	case by.Place == BetweenParagraphs:
		l.NewCutter, l.Boundary = input.AtLines, input.BetweenParagraphs
	case by.Place == BeforeMatch:
		l.NewCutter, l.Boundary = input.AtLines, input.BeforeMatch(by.Pattern)
	case by.Place == Guessed && d.Syntax == Separated && o.mayBeCSV() && (len(found.names) > 1 || found.names != nil && o.Use != ByCommand):
		l.NewCutter = csvFormat(d.Separator).newCutter // its quotes may be mere data, and then only make cuts rarer
	case by.Place == Guessed && o.Use == ByCommand:
		return o.guessCuts(l, top, kind, found)
	default:
		end := input.AfterByte(o.terminator())
		l.NewCutter = func() input.Cutter { return end }
	}
	return nil
}

// guessCuts finds the cuts for a command, which may take several lines for a record.
func (o *Options) guessCuts(l *layout, top *topLines, kind input.Kind, found header) error {
	isTable := kind == input.CSV || kind == input.TSV
	if kind == input.Plain && !o.Header && top.headerPrefix() != "" {
		kind = input.Headed
	}
	at := found.end
	switch {
	case isTable && (o.Header || o.cutsTables), o.CSV == Yes && (isTable || kind == input.Plain):
		l.NewCutter = top.likelyFormat(found.start, kind).newCutter
	case kind != input.Plain:
		if l.Kind = kind; o.NeedsWholeRecords && !isTable && kind != input.Headed {
			return &RecordEndsError{kind}
		}
	case top.startsWith(at, ">"):
		l.NewCutter, l.Boundary = input.AtLines, input.BeforeFASTAName
	case top.startsWith(at, "@") && top.startsWith(top.lineEnd(top.lineEnd(at)), "+"): // FASTQ
		o.cutEvery(l, 4)
	case len(found.names) == 1 && !strings.Contains(found.names[0], " ") && o.mayBeCSV(): // a table of one column shows no separator
		l.NewCutter, l.Boundary = anyCSV.newCutter, input.NearBlankLine
	default:
		l.NewCutter, l.Boundary = input.AtLines, input.NearBlankLine
	}
	return nil
}

func (o *Options) cutEvery(l *layout, lines int64) {
	l.NewCutter = input.AtMultiplesOfLines(lines)
	if o.NeedsWholeRecords {
		l.Format = record.LineGroups(lines)
	}
}

// likelyFormat returns CSV with the one usual separator that a line has, or else with any of them.
func (t *topLines) likelyFormat(at int, kind input.Kind) csvFormat {
	if kind == input.TSV {
		return '\t'
	}
	text, format := t.bytes(at, t.lineEnd(at)), anyCSV
	for _, separator := range []byte(UsualSeparators) {
		switch {
		case bytes.IndexByte(text, separator) < 0:
		case format == anyCSV:
			format = csvFormat(separator)
		default:
			return anyCSV
		}
	}
	return format
}
