package lib

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"linemill/engine/record"
	"linemill/internal/hadoop/wire"
	"linemill/sortx"
)

// A Selection is FieldSelectionMapReduce: it makes a key and a value of some of a
// line's fields.
type Selection struct {
	separator  []byte
	key, value []fieldRange
}

// A fieldRange counts from 0, and includes both ends.
type fieldRange struct{ first, last int }

const toEnd = -1

var rangeSyntax = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(\d{1,6}|\d{0,6}-\d{0,6})$`) })

// ParseSelection reads a spec such as "2,0:1,3-". With no key fields, the value
// fields are the key.
func ParseSelection(spec, separator string) (*Selection, error) {
	keyList, valueList, _ := strings.Cut(strings.TrimSpace(spec), ":")
	key, keyErr := parseRanges(keyList)
	value, valueErr := parseRanges(valueList)
	if len(key) == 0 {
		key, value = value, nil
	}
	if err := cmp.Or(keyErr, valueErr); err != nil || len(key) == 0 {
		return nil, cmp.Or(err, errors.New("it names no field"))
	}
	return &Selection{[]byte(separator), key, value}, nil
}

// parseRanges puts the open range last, wherever it stands.
func parseRanges(list string) (ranges []fieldRange, err error) {
	var open []fieldRange
	for _, text := range strings.FieldsFunc(list, func(c rune) bool { return c == ',' }) {
		if !rangeSyntax().MatchString(text) {
			return nil, fmt.Errorf("%q is no field: want N, N-M or N-, counting from 0", text)
		}
		from, to, isRange := strings.Cut(text, "-")
		first, _ := strconv.Atoi(from) // 0 if it is left out
		last, _ := strconv.Atoi(to)
		switch {
		case !isRange:
			ranges = append(ranges, fieldRange{first, first})
		case to == "":
			open = append(open, fieldRange{first, toEnd})
		case first <= last:
			ranges = append(ranges, fieldRange{first, last})
		default:
			return nil, fmt.Errorf("the range %s runs backwards", text)
		}
	}
	if len(open) > 1 {
		return nil, fmt.Errorf("the list %s has more than one open range", list)
	}
	return append(ranges, open...), nil
}

// HasValue reports whether any field goes into the value.
func (s *Selection) HasValue() bool { return len(s.value) > 0 }

// Transform turns lines into records of the layout [wire.Stored].
func (s *Selection) Transform(next record.Sink) record.Sink {
	var fields [][]byte
	var key, value []byte
	return record.Rewrite(func(out, in *sortx.Block) error {
		for i := range in.Spans {
			fields = slices.AppendSeq(fields[:0], bytes.SplitSeq(in.Record(i), s.separator))
			for len(fields) > 0 && len(fields[len(fields)-1]) == 0 { // as Java's split does
				fields = fields[:len(fields)-1]
			}
			key, value = s.join(key[:0], fields, s.key), s.join(value[:0], fields, s.value)
			start := len(out.Data)
			out.Data = wire.AppendStored(out.Data, key, value)
			out.End(start)
		}
		return nil
	})(next)
}

func (s *Selection) join(dst []byte, fields [][]byte, ranges []fieldRange) []byte {
	for _, r := range ranges {
		if r.last == toEnd {
			r.last = len(fields) - 1
		}
		for i := r.first; i <= r.last; i++ {
			if i < len(fields) {
				dst = append(dst, fields[i]...)
			}
			dst = append(dst, s.separator...)
		}
	}
	return bytes.TrimSuffix(dst, s.separator)
}
