package table

import (
	"bytes"
	"math/rand/v2"
	"regexp"
	"testing"
)

func TestMasksMarkJustTheDelimiters(t *testing.T) {
	for set, members := range map[delimiters]string{blanks: " \t\n", 0: "\x00", 0xa7a7a7: "\xa7"} {
		for first := range 256 {
			var window [windowSize]byte
			var want uint32
			for i := range window {
				if window[i] = byte(first + i); bytes.IndexByte([]byte(members), window[i]) >= 0 {
					want |= 1 << i
				}
			}
			if got, portable := delimiterMask(&window, set), delimiterMaskPortably(&window, set); got != want || portable != want {
				t.Fatalf("%q from %#x: got %#x and %#x, want %#x", members, first, got, portable, want)
			}
		}
	}
}

func TestFieldAgreesWithAPattern(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for fields, pattern := range map[Dialect]*regexp.Regexp{
		{Syntax: Blanks}:                    regexp.MustCompile(`([ \t]*[^ \t]+|[ \t]+$|^$)`),
		{Syntax: Separated, Separator: ' '}: regexp.MustCompile(`([^ ]*) `),
	} {
		for range 3000 {
			memory := make([]byte, r.IntN(150))
			for i := range memory {
				memory[i] = " \tabcd"[r.IntN(6)]
			}
			record, n := memory[:r.IntN(len(memory)+1)], 1+r.IntN(16)
			text := string(record)
			if fields.Syntax == Separated {
				text += " "
			}
			want, all := []int{len(record), len(record)}, pattern.FindAllStringSubmatchIndex(text, -1)
			if n <= len(all) {
				want = all[n-1][2:]
			}
			if start, end, found := fields.field(record, n); start != want[0] || end != want[1] || found != (n <= len(all)) {
				t.Fatalf("field %d of %q: got %d, %d and %v; want %d", n, record, start, end, found, want)
			}
		}
	}
}
