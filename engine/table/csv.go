package table

import (
	"bytes"
	"fmt"
	"math/bits"

	"linemill/engine/input"
	"linemill/engine/record"
	"linemill/sortx"
)

// A csvFormat is that of RFC 4180, with the given separator: lines, except that a
// quoted field may hold line breaks. A quote opens only at the start of a field, as
// spreadsheets have it. A record keeps its quotes and any CR.
type csvFormat byte

// anyCSV is CSV whose separator is any of [UsualSeparators].
const anyCSV csvFormat = '"'

// A QuoteError is a CSV record with a quote that is never closed, or with text
// after a closing quote. Either way, a stray quote may have swallowed other rows.
type QuoteError struct {
	Start string // of the record
	// After is the text that follows the closing quote; "" if there is no such quote.
	After string
	// IsPadded says that a blank stands before a quote which holds a separator or a line break.
	IsPadded bool
}

func (e *QuoteError) Error() string {
	if e.IsPadded {
		return fmt.Sprintf("a blank stands before an opening quote, in the CSV record that starts %.80q", e.Start)
	}
	if e.After == "" {
		return fmt.Sprintf("a quote is never closed, in the CSV record that starts %.80q", e.Start)
	}
	return fmt.Sprintf("the text %.20q follows a closing quote, in the CSV record that starts %.80q", e.After, e.Start)
}

func newQuoteError(text, after []byte) *QuoteError {
	const shown = 400
	return &QuoteError{Start: string(text[:min(len(text), shown)]), After: string(after[:min(len(after), shown)])}
}

// Terminator implements [record.Format].
func (csvFormat) Terminator() []byte { return record.Lines.Terminator() }

// A quotedFormat is one whose records end only outside quotes.
type quotedFormat interface {
	record.Format
	newCutter() input.Cutter
}

// lenientCSV is a csvFormat whose fields a command reads, which may know what to make of
// a blank before a quote.
type lenientCSV csvFormat

func (lenientCSV) Terminator() []byte        { return record.Lines.Terminator() }
func (c lenientCSV) newCutter() input.Cutter { return csvFormat(c).newCutter() }

func (c lenientCSV) Cut(spans []sortx.Span, data []byte, final bool) (_ []sortx.Span, used int, packed bool, err error) {
	return csvFormat(c).cut(spans, data, final, false)
}

// Cut implements [record.Format].
func (c csvFormat) Cut(spans []sortx.Span, data []byte, final bool) (_ []sortx.Span, used int, packed bool, err error) {
	return c.cut(spans, data, final, true)
}

func (c csvFormat) cut(spans []sortx.Span, data []byte, final, checksPadding bool) (_ []sortx.Span, used int, packed bool, err error) {
	if bytes.IndexByte(data, '"') < 0 {
		return record.Lines.Cut(spans, data, final)
	}
	scanner := csvScanner{separator: c}
	var room [scanSize + 8]uint32
	first := len(spans)
	for at := 0; at < len(data) && len(spans) <= record.MaxPerBlock-scanSize; at += scanSize {
		masks := scanner.scan(data[at:])
		stray := scanner.firstStray(data, at, masks)
		for _, end := range record.AppendPositions(room[:0], scanner.ends[:masks], uint32(at)) {
			if stray >= 0 && int(end) > stray {
				break
			}
			spans, used = append(spans, sortx.Span{Start: uint32(used), End: end}), int(end)+1
		}
		if stray >= 0 && used == 0 {
			after, _, _ := bytes.Cut(data[stray:], []byte{'\n'})
			return nil, 0, false, &record.FormatError{Err: newQuoteError(data, after)}
		}
		if stray >= 0 { // the next call starts at the bad record
			break
		}
	}
	packed = !final || used > 0
	if !packed && scanner.inside == 1 {
		return nil, 0, false, &record.FormatError{Err: newQuoteError(data, nil)}
	} else if !packed {
		spans, used = append(spans, sortx.Span{End: uint32(len(data))}), len(data)
	}
	for i := first; i < len(spans) && scanner.hasLoneQuotes && checksPadding; i++ {
		switch text := data[spans[i].Start:spans[i].End]; {
		case !c.hasPaddedQuote(text):
		case i > first: // the next call starts at the bad record
			return spans[:i], int(spans[i].Start), true, nil
		default:
			err := newQuoteError(text, nil)
			err.IsPadded = true
			return nil, 0, false, &record.FormatError{Err: err}
		}
	}
	return spans, used, packed, nil
}

