package lib

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"sync"

	"linemill/engine/decimal"
	"linemill/engine/ops/aggregate"
	"linemill/internal/hadoop/wire"
)

// A long is LongValueSum, LongValueMax or LongValueMin. It is exact along the way,
// so only its result has to fit.
type long struct {
	how     aggregate.Function
	result  decimal.Number
	started bool
}

var errOverflow = errors.New("the sum does not fit in 64 bits")

func parseLong(text []byte) (int64, error) {
	n, err := strconv.ParseInt(string(text), 10, 64)
	if err != nil {
		return 0, fmt.Errorf("%.100q is not a whole number of 64 bits", text)
	}
	return n, nil
}

func (l *long) add(text []byte, times uint64) error {
	if _, err := parseLong(text); err != nil {
		return err
	}
	value, err := decimal.Parse(text)
	if l.how == aggregate.Sum {
		value = value.Times(decimal.Whole(times))
	}
	if l.started {
		value = l.how.Combine(l.result, value)
	}
	l.result, l.started = value, true
	return err
}

func (l *long) appendResult(dst []byte) ([]byte, error) {
	if _, fits := l.result.Int64(); !fits {
		return nil, errOverflow
	}
	return l.result.Append(dst), nil
}

// A doubleSum is DoubleValueSum.
type doubleSum float64

// javaDouble is what Java reads, in decimal. Go would also take "inf" and "nan".
var javaDouble = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^\s*(?:([-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)[dDfF]?|([-+]?Infinity)|[-+]?(NaN))\s*$`)
})

func (d *doubleSum) add(text []byte, times uint64) error {
	value, err := strconv.ParseFloat(string(text), 64)
	if err != nil || math.IsInf(value, 0) || math.IsNaN(value) || bytes.IndexByte(text, '_') >= 0 {
		m := javaDouble().FindSubmatch(text)
		if m == nil {
			return fmt.Errorf("%.100q is not a number", text)
		}
		value, _ = strconv.ParseFloat(string(bytes.Join(m[1:], nil)), 64) // too large is infinite
	}
	for range times { // a product would round differently, so the sum would depend on the tuning
		*d += doubleSum(value)
	}
	return nil
}

func (d *doubleSum) appendResult(dst []byte) ([]byte, error) {
	return wire.AppendFloat(dst, float64(*d), 64), nil
}

// An extreme is StringValueMax, with a sign of 1, or StringValueMin, with -1.
type extreme struct {
	sign    int
	best    []byte
	started bool
}

func (e *extreme) add(value []byte, _ uint64) error {
	if !e.started || compareUTF16(value, e.best)*e.sign > 0 {
		e.best, e.started = append(e.best[:0], value...), true
	}
	return nil
}

func (e *extreme) appendResult(dst []byte) ([]byte, error) { return append(dst, e.best...), nil }

// compareUTF16 orders UTF-8 as Java orders strings. That differs from bytes only
// in that U+E000 to U+FFFF, which start with EE or EF, follow all other characters.
func compareUTF16(a, b []byte) int {
	rank := func(c byte) int {
		if c == 0xee || c == 0xef {
			return int(c) + 0x100
		}
		return int(c)
	}
	for i := range min(len(a), len(b)) {
		if a[i] != b[i] {
			return rank(a[i]) - rank(b[i])
		}
	}
	return len(a) - len(b)
}

// A unique is UniqValueCount. Equal values are neighbours, so it keeps only the last.
type unique struct {
	count, most int64
	last        []byte
}

func (u *unique) add(value []byte, _ uint64) error {
	if u.count == 0 || !bytes.Equal(value, u.last) {
		u.count, u.last = u.count+1, append(u.last[:0], value...)
	}
	return nil
}

func (u *unique) appendResult(dst []byte) ([]byte, error) {
	return strconv.AppendInt(dst, min(u.count, u.most), 10), nil
}
