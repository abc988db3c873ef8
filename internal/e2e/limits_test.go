package e2e

import (
	"fmt"
	"strings"
	"testing"
)

// Each case writes a little more than a limit of docs/reliability.md allows, and then far more
// than a job reads ahead. A quick refusal is one that comes before the end of that.
func TestLimitsAreRefusedBeforeTheInputEnds(t *testing.T) {
	const (
		reading = `sh write | linemill `
		mapping = `linemill run in -m 'cat > /dev/null; sh write' `
	)
	repeated := func(c string, n int) string { return fmt.Sprintf(`head -c %d /dev/zero | tr '\0' '%s'`, n, c) }
	s := newSandbox(t)
	for _, c := range []struct{ start, rest, job, want string }{
		{repeated("x", 256<<20+1) + "; echo", "a", reading + "sort", "limit of 256 MiB"},
		{repeated("x", 256<<20+1) + "; echo", "a", mapping + "-r cat", "limit of 256 MiB"},
		{`echo 'a,"'; yes | head -c 270000000`, "a", reading + "sort --csv", "limit of 256 MiB"},
		{repeated("x", 64<<20), "a", reading + "sort --header", "header is longer than the limit of 64 MiB"},
		{"yes '##contig' | head -c 68000000", "a", reading + "sort --header", "header is longer than the limit of 64 MiB"},
		{`seq 100001 | sed 's/$/	x/'`, "1\tx", mapping + "--named-outputs -o out", "limit of 100000 names"},
		{`seq 10001 | sed 's/.*/reporter:counter:g,&,1/' >&2`, "a", mapping, "limit of 10000 distinct counters"},
		{`printf 'reporter:counter:g,%01025d,1\n' 1 >&2`, "a", mapping, "limit of 1024 bytes"},
		{`printf 'a\t'; ` + repeated("1", 20_000) + "; echo", "a\t1", reading + "run -r @sum", "limit of 10000 digits"},
		{`printf 'a\t'; seq 65536 | paste -s -`, "a\t1", reading + "run -r @sum", "limit of 65535 values"},
		{repeated("[", 10_001) + "; echo", "[]", reading + "run -k '.[0]' -r @count", "limit of 10,000 levels"},
		{"true", "a", reading + "run -n 65537", "limit of 65536"},
		{"true", "a", reading + "run -S 15M", "the least is 16 MiB"},
	} {
		write := fmt.Sprintf("%s; yes '%s' | head -c 200000000 && touch ended", c.start, c.rest)
		got := s.sh("rm -f ended; cat > write <<'END'\n" + write + "\nEND\n" + c.job + " --memory 16M 2>&1 > /dev/null && echo accepted; ls ended 2> /dev/null; true")
		if !strings.Contains(got, c.want) || strings.HasSuffix(got, "ended") || strings.HasSuffix(got, "accepted") {
			t.Errorf("%s, after %s: got %.2000q; want %q", c.job, c.start, got, c.want)
		}
	}
}
