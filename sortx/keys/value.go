package keys

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"slices"

	"linemill/sortx"
)

const (
	numbers = Numeric | General | Human
	// rewrites are the flags under which a key is more than its text in some [sortx.Form].
	rewrites = ^(SkipBlanks | Reverse | FoldCase)
)

// Form returns the form of the text that is the whole normalised key, if the flags allow that.
func (f Flags) Form() (form sortx.Form, isText bool) {
	if f.Has(Reverse) {
		form |= sortx.Reversed
	}
	if f.Has(FoldCase) {
		form |= sortx.Folded
	}
	return form, !f.Has(rewrites)
}

// Numbers says what a numeric key may be.
type Numbers uint8

const (
	// AsGNU reads the digits that a key starts with, and takes any other key for 0.
	AsGNU Numbers = iota
	// WithExponents also reads a plus sign and an exponent, as @sum does.
	WithExponents
	// Whole is for a table's column, which must be missing or all number: reading
	// 1,234.50 as 1 would sort wrongly without a word.
	Whole
	// WholeOrSpecial also has NaN, Infinity and -Infinity, as Python writes them in JSON.
	WholeOrSpecial
)

// A NumberError reports a value that should have been a number.
type NumberError struct{ Text string }

func (e *NumberError) Error() string { return fmt.Sprintf("%.100q is not a plain number", e.Text) }

// A Normaliser turns values into normalised keys, for one goroutine.
type Normaliser struct {
	Numbers Numbers
	// DecimalComma reads 1,5 as a number, and 1.5 as none.
	DecimalComma bool
	// Missing are the texts that stand for no number. That is less than any number.
	Missing []string
	// OnExponent, if not nil, is told of a number whose exponent AsGNU has left out.
	OnExponent func(text []byte)

	filtered, withPoint []byte
}

// These keys lie outside those of all numbers.
const missingKey = "\x00\x00"

var specialKeys = map[string]string{"NaN": "\x00\x01", "-Infinity": "\x00\x02", "Infinity": "\xff\xff"}

// Append appends the normalised key of one value.
func (n *Normaliser) Append(dst []byte, flags Flags, text []byte) (_ []byte, err error) {
	// The usual number skips the calls and tests below, which cost as much as reading it.
	if flags&^(Reverse|SkipBlanks) == Numeric && n.Missing == nil && !n.DecimalComma {
		if key, size, rest := shortNumber(text); size > 0 && len(rest) == 0 {
			if flags.Has(Reverse) {
				key = ^key
			}
			return binary.BigEndian.AppendUint64(dst, key)[:len(dst)+size], nil
		}
	}
	if flags.Has(Dictionary | Printable) {
		n.filtered = appendFiltered(n.filtered[:0], text, flags)
		text, flags = n.filtered, flags&^(Dictionary|Printable)
	}
	if form, isText := flags.Form(); isText {
		return form.AppendText(dst, text), nil
	}
	if flags.Has(FoldCase) {
		n.filtered = appendFolded(n.filtered[:0], text) // which may be in place
		text = n.filtered
	}
	start := len(dst)
	switch {
	case flags.Has(numbers):
		dst, err = n.appendNumeric(dst, flags, text)
	case flags.Has(Month):
		dst = appendMonth(dst, text)
	case flags.Has(Version):
		dst = appendVersion(dst, text)
	default:
		dst = sortx.AppendText(dst, text)
	}
	if flags.Has(Reverse) {
		sortx.Reverse(dst[start:])
	}
	return dst, err
}

func (n *Normaliser) appendNumeric(dst []byte, flags Flags, spelled []byte) ([]byte, error) {
	text := spelled[PastBlanks(spelled, 0):]
	if n.Numbers >= Whole && len(text) == 0 || n.Missing != nil && IsMissing(text, n.Missing) {
		return append(dst, missingKey...), nil
	}
	if n.DecimalComma {
		n.withPoint = AppendWithPoint(n.withPoint[:0], text)
		text = n.withPoint
	}
	var key, rest []byte
	switch {
	case flags.Has(General):
		key, rest = appendGeneral(dst, text)
	case flags.Has(Human):
		if key, rest = appendHuman(dst, text); len(rest) < len(text) {
			rest = bytes.TrimPrefix(bytes.TrimPrefix(rest, []byte("i")), []byte("B"))
		}
	default:
		key, rest = appendDigits(dst, text)
	}
	if len(rest) > 0 && flags.Has(Numeric) && (rest[0]|0x20 == 'e' || rest[0] == '+') {
		var d decimal
		switch after := d.takeScientific(text); {
		case n.Numbers > AsGNU:
			d.normalise()
			key, rest = d.appendTo(dst), after
		case n.OnExponent != nil && rest[0] != '+' && len(after) < len(rest) && (len(after) == 0 || !isLetter(after[0])):
			n.OnExponent(text[:len(text)-len(after)])
		}
	}
	if n.Numbers < Whole || PastBlanks(rest, 0) == len(rest) {
		return key, nil
	}
	if special, ok := specialKeys[string(text)]; ok && n.Numbers == WholeOrSpecial {
		return append(dst, special...), nil
	}
	return key, &NumberError{Text: string(spelled[:min(len(spelled), 400)])}
}

// IsMissing reports whether text is empty or one of the words, but for blanks around it.
func IsMissing(text []byte, words []string) bool {
	text = bytes.Trim(text, " \t")
	return len(text) == 0 || slices.ContainsFunc(words, func(word string) bool { return word == string(text) })
}

// IsBlank takes a newline for a blank too, for records that end in NUL.
func IsBlank(c byte) bool { return c == ' ' || c == '\t' || c == '\n' }

// PastBlanks returns the first place from at on that holds no blank.
func PastBlanks(text []byte, at int) int {
	for at < len(text) && IsBlank(text[at]) {
		at++
	}
	return at
}

// AppendWithPoint appends text, with its decimal comma as a point. A point becomes a
// comma, so that 1.200 is no number.
func AppendWithPoint(dst, text []byte) []byte {
	for _, c := range text {
		if c == ',' || c == '.' {
			c ^= ',' ^ '.'
		}
		dst = append(dst, c)
	}
	return dst
}
