package check

// This file finds a record to show, of two outputs that differ.

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"linemill/engine/record"
	"linemill/internal/observe/show"
)

// A difference is a record that two outputs hold different numbers of.
type difference struct {
	record        string
	given, varied int64 // how often each has it
	// instead, if not empty, is a record with the same key from the output that lacks this one.
	instead string
	totals  [2]int64 // of records, as given and varied
}

func (d *difference) Error() string {
	describe := func(n, other int64) string {
		switch {
		case n == 0 && d.instead != "":
			return show.Record([]byte(d.instead))
		case n == 0:
			return "no such record"
		case n == 1 && other == 0:
			return show.Record([]byte(d.record))
		}
		return show.Record([]byte(d.record)) + "   (" + show.Count(n, "time") + ")"
	}
	return fmt.Sprintf("the output changes (%s as given, %d now); for one:\n    as given:  %s\n    now:       %s",
		show.Count(d.totals[0], "record"), d.totals[1], describe(d.given, d.varied), describe(d.varied, d.given))
}

// compare returns nil if the two hold the same lines, each as often.
func compare(ctx context.Context, given, varied *multiset) (*difference, error) {
	if given.equals(varied) {
		return nil, nil
	}
	mayDiffer := func(hash uint64) bool { return given.sums[bucketOf(hash)] != varied.sums[bucketOf(hash)] }
	counts, err := countFirstBucket(ctx, [2]*multiset{given, varied}, mayDiffer)
	if err != nil {
		return nil, err
	}
	maps.DeleteFunc(counts, func(_ string, n [2]int64) bool { return n[0] == n[1] })
	line := slices.Min(slices.Collect(maps.Keys(counts)))
	d := &difference{record: line, given: counts[line][0], varied: counts[line][1], totals: [2]int64{given.records, varied.records}}

	lacking := varied
	if d.given == 0 {
		lacking = given
	}
	if d.instead, err = lacking.withKeyOf(ctx, line, mayDiffer); err != nil {
		return nil, err
	}
	return d, nil
}

// compareOrder says where two outputs of the same lines first differ; found is nil if nowhere.
func compareOrder(given, varied *multiset) (found, err error) {
	a, b := bufio.NewScanner(given.reader()), bufio.NewScanner(varied.reader())
	a.Buffer(nil, 2*record.MaxSize)
	b.Buffer(nil, 2*record.MaxSize)
	for line := 1; a.Scan() && b.Scan(); line++ {
		if !bytes.Equal(a.Bytes(), b.Bytes()) {
			return fmt.Errorf("the records come in another order; line %d is\n    as given:  %s\n    now:       %s",
				line, show.Record(a.Bytes()), show.Record(b.Bytes())), nil
		}
	}
	return nil, cmp.Or(a.Err(), b.Err())
}

// countFirstBucket counts, on each side, the lines that share a bucket with the
// first that may differ. So the example is an early one.
func countFirstBucket(ctx context.Context, sides [2]*multiset, mayDiffer func(hash uint64) bool) (map[string][2]int64, error) {
	const none = buckets
	bucket, counts := uint64(none), map[string][2]int64{}
	for side, m := range sides {
		if err := m.each(ctx, func(line []byte, hash uint64) {
			if bucket == none && mayDiffer(hash) {
				bucket = bucketOf(hash)
			}
			if bucketOf(hash) == bucket {
				n := counts[string(line)]
				n[side]++
				counts[string(line)] = n
			}
		}); err != nil {
			return nil, err
		}
	}
	return counts, nil
}

// withKeyOf returns the first line that may differ and has the given one's first field, or "".
func (m *multiset) withKeyOf(ctx context.Context, line string, mayDiffer func(hash uint64) bool) (found string, err error) {
	key := []byte(line[:strings.IndexAny(line, "\t ,")+1]) // with its separator
	if len(bytes.TrimSpace(key)) == 0 {
		return "", nil
	}
	err = m.each(ctx, func(other []byte, hash uint64) {
		if found == "" && mayDiffer(hash) && bytes.HasPrefix(other, key) {
			found = string(other)
		}
	})
	return found, err
}
