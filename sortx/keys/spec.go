// Package keys is GNU sort's key syntax, and the orders that it can name.
//
// A [Key] says where its text lies in a record, which package table finds. A [Normaliser]
// rewrites that text as bytes that order the way the key's flags ask. Comparison is
// always that of the C locale.
package keys

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"sync"
)

// A Key is one -k: a stretch of each record, and how to compare it.
type Key struct {
	Start Position
	End   Position // the zero Position is the end of the record
	Flags

	// Column is a name from a header or a JSON path, which package table turns into positions.
	Column string
	// MaybeColumn is how a position such as 1h, or a derived column, was written. If a column has
	// that name, it is meant.
	MaybeColumn string
	// Part narrows the value. IsFile puts the input's path in its place.
	Part   Part
	IsFile bool
}

// Field returns the key that is all of one field, counted from 1.
func Field(n int) Key { return Key{Start: Position{Field: n}, End: Position{Field: n}} }

// IsPath reports whether a column is given as a JSON path, such as .items[0].id.
func IsPath(column string) bool { return strings.HasPrefix(column, ".") }

// IsField reports whether the key's text is all of one field.
func (k *Key) IsField() bool {
	return k.Start == k.End && k.Start.Char == 0 && !k.Has(SkipStartBlanks) && !k.IsDerived()
}

// LastField returns the greatest field that the key names.
func (k *Key) LastField() int { return max(k.Start.Field, k.End.Field) }

// IsPlain reports whether keys are equal only if their texts are.
func (f Flags) IsPlain() bool { return f&^(SkipBlanks|Reverse) == 0 }

// IsNumeric reports whether a key is read as a number.
func (f Flags) IsNumeric() bool { return f.Has(numbers) }

// A Position is a byte of a field. Both count from 1; a Char of 0 is the
// field's start in Key.Start, and its end in Key.End.
type Position struct{ Field, Char int }

// Flags are the letters of a key.
type Flags uint16

const (
	SkipStartBlanks Flags = 1 << iota // b
	SkipEndBlanks                     // b
	Dictionary                        // d
	FoldCase                          // f
	General                           // g
	Human                             // h
	Printable                         // i
	Month                             // M
	Numeric                           // n
	Random                            // R
	Reverse                           // r
	Version                           // V

	// SkipBlanks is -b as a flag of the whole command.
	SkipBlanks = SkipStartBlanks | SkipEndBlanks

	flagLetters = "bbdfghiMnRrV"
)

// Has reports whether any of some is set.
func (f Flags) Has(some Flags) bool { return f&some != 0 }

// Check refuses flags that ask for two kinds of comparison at once.
func (f Flags) Check() error {
	kinds := 0
	for _, kind := range []Flags{General, Human, Month, Numeric, Version | Random | Dictionary | Printable} {
		if f.Has(kind) {
			kinds++
		}
	}
	if kinds < 2 {
		return nil
	}
	letters := ""
	for i, letter := range flagLetters {
		if (f &^ (SkipBlanks | Reverse)).Has(1 << i) {
			letters += string(letter)
		}
	}
	return fmt.Errorf("options '-%s' are incompatible", letters)
}

const positionSyntax = `\+?(\d+)(?:\.\+?(\d+))?([A-Za-z]*)`

