package table

import (
	"bytes"
	"fmt"
	"math"
	"slices"

	"linemill/engine/input"
	"linemill/sortx/keys"
)

// This file finds a file's header.

// topFew is how many lines may stand above a header that is found by its names.
const topFew = 20

// A header is where a text's names and rows start:
//
//	| title | lines of a block | the names | more lines of the block | rows
//	0       top                start       lineEnd                   end
type header struct {
	top, start, lineEnd, end int
	dialect                  Dialect
	names                    []string
	isDirective              bool
}

func headerAt(names line) header {
	return header{top: names.start, start: names.start, lineEnd: names.end, end: names.end, dialect: names.dialect, names: names.values}
}

func noHeader(at int, d Dialect) header { return headerAt(line{start: at, end: at, dialect: d}) }

// A TitleError reports a table whose header is in doubt: it has the job's names on
// one line, and on an earlier one either a full row or those names too.
type TitleError struct {
	Earlier, Later []string
	EarlierIsRow   bool
}

func (e *TitleError) Error() string {
	if e.EarlierIsRow {
		return fmt.Sprintf("the line %.40q stands above the header %.40q, and is as wide as a row", e.Earlier, e.Later)
	}
	return fmt.Sprintf("the header may be %.40q or %.40q", e.Earlier, e.Later)
}

var errLongHeader = fmt.Errorf("the header is longer than the limit of %d MiB", input.MaxHeader>>20)

func (o *Options) findHeader(top *topLines, kind input.Kind) (header, error) {
	if !o.Header {
		kind = o.kind
	}
	if o.Header && o.HeaderPrefix == "" {
		if _, isShort := top.find(0, input.AfterByte(top.terminator), input.MaxHeader); !isShort {
			return header{}, errLongHeader
		}
	}
	if o.names == nil && o.LikelyNames != nil && o.Header {
		likely := *o
		// The mapper may make some of the columns itself, so each name is tried alone too.
		for _, likely.names = range slices.AppendSeq([][]string{o.LikelyNames}, slices.Chunk(o.LikelyNames, 1)) {
			if found, err := likely.findHeader(top, kind); err == nil && likely.missingNames(line{values: found.names}) == 0 {
				return found, nil
			}
		}
	}
	dialects, start := o.dialectsFor(kind), 0
	isCSV, isSettled := dialects[0].Syntax == CSV, o.SeparatorIsGiven
	if isCSV || o.Header && o.Plain.IsTable && o.mayBeCSV() {
		if separator, end := top.sepLine(); end > 0 {
			start, isCSV, isSettled, dialects = end, true, true, dialects[:1]
			if dialects[0].Syntax = CSV; !o.SeparatorIsGiven {
				dialects[0].Separator = separator
			}
		}
	}
	prefix := o.HeaderPrefix
	if prefix == "" && o.Header && !isCSV {
		prefix = top.headerPrefix()
	}
	switch {
	case prefix != "":
		return o.readBlock(top, start, math.MaxInt, prefix, dialects)
	case !o.Header && isCSV && !isSettled && o.Use == ByFields:
		d, err := top.checkSemicolons(start, dialects[0])
		return noHeader(start, d), err
	case !o.Header:
		return noHeader(start, dialects[0]), nil
	case o.names != nil:
		return o.searchNames(top, start, dialects)
	}
	// Blank lines may stand above a header that shows a separator.
	names, err := o.readNames(top, top.skipBlankLines(start), "", dialects)
	if names.start > start && !isCSV && (len(names.values) < 2 || !o.Plain.IsTable) {
		names, err = o.readNames(top, start, "", dialects)
	}
	return headerAt(names), err
}

// sepLine reads the line by which Excel is told the separator, such as sep=; or "sep=,".
func (t *topLines) sepLine() (separator byte, end int) {
	if !t.startsWith(0, "sep=") && !t.startsWith(0, `"sep=`) {
		return 0, 0
	}
	end = t.lineEnd(0)
	rest := bytes.TrimPrefix(bytes.Trim(t.trimmed(0, end), `"`), []byte("sep="))
	if len(rest) != 1 {
		return 0, 0
	}
	return rest[0], end
}

func (t *topLines) skipBlankLines(at int) int {
	for range topFew {
		end := t.lineEnd(at)
		if end == at || len(bytes.TrimSpace(t.bytes(at, end))) > 0 {
			break
		}
		at = end
	}
	return at
}

// headerPrefix returns what starts each line of the text's header block, or "".
func (t *topLines) headerPrefix() string {
	for _, start := range []string{
		"##",                                  // VCF and GFF
		"#Software:", "#Version:", "#Fields:", // W3C logs
		"@HD\t", "@SQ\t", "@RG\t", "@PG\t", "@CO\t", // SAM
	} {
		if t.startsWith(0, start) {
			return start[:1]
		}
	}
	return ""
}

