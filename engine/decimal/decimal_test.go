package decimal

import (
	"cmp"
	"fmt"
	"math/big"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"linemill/sortx"
)

var decimals = rapid.StringMatching(`[-+]?([0-9]{1,9}|[49]{17,21})(\.[0-9]{0,9})?(e-?[0-9]{1,2})?`)

func exactly(text string) *big.Rat {
	r, _ := new(big.Rat).SetString(text)
	return r
}

func TestDecimalsAreExact(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		a, b, n := decimals.Draw(t, "a"), decimals.Draw(t, "b"), rapid.Uint64Range(1, 1<<40).Draw(t, "n")
		x, errX := Parse([]byte(a))
		y, errY := Parse([]byte(b))
		if errX != nil || errY != nil {
			t.Fatal(errX, errY)
		}
		value := func(d Number) *big.Rat { return exactly(string(d.Append(nil))) }
		if value(x.Add(y)).Cmp(new(big.Rat).Add(exactly(a), exactly(b))) != 0 || x.Compare(y) != exactly(a).Cmp(exactly(b)) ||
			value(x.Times(Whole(n)).DividedBy(n)).Cmp(exactly(a)) != 0 {
			t.Fatal("not exact")
		}
	})
}

func TestWhatIsNoNumber(t *testing.T) {
	for _, text := range []string{"", "-", ".", "1,000", "1.2.3", "0x10", "NaN", "1e", "1e999999999", "--1", "-+1", "1 2"} {
		if _, err := Parse([]byte(text)); err == nil {
			t.Errorf("%q passed for a number", text)
		}
	}
}

func TestTheQuickWaysAgreeWithTheLong(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.OneOf(decimals, rapid.StringMatching(`-?0{0,12}[0-9]{0,12}\.?0{0,9}[0-9]{0,18}`), rapid.StringMatching(`[-0-9.:/]{1,12}`)).Draw(t, "text")
		want, err := Parse([]byte(text))
		integer, scale, ok := parsePlain([]byte(text+"1234567.90"), 0, len(text), '.')
		if ok && (err != nil || want != Number{small: integer, scale: scale}) {
			t.Fatalf("%q is read as %d with %d places", text, integer, scale)
		}
		n := rapid.Uint64Range(1, 1<<rapid.IntRange(1, 40).Draw(t, "bits")).Draw(t, "n")
		if got, ok := want.dividedInWords(n); ok && got != want.dividedAtAnySize(n) {
			t.Fatalf("%s / %d is %s, want %s", text, n, got.Append(nil), want.dividedAtAnySize(n).Append(nil))
		}
	})
}

func TestAColumnIsReadAsEachOfItsCellsWouldBe(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		alike := fmt.Sprintf(`-?[0-9]{1,%d}\.[0-9]{%d}`, rapid.IntRange(1, 9).Draw(t, "digits"), rapid.IntRange(1, 9).Draw(t, "scale"))
		cell := rapid.OneOf(rapid.StringMatching(rapid.SampledFrom([]string{alike, `-?[0-9]{1,9}`}).Draw(t, "usual")), rapid.StringMatching(`[-0-9.:/]{1,4}[0-9]?`))
		var column sortx.Block
		for _, text := range rapid.SliceOfN(cell, 1, 12).Draw(t, "cells") {
			column.Append([]byte(text))
		}
		values := make([]Number, len(column.Spans))
		n, _ := new(Reader).Read(values, append(column.Data, strings.Repeat("7", 40)...), column.Spans)
		for i := range min(n+1, len(values)) {
			want, err := Parse(column.Record(i))
			if (err != nil) != (i == n) || err == nil && string(values[i].Append(nil)) != string(want.Append(nil)) {
				t.Fatalf("cell %d of %d that were read is %s; want %s, %v", i, n, values[i].Append(nil), want.Append(nil), err)
			}
		}
	})
}

func TestPackedNumbersKeepTheirOrder(t *testing.T) {
	numbers := rapid.OneOf(decimals, rapid.StringMatching(`-?(10{15,18}|9{16,19})[01]?(e-?[1-4]?[0-9])?`), rapid.StringMatching(`-?0\.?0?`))
	rapid.Check(t, func(t *rapid.T) {
		x, _ := Parse([]byte(numbers.Draw(t, "x")))
		y, _ := Parse([]byte(numbers.Draw(t, "y")))
		p, q := x.Pack(), y.Pack()
		if p.IsExact() && p.Number().Compare(x) != 0 || (p != q || p.IsExact()) && cmp.Compare(p, q) != x.Compare(y) {
			t.Fatalf("%s is packed as %d, and %s as %d", x.Append(nil), p, y.Append(nil), q)
		}
	})
}

func TestSidesAgreeWithExactComparisons(t *testing.T) {
	numbers := rapid.OneOf(decimals, rapid.StringMatching(`-?[0-2](\.[05]0?)?`), rapid.StringMatching(`-?9{17,19}`))
	rapid.Check(t, func(t *rapid.T) {
		boundText := numbers.Draw(t, "bound")
		bound, _ := Parse([]byte(boundText))
		values, want := []Number{missing}, []Side{Nowhere}
		for _, text := range rapid.SliceOf(numbers).Draw(t, "values") {
			value, _ := Parse([]byte(text))
			values, want = append(values, value), append(want, Side(1+exactly(text).Cmp(exactly(boundText))))
		}
		if got := AppendSides(nil, append(values, missing), bound); !slices.Equal(got, append(want, Nowhere)) {
			t.Fatalf("the sides are %v; want %v", got, want)
		}
	})
}