var keySyntax = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^` + positionSyntax + `(?:,` + positionSyntax + `)?$`)
})

// ErrNeedsHeader reports a key or column that could only be a name, where there is
// no header to find it in.
var ErrNeedsHeader = errors.New("a column's name needs a header")

// Parse reads F[.C][FLAGS][,F[.C][FLAGS]]. If named is set, it also reads
// COLUMN[:FLAGS]; a column whose name is a number needs the colon. Else it
// also reads .PATH[:FLAGS].
func Parse(spec string, named bool) (Key, error) {
	key, err := ParseWithRandom(spec, named)
	if key.Has(Random) {
		return Key{}, fmt.Errorf("invalid key %q: only sort has the flag R", spec)
	}
	return key, err
}

// ParseWithRandom also allows the flag R, which only a sort heeds.
func ParseWithRandom(spec string, named bool) (Key, error) {
	key, err := parse(spec, named)
	if err == nil {
		err = key.Check()
	}
	if looksLikeName := named && key.Column == "" && !key.IsDerived() && !strings.Contains(spec, ",") && strings.Trim(spec, "0123456789") != ""; looksLikeName {
		if key.MaybeColumn = spec; err != nil {
			return Key{Column: spec}, nil
		}
	}
	if err != nil {
		return Key{}, fmt.Errorf("invalid key %q: %w", spec, err)
	}
	return key, nil
}

func parse(spec string, named bool) (key Key, err error) {
	m := keySyntax().FindStringSubmatch(spec)
	if m == nil {
		const want = "want FIELD[.CHAR][FLAGS][,FIELD[.CHAR][FLAGS]], as in 2,2nr"
		if spec == "" {
			return key, errors.New(want)
		}
		column, flags := spec, Flags(0)
		if i := strings.LastIndexByte(spec, ':'); i > 0 {
			if letters, err := parseFlags(spec[i+1:], SkipBlanks); err == nil {
				column, flags = spec[:i], letters
			}
		}
		if key, err = parseDerived(column, named); err != nil || key.IsDerived() {
			key.Flags = flags
			return key, err
		}
		if !named && !IsPath(spec) {
			return key, fmt.Errorf("%s; %w", want, ErrNeedsHeader)
		}
		return Key{Column: column, Flags: flags}, nil
	}

	key.Start, key.End = Position{number(m[1]), number(m[2])}, Position{number(m[4]), number(m[5])}
	if key.Start.Field == 0 || m[4] != "" && key.End.Field == 0 {
		return key, fmt.Errorf("fields count from 1")
	}
	if m[2] != "" && key.Start.Char == 0 {
		return key, fmt.Errorf("characters count from 1")
	}
	if key.Flags, err = parseFlags(m[3], SkipStartBlanks); err != nil {
		return key, err
	}
	endFlags, err := parseFlags(m[6], SkipEndBlanks)
	key.Flags |= endFlags
	return key, err
}

// ParseColumn reads one whole field: its number, a JSON path or, if named is set,
// its name. A name that is a number needs a colon after it, as in a key. It also reads a
// part of one of these, and @file.
func ParseColumn(spec string, named bool) (Key, error) {
	if key, err := parseDerived(spec, named); err != nil || key.IsDerived() {
		return key, err
	}
	n, err := strconv.ParseInt(spec, 10, 32)
	switch {
	case err == nil && n > 0:
		return Field(int(n)), nil
	case err == nil || spec == "" || spec == ":":
		return Key{}, fmt.Errorf("want a field's number, counted from 1, not %q", spec)
	case !named && !IsPath(spec):
		return Key{}, fmt.Errorf("%q is no field's number, and %w", spec, ErrNeedsHeader)
	}
	return Key{Column: strings.TrimSuffix(spec, ":")}, nil
}

// number reads digits, or nothing as 0. No record is as long as its ceiling.
func number(digits string) int {
	n, _ := strconv.ParseUint(digits, 10, 64) // the greatest value, if out of range
	return int(min(n, math.MaxInt32))
}

func parseFlags(letters string, blanks Flags) (flags Flags, err error) {
	for _, letter := range letters {
		switch i := strings.IndexRune(flagLetters, letter); {
		case letter == 'b':
			flags |= blanks
		case i < 0:
			return 0, fmt.Errorf("the flag %c is not supported: choose from %s", letter, flagLetters[1:])
		default:
			flags |= 1 << i
		}
	}
	return flags, nil
}

// ParseSeparator reads the value of -t: one byte, or \t or \0.
func ParseSeparator(text string) (byte, error) {
	switch {
	case text == `\t`:
		return '\t', nil
	case text == `\0`:
		return 0, nil
	case len(text) == 1:
		return text[0], nil
	}
	return 0, fmt.Errorf("the separator must be one byte, not %q", text)
}

// Name returns the key's column as the user gave it, for messages.
func (k *Key) Name() string {
	if k.IsDerived() {
		return k.MaybeColumn
	}
	if k.Column != "" {
		return k.Column
	}
	return fmt.Sprint(k.Start.Field)
}