// hasPaddedQuote finds a field such as the second of `1, "Lee, Ann"`. To its author the
// quote opens a field, but to a spreadsheet it is data, and so the columns would shift.
func (c csvFormat) hasPaddedQuote(text []byte) bool {
	var value []byte
	for at := 0; at < len(text); at++ {
		isPadded := text[at] == ' '
		value, at = appendCSVValue(value[:0], text, at, byte(c))
		if isPadded && bytes.HasPrefix(bytes.TrimLeft(value, " "), quote) && bytes.Count(value, quote)%2 == 1 {
			return true
		}
	}
	return false
}

var quote = []byte{'"'}

// appendCSVValue appends the value of the field that starts at an offset, and returns where
// the field ends. A quote is special only at the start of a field, so 5" needs no quoting.
func appendCSVValue(dst, record []byte, at int, separator byte) (_ []byte, end int) {
	for quotes := 0; at < len(record) && record[at] == '"'; quotes++ {
		if quotes > 0 {
			dst = append(dst, '"') // the quote that closed was the first of a pair
		}
		inside, _, _ := bytes.Cut(record[at+1:], quote)
		dst, at = append(dst, inside...), min(at+len(inside)+2, len(record))
	}
	end = fieldEnd(record, at, separator)
	return append(dst, record[at:end]...), end
}

// appendSeparators appends where the fields end in data, which is whole records,
// each with its newline. It leaves out the ends of the records themselves.
func (c csvFormat) appendSeparators(dst []uint32, data []byte) []uint32 {
	if bytes.IndexByte(data, '"') < 0 {
		return record.AppendIndexes(dst, data, byte(c))
	}
	scanner := csvScanner{separator: c}
	for at := 0; at < len(data); at += scanSize {
		dst = record.AppendPositions(dst, scanner.separators[:scanner.scan(data[at:])], uint32(at))
	}
	return dst
}

// A csvFinder finds the ends of records. It is an [input.Automaton].
type csvFinder struct{ scanner csvScanner }

// The states of a csvFinder say what a quote would do next.
const (
	quoteOpens uint8 = iota
	quoteIsData
	quoteCloses
)

// newCutter returns a cutter that stands at the start of a record.
func (c csvFormat) newCutter() input.Cutter { return &csvFinder{csvScanner{separator: c}} }

// Enter implements [input.Automaton].
func (f *csvFinder) Enter(state uint8) {
	f.scanner.inField, f.scanner.inside = uint64(state&quoteIsData), uint64(state/quoteCloses)
}

// Effect implements [input.Automaton].
func (f *csvFinder) Effect(data []byte) (effect input.Effect) {
	data = data[beforeQuote(data):]
	trial := csvFinder{csvScanner{separator: f.scanner.separator}}
	for state := range uint8(len(effect)) {
		if state == quoteIsData && len(data) > 0 && data[0] != '"' {
			effect[state] = effect[quoteOpens]
			continue
		}
		trial.Enter(state)
		trial.skip(data)
		if effect[state] = uint8(trial.scanner.inField); trial.scanner.inside == 1 {
			effect[state] = quoteCloses
		}
	}
	return effect
}

// skip reads data just for the state after it.
func (f *csvFinder) skip(data []byte) {
	for len(data) > 0 {
		data = data[beforeQuote(data):]
		f.scanner.scan(data)
		data = data[min(scanSize, len(data)):]
	}
}

// beforeQuote returns the index of the byte before the first quote, or else of the last byte.
// Earlier ones have no bearing on the state.
func beforeQuote(data []byte) int {
	unquoted, _, _ := bytes.Cut(data, quote)
	return max(len(unquoted)-1, 0)
}

// Find implements [input.Cutter].
func (f *csvFinder) Find(data []byte, from int) int {
	from = min(from, len(data))
	f.skip(data[:from])
	for at := from; at < len(data); at += scanSize {
		for i, ends := range f.scanner.ends[:f.scanner.scan(data[at:])] {
			if ends != 0 {
				f.Enter(quoteOpens)
				return at + 64*i + bits.TrailingZeros64(ends) + 1
			}
		}
	}
	return -1
}

// appendField appends a value, in quotes if it needs them.
func (c csvFormat) appendField(dst, value []byte) []byte {
	needsQuotes := false
	for _, b := range value {
		needsQuotes = needsQuotes || b == byte(c) || b == '"' || b == '\r' || b == '\n'
	}
	if !needsQuotes {
		return append(dst, value...)
	}
	dst = append(append(dst, '"'), bytes.ReplaceAll(value, []byte(`"`), []byte(`""`))...)
	return append(dst, '"')
}
