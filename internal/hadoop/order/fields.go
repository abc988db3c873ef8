package order

import (
	"bytes"
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"
)

// Fields are the options of a key-field comparator or partitioner. They look like
// those of sort(1), but a position may run on into later fields, and a span
// that is absent is not an empty one.
type Fields struct {
	separator []byte
	spans     []span
}

// A span is one -k. Fields and bytes count from 1. An end field of 0 is the key's
// end, and an end byte of 0 the field's.
type span struct {
	startField, startByte, endField, endByte int
	flags
}

type flags struct{ numeric, reverse bool }

func parseFlags(letters string) flags {
	return flags{strings.Contains(letters, "n"), strings.Contains(letters, "r")}
}

var (
	globalSyntax = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^-[nr]+$`) })
	spanSyntax   = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^-k(0*[1-9]\d{0,8})(?:\.(0*[1-9]\d{0,8}))?([nr]*)(?:,(\d{1,9})(?:\.(\d{1,9}))?([nr]*))?$`)
	})
)

// ParseFields reads options such as "-k2,2nr -k1,1", for keys whose fields end at
// separator. Without any, the Fields are empty.
func ParseFields(options, separator string) (*Fields, error) {
	f, global := &Fields{separator: []byte(separator)}, ""
	words := strings.Fields(options)
	for i := 0; i < len(words); i++ {
		word := words[i]
		if word == "-k" && i+1 < len(words) {
			i++
			word += words[i]
		}
		if globalSyntax().MatchString(word) {
			global += word
			continue
		}
		m := spanSyntax().FindStringSubmatch(word)
		if m == nil {
			return nil, fmt.Errorf("%q is no key option: want -n, -r or -kF[.C][nr][,F[.C][nr]], counting from 1", word)
		}
		number := func(i int) int {
			n, _ := strconv.Atoi(m[i]) // 0 if it is left out
			return n
		}
		f.spans = append(f.spans, span{number(1), max(number(2), 1), number(4), number(5), parseFlags(m[3] + m[6])})
	}
	if len(f.spans) == 0 && global != "" {
		f.spans = []span{{startField: 1, startByte: 1}}
	}
	for i := range f.spans {
		f.spans[i].flags = cmp.Or(f.spans[i].flags, parseFlags(global))
	}
	return f, nil
}

// text returns the bytes of key that s covers.
func (f *Fields) text(s *span, key []byte) (_ []byte, present bool) {
	field := f.skip(key, 0, s.startField-1)
	start, end := field+s.startByte-1, len(key)
	if field < 0 || start >= len(key) {
		return nil, false
	}
	switch {
	case s.endField == 0:
		return key[start:], true
	case s.endField >= s.startField:
		field = f.skip(key, field, s.endField-s.startField)
	default:
		field = f.skip(key, 0, s.endField-1)
	}
	if field >= 0 && s.endByte > 0 {
		end = min(field+s.endByte, end)
	} else if field >= 0 {
		if next := f.skip(key, field, 1); next >= 0 {
			end = next - len(f.separator)
		}
	}
	return key[start:max(start, end)], true
}

// skip starts at a field's offset, moves on by so many fields, and returns the new offset or -1.
func (f *Fields) skip(key []byte, from, fields int) int {
	for range fields {
		i := bytes.Index(key[from:], f.separator)
		if i < 0 {
			return -1
		}
		from += i + len(f.separator)
	}
	return from
}