// readBlock takes the leading lines with the prefix, up to a limit, for the header. A #Fields: line names
// the columns; or else the last line does, as #CHROM in a VCF; or else the line after it.
func (o *Options) readBlock(top *topLines, start, limit int, prefix string, dialects []Dialect) (header, error) {
	const directive = "#Fields:"
	last, end, directiveAt := start, start, -1
	for end < limit && top.startsWith(end, prefix) {
		if top.startsWith(end, directive) {
			directiveAt = end
		}
		if last, end = end, top.lineEnd(end); end > input.MaxHeader {
			return noHeader(start, dialects[0]), errLongHeader
		}
	}
	found := noHeader(end, dialects[0])
	found.top = start
	switch {
	case o.names == nil:
		return found, nil
	case directiveAt >= 0:
		names := top.read(directiveAt+len(directive), Dialect{})
		found.start, found.lineEnd, found.names, found.isDirective = directiveAt, names.end, names.values, true
		if found.dialect.Syntax, found.dialect.Separator = Separated, '\t'; len(top.firstRow(end, found.dialect).values) < 2 {
			found.dialect.Separator = ' '
		}
		return found, nil
	}
	for i, place := range []struct {
		at     int
		prefix string
	}{{last, prefix}, {last, ""}, {end, ""}} {
		if place.at == end && place.prefix != "" { // the block is empty
			continue
		}
		names, err := o.readNames(top, place.at, place.prefix, dialects)
		if isRight := err != nil || o.missingNames(names) == 0; isRight || i == 0 || found.names == nil {
			found = headerAt(names) // if it is not right, resolving the names says which is missing
			if found.top = start; isRight {
				return found, err
			}
		}
	}
	return found, nil
}

// searchNames returns the one line among the top few that has all the names, and fits the
// table: the next row is no wider, and all that stands above it is narrower.
func (o *Options) searchNames(top *topLines, start int, dialects []Dialect) (header, error) {
	var fitting, nearest *line
	for at, lines := start, 0; lines < topFew && (lines == 0 || top.lineEnd(at) > at); at, lines = top.lineEnd(at), lines+1 {
		names, err := o.readNames(top, at, "", dialects)
		if err != nil {
			return headerAt(names), err
		}
		if nearest == nil || o.missingNames(names) < o.missingNames(*nearest) {
			nearest = &names
		}
		if o.missingNames(names) > 0 || !names.fits(top.firstRow(names.end, names.dialect)) {
			continue
		}
		switch full, isBelowRow := o.fullRowAbove(top, start, names); {
		case isBelowRow && nearest == &names:
			return headerAt(names), &TitleError{full.values, names.values, true}
		case isBelowRow: // it is a row itself
		case fitting != nil:
			return headerAt(names), &TitleError{fitting.values, names.values, false}
		case names.count > 1 && names.extent == len(names.values) && names.dialect.Syntax != Aligned:
			return headerAt(names), nil // it is a full row to any later line
		default:
			fitting = &names
		}
	}
	if fitting != nil {
		return headerAt(*fitting), nil
	}
	// Resolving the names, or checking the rows, says what is wrong with this line.
	if full, isBelowRow := o.fullRowAbove(top, start, *nearest); isBelowRow && o.missingNames(*nearest) == 0 {
		return headerAt(*nearest), &TitleError{full.values, nearest.values, true}
	}
	return headerAt(*nearest), nil
}

// fits reports whether a row may stand below a header.
func (l *line) fits(row line) bool {
	if l.dialect.Syntax == Aligned {
		return row.values == nil || len(row.values) == len(l.values)
	}
	return row.extent <= len(l.values)
}

// fullRowAbove returns a line above a header that is as wide as that. A title in one
// cell is narrow, wherever the cell stands.
func (o *Options) fullRowAbove(top *topLines, start int, names line) (_ line, found bool) {
	for at := start; at < names.start; at = top.lineEnd(at) {
		above := line{dialect: names.dialect}
		above.split(top.trimmed(at, top.lineEnd(at)))
		if above.count > 1 && above.extent >= names.extent || above.count >= names.extent {
			return above, true
		}
	}
	return line{}, false
}

func (o *Options) missingNames(l line) (missing int) {
	for _, name := range o.names {
		isMeant := func(k keys.Key) bool {
			return k.Column == name && k.IsDerived() && FindColumn(l.values, k.MaybeColumn) != nil
		}
		if FindColumn(l.values, name) == nil && !slices.ContainsFunc(o.named, isMeant) {
			missing++
		}
	}
	return missing
}
