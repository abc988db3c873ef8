package table

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"

	"linemill/engine/input"
)

// This file decides a table's dialect: by the flags, then its name, then its header line.

// An AmbiguousError reports a table that can be read with either of two separators.
type AmbiguousError struct {
	Separators [2]byte     // the likelier first
	Fields     [2][]string // of one row, under each
	// HasDecimalCommas says that the likelier reading leaves commas between digits.
	HasDecimalCommas bool
}

func newAmbiguousError(likely, other line) *AmbiguousError {
	return &AmbiguousError{Separators: [2]byte{likely.dialect.Separator, other.dialect.Separator}, Fields: [2][]string{likely.values, other.values}}
}

func (e *AmbiguousError) Error() string {
	const mostShown = 12
	describe := func(i int) string {
		return fmt.Sprintf("with %q it has the fields %.40q", e.Separators[i], e.Fields[i][:min(len(e.Fields[i]), mostShown)])
	}
	return fmt.Sprintf("the separator is ambiguous; take the first row: %s, and %s", describe(0), describe(1))
}

// sampledRows is how many rows are looked at to choose between separators.
const sampledRows = 100

// dialectsFor returns those that the flags and a file's name leave open. The first is the
// one for a file that shows nothing.
func (o *Options) dialectsFor(kind input.Kind) []Dialect {
	usual := o.Plain
	if usual.Syntax == JSON || !usual.IsTable {
		return []Dialect{usual}
	}
	switch {
	case o.SeparatorIsGiven:
	case kind == input.TSV:
		usual.Syntax, usual.Separator = Separated, '\t'
	case o.CSV == Yes, kind == input.CSV && o.mayBeCSV():
		usual.Syntax, usual.Separator = Separated, ','
	}
	withQuotes := func(d Dialect) Dialect {
		hasUsualQuotes := o.Header && (d.Separator == ',' || d.Separator == ';') && d.Syntax == Separated
		if o.CSV == Yes || o.mayBeCSV() && (kind == input.CSV || hasUsualQuotes) {
			d.Syntax = CSV
		}
		return d
	}
	all := []Dialect{withQuotes(usual)}
	if !o.Header || o.SeparatorIsGiven || kind == input.TSV && o.names == nil {
		return all
	}
	for _, separator := range []byte(UsualSeparators) {
		other := usual
		if other.Syntax, other.Separator = Separated, separator; other != usual && withQuotes(other) != all[0] {
			all = append(all, withQuotes(other))
		}
	}
	return all
}

func (o *Options) mayBeCSV() bool { return o.CSV != No && !o.Zero }

// readNames takes one line for the header, without a prefix. It returns the reading that
// has all the names; or else the one with most of them.
func (o *Options) readNames(top *topLines, at int, prefix string, dialects []Dialect) (best line, err error) {
	read := func(d Dialect) line {
		l := top.read(at+len(prefix), d)
		// Quotes around a name show that tabs and bars come with quotes too.
		if d.Syntax == Separated && d.IsTable && o.mayBeCSV() && slices.ContainsFunc(l.values, isQuoted) {
			d.Syntax = CSV
			l = top.read(at+len(prefix), d)
		}
		l.start = at
		return l
	}
	var fitting []line
	for i, d := range dialects {
		l := read(d)
		if len(l.values) > 1 && d.Syntax != Blanks && o.missingNames(l) == 0 {
			fitting = append(fitting, l)
		} else if i == 0 || len(l.values) > 1 && o.missingNames(l) < o.missingNames(best) {
			best = l
		}
	}
	usual := dialects[0]
	if len(fitting) > 0 {
		best, err = o.chooseSeparator(top, fitting)
	} else if usual.Syntax == Blanks && o.names != nil {
		usual.Syntax, usual.Separator = Separated, '\t'
		if whole := read(usual); o.missingNames(whole) == 0 {
			return whole, nil
		}
	}
	if aligned, ok := o.readAligned(top, at, prefix, dialects[0]); ok && (o.missingNames(best) > 0 || best.dialect.Syntax == Blanks || top.isPadded(best)) {
		return aligned, nil
	}
	return best, err
}

