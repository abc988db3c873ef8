package keys

import (
	"errors"
	"math"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"
)

// This file is the columns that no record holds as they are: a part of a value, and the input's path.

// FileColumn is the name of the column that holds the input's path.
const FileColumn = "@file"

// PartSyntax shows how a part is written.
const PartSyntax = "a part of a column is written [FROM:TO], as in date[:7] or name[-3:]"

// A Part is some characters of a value, counted as in Python: from 0, without the last, and
// from the end if negative. The zero Part is all of it.
type Part struct {
	From, To int
	IsSet    bool
}

var partSyntax = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(.+)\[(-?\d{1,9})?:(-?\d{1,9})?\]$`) })

// LooksLikePart reports whether a column that was not found may have been meant as a part of one.
func LooksLikePart(column string) bool {
	at := strings.LastIndexByte(column, '[')
	return at > 0 && strings.Contains(column[at:], ":")
}

// parseDerived reads COLUMN[FROM:TO] or @file. It returns the zero Key for any other column.
func parseDerived(spec string, named bool) (key Key, err error) {
	column, m := spec, partSyntax().FindStringSubmatch(spec)
	if m != nil {
		column = m[1]
	}
	switch {
	case column == FileColumn:
		key = Field(1)
		key.IsFile = true
	case m != nil:
		key, err = ParseColumn(column, named)
		if err == nil && key.IsDerived() {
			err = errors.New("a column can have only one part")
		}
	case !named && LooksLikePart(spec) && !strings.HasSuffix(spec, `"]`):
		return key, errors.New(PartSyntax)
	default:
		return key, nil
	}
	if key.MaybeColumn = spec; m != nil {
		from, _ := strconv.Atoi(m[2]) // 0 if it is left out
		to, _ := strconv.Atoi(m[3])
		key.Part = Part{from, to, true}
		if m[3] == "" {
			key.Part.To = math.MaxInt
		}
	}
	return key, err
}

// IsDerived reports whether the key is a part of a column, or the input's path.
func (k *Key) IsDerived() bool { return k.IsFile || k.Part.IsSet }

// Within returns where the part lies in a value.
func (p Part) Within(value []byte) (from, to int) {
	if !p.IsSet {
		return 0, len(value)
	}
	from = offsetOf(value, p.From)
	return from, max(from, offsetOf(value, p.To))
}

// offsetOf returns where a character of UTF-8 starts. A byte that is no UTF-8 counts as one.
func offsetOf(text []byte, character int) (at int) {
	if character >= len(text) {
		return len(text)
	}
	if character < 0 {
		for at = len(text); character < 0 && at > 0; character++ {
			_, size := utf8.DecodeLastRune(text[:at])
			at -= size
		}
	}
	for ; character > 0 && at < len(text); character-- {
		_, size := utf8.DecodeRune(text[at:])
		at += size
	}
	return at
}
