package ops

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"linemill/engine/record"
	"linemill/sortx"
)

func collect(into *[]string) record.Sink {
	return record.SinkFunc(func(b *sortx.Block) error {
		for i := range b.Spans {
			*into = append(*into, string(b.Record(i)))
		}
		return nil
	})
}

func TestWords(t *testing.T) {
	check := func(t interface{ Fatalf(string, ...any) }, text string) {
		var got []string
		err := record.Scan([]byte(text), 0, record.Lines, Words(collect(&got)))
		want := strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(" \t\n\v\f\r", r) })
		if err != nil || !slices.Equal(got, want) {
			t.Fatalf("%.80q: %d words, want %d; %v", text, len(got), len(want), err)
		}
	}
	for _, size := range []int{63, 64, 65, 4095, 4096, 4097, 1 << 18} {
		for _, unit := range []string{"a", " ", "a ", " a", "abc "} {
			check(t, strings.Repeat(unit, size)[:size])
		}
	}
	rapid.Check(t, func(t *rapid.T) { check(t, rapid.StringMatching(`[a\x00\x08\x0e \t-\r\x{a0}]{0,200}`).Draw(t, "text")) })
}