func isQuoted(value string) bool {
	return len(value) > 1 && value[0] == '"' && value[len(value)-1] == '"'
}

// readAligned reads a line of names with blanks between them, as ps and PLINK write it.
func (o *Options) readAligned(top *topLines, at int, prefix string, usual Dialect) (_ line, hasNames bool) {
	if o.names == nil || usual.Syntax == CSV || o.SeparatorIsGiven && usual.Separator != ' ' {
		return line{}, false
	}
	usual.Syntax, usual.Separator = Aligned, cmp.Or(usual.Separator, '\t')
	l := top.read(at+len(prefix), usual)
	l.start, l.dialect.Width = at, len(l.values)
	return l, len(l.values) > 1 && o.missingNames(l) == 0
}

// isPadded reports whether a header's separators merely line up columns that end at blanks.
// Tabs then leave gaps among the names, and the top rows differ in their number.
func (t *topLines) isPadded(header line) bool {
	if d := header.dialect; d.Syntax != Separated || d.Separator != '\t' || header.count == header.extent {
		return d.Syntax == Separated && d.Separator == ' '
	}
	for row := range t.rows(header.end, header.dialect, topFew) {
		if len(row.values) != len(header.values) {
			return true
		}
	}
	return false
}

// chooseSeparator picks, of several readings of a header, the one that most rows agree with.
func (o *Options) chooseSeparator(top *topLines, readings []line) (line, error) {
	if len(readings) == 1 {
		return readings[0], nil
	}
	score := map[byte]int{'\t': 1} // a tab is hardly ever data, and so breaks a tie
	for _, header := range readings {
		for row := range top.rows(header.end, header.dialect, sampledRows) {
			if len(row.values) == len(header.values) {
				score[header.dialect.Separator] += 2
			}
		}
	}
	slices.SortStableFunc(readings, func(a, b line) int { return score[b.dialect.Separator] - score[a.dialect.Separator] })
	best, second := readings[0], readings[1]
	matters := o.Use == ByFields && (o.names != nil || top.firstRow(best.end, best.dialect).values != nil)
	if matters && score[best.dialect.Separator] == score[second.dialect.Separator] {
		return best, newAmbiguousError(best, second)
	}
	return best, nil
}

// checkSemicolons looks for CSV without a header as much of Europe saves it: a;1,5 would
// else be read as the fields a;1 and 5. Tabs are suspected alike. Decimal commas settle
// the matter.
func (t *topLines) checkSemicolons(start int, commas Dialect) (Dialect, error) {
	for _, separator := range []byte(";\t") {
		other := commas
		other.Separator = separator
		switch rows := t.survey(start, other); {
		case rows.width < 2 || rows.isRagged:
		case rows.hasSeparatingCommas && !t.survey(start, commas).isRagged:
		case commas.DecimalComma:
			return other, nil
		default:
			err := newAmbiguousError(t.read(start, other), t.read(start, commas))
			err.HasDecimalCommas = rows.hasCommas && !rows.hasSeparatingCommas
			return commas, err
		}
	}
	return commas, nil
}

// A survey describes the first rows under one reading.
type survey struct {
	width    int  // of the first row; 0 if there is none
	isRagged bool // whether another has a different one
	// A comma that is not between digits is no decimal comma.
	hasCommas, hasSeparatingCommas bool
}

func (t *topLines) survey(at int, d Dialect) (s survey) {
	isDigit := func(text string, i int) bool { return uint(i) < uint(len(text)) && text[i]-'0' < 10 }
	for row := range t.rows(at, d, sampledRows) {
		s.width = cmp.Or(s.width, len(row.values))
		if s.isRagged = len(row.values) != s.width; s.isRagged || s.width == 1 && d.Separator != ',' {
			break // no more is asked of such a reading
		}
		text := t.trimmed(row.start, row.end)
		for _, value := range row.values {
			if bytes.Contains(text, []byte(`"`+value)) {
				continue
			}
			for i := range len(value) {
				if value[i] == ',' {
					s.hasCommas, s.hasSeparatingCommas = true, s.hasSeparatingCommas || !isDigit(value, i-1) || !isDigit(value, i+1)
				}
			}
		}
	}
	return s
}
