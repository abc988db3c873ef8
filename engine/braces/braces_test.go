package braces

import (
	"strings"
	"testing"
)

func TestExpand(t *testing.T) {
	for _, c := range []struct{ glob, shell, hadoop string }{
		{"a{b,c}d{1,2}", "abd1 abd2 acd1 acd2", "abd1 abd2 acd1 acd2"},
		{"{a,b{1,2},}x", "ax b1x b2x x", "ax b1x b2x x"},
		{`\{a,b}{c\,d,e}`, `\{a,b}c\,d \{a,b}e`, `\{a,b}c\,d \{a,b}e`},
		{"{a}", "{a}", "a"},
		{"{a{1,2}}", "{a1} {a2}", "a1 a2"},
		{"{a,{1,2}", "{a,1 {a,2", "a { is not closed"},
		{"/out/{,a}", "/out/ /out/a", "/out/a"},
		{strings.Repeat("{a,b}", 40), "its braces spell more than 100000 paths", "its braces spell more than 100000 paths"},
	} {
		for rules, want := range map[Rules]string{Shell: c.shell, Hadoop: c.hadoop} {
			globs, err := rules.Expand(c.glob)
			got := strings.Join(globs, " ")
			if err != nil {
				got = err.Error()
			}
			if got != want {
				t.Errorf("%s under rules %d: got %q, want %q", c.glob, rules, got, want)
			}
		}
	}
}
