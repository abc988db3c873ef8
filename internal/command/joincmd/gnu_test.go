package joincmd

import (
	"bytes"
	"context"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/pflag"

	"linemill/engine"
)

var (
	cases     = flag.Int("cases", 400, "how many random cases each test tries")
	firstSeed = flag.Uint64("seed", 0, "the seed of the first case")
)

// TestAgreesWithGNUJoin gives us random awkward lines as they are, and GNU join the
// same lines sorted.
func TestAgreesWithGNUJoin(t *testing.T) {
	if version, _ := exec.Command("join", "--version").Output(); !bytes.Contains(version, []byte("GNU coreutils")) {
		t.Skip("join is not GNU's")
	}
	dir := t.TempDir()
	// Older releases see an empty field after a line's last blank, and write a newline
	// between whole lines. With such a one, those cases are left out.
	isModern := gnuJoin(t, nil, writeInputs(t, dir, "a b \n", "a c\n")) == "a b c\n"
	for seed := *firstSeed; seed < *firstSeed+uint64(*cases); seed++ {
		c := newCase(seed, isModern)
		want := gnuJoin(t, c.flags, writeInputs(t, dir, c.sorted(0), c.sorted(1)))
		texts := []string{c.unsorted(0), c.unsorted(1)}
		wantInAnyMemory(t, seed, c.flags, writeInputs(t, dir, texts...), texts, want)
	}
}

func wantInAnyMemory(t *testing.T, seed uint64, flags, paths, texts []string, want string) {
	t.Helper()
	for _, tiny := range []*rand.Rand{nil, rand.New(rand.NewPCG(seed, 1))} {
		if got, err := ourJoin(flags, paths, tiny); got != want || err != nil {
			t.Fatalf("-seed %d: join %q (tiny memory: %v)\ninputs %q\ngot  %q, %v\nwant %q", seed, flags, tiny != nil, texts, got, err, want)
		}
	}
}

// ourJoin picks tiny splits and memory if it is given a source of chance.
func ourJoin(args, paths []string, tiny *rand.Rand) (string, error) {
	o, flags := &options{}, pflag.NewFlagSet("join", pflag.ContinueOnError)
	o.addFlags(flags)
	if err := flags.Parse(args); err != nil {
		return "", err
	}
	if tiny != nil {
		o.tuning.Memory = 256 << tiny.IntN(7)
	}
	var stdout strings.Builder
	job, err := o.job(context.Background(), paths, &stdout, io.Discard)
	if err != nil {
		return "", err
	}
	if tiny != nil {
		size := int64(1 + tiny.IntN(200))
		for _, in := range job.First().Inputs {
			in.Source.SplitSize = func(_, _ int64) int64 { return size }
		}
	}
	_, err = engine.Run(context.Background(), job.Job)
	return stdout.String(), err
}

func gnuJoin(t *testing.T, flags, paths []string) string {
	cmd := exec.Command("join", slices.Concat([]string{"--check-order"}, flags, paths)...)
	cmd.Env = append(os.Environ(), "LC_ALL=C")
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("GNU join %q: %v\n%s", flags, err, out)
	}
	return string(out)
}

func writeInputs(t *testing.T, dir string, texts ...string) (paths []string) {
	for i, text := range texts {
		paths = append(paths, filepath.Join(dir, fmt.Sprint(i+1)))
		if err := os.WriteFile(paths[i], []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return paths
}

type dice struct{ *rand.Rand }

func (d dice) chance(percent int) bool     { return d.IntN(100) < percent }
func (d dice) pick(among ...string) string { return among[d.IntN(len(among))] }

// A textCase is a command line that GNU join takes, and its inputs.
type textCase struct {
	dice
	flags                 []string
	separator, terminator string // the separator is "blanks" if no flag gives one
	keyFields             [2]int
	lines                 [2][]string
}

var awkward = []string{"a", "a", "A", "b", "B", "ab", "_", "1", "10", "\x00", "\x01", "\x02", "\r", "\n", "\v", "\xff", "é", `"`, ",", " ", "\t",
	strings.Repeat("long", 40), strings.Repeat("longer", 400)}

func newCase(seed uint64, isModern bool) *textCase {
	c := &textCase{dice: dice{rand.New(rand.NewPCG(seed, 0))}, terminator: "\n", keyFields: [2]int{1, 1}}
	c.separator = c.pick("blanks", "blanks", "blanks", ",", ",", "\t", "\t", " ", "a", "\x00", "\n", "")
	if c.separator == "" && !isModern {
		c.separator = "\n"
	}
	if c.separator != "blanks" {
		c.flags = append(c.flags, "-t", strings.ReplaceAll(c.separator, "\x00", `\0`))
	}
	c.addFlags()

	pieces := slices.DeleteFunc(slices.Clone(awkward), func(piece string) bool { return piece == c.terminator || c.chance(60) })
	between := []string{c.separator}
	switch c.separator {
	case "blanks":
		between = []string{" ", "\t", "  "}
	case c.terminator:
		between = []string{" "}
	}
	pieces = append(pieces, "a")
	for side := range c.lines {
		for range c.IntN(1 << c.IntN(7)) {
			line := ""
			for range c.IntN(8) {
				line += c.pick(c.pick(pieces...), c.pick(between...))
			}
			if !isModern && c.separator == "blanks" {
				line = strings.TrimRight(line, " \t\n")
			}
			c.lines[side] = append(c.lines[side], line)
		}
	}
	return c
}

func (c *textCase) addFlags() {
	for _, flag := range []string{"-i", "-z", "--header", "-a1", "-a2", "-a" + c.pick("1", "2"), "-e" + c.pick("NULL", "a, b"), "-oauto"} {
		if c.chance(25) {
			c.flags = append(c.flags, flag)
		}
	}
	if slices.Contains(c.flags, "-z") {
		c.terminator = "\x00"
	}
	for _, flag := range []string{"-v1", "-v2"} {
		if c.chance(12) {
			c.flags = append(c.flags, flag)
		}
	}
	for c.chance(25) {
		var items []string
		for range 1 + c.IntN(4) {
			items = append(items, c.pick("0", fmt.Sprint("1.", 1+c.IntN(4)), fmt.Sprint("2.", 1+c.IntN(4))))
		}
		c.flags = append(c.flags, "-o", strings.Join(items, c.pick(",", " ")))
	}
	first, second := 1+c.IntN(3), 1+c.IntN(3)
	switch c.IntN(5) {
	case 0:
		c.flags, c.keyFields = append(c.flags, "-j", fmt.Sprint(first)), [2]int{first, first}
	case 1:
		c.flags, c.keyFields = append(c.flags, "-1", fmt.Sprint(first), fmt.Sprint("-2", second)), [2]int{first, second}
	case 2:
		c.flags, c.keyFields = append(c.flags, "-2", fmt.Sprint(second)), [2]int{1, second}
	}
}

func (c *textCase) key(side int, line string) []byte {
	fields := strings.Split(line, c.separator)
	switch c.separator {
	case "blanks":
		fields = strings.FieldsFunc(line, func(r rune) bool { return r == ' ' || r == '\t' || r == '\n' })
	case "", "\n":
		fields = []string{line}
	}
	key := []byte(append(fields, "", "", "")[c.keyFields[side]-1])
	for i, letter := range key {
		if 'a' <= letter && letter <= 'z' && slices.Contains(c.flags, "-i") {
			key[i] -= 'a' - 'A'
		}
	}
	return key
}

func (c *textCase) sorted(side int) string {
	lines := slices.Clone(c.lines[side])
	rows := lines
	if slices.Contains(c.flags, "--header") && len(lines) > 0 {
		rows = lines[1:]
	}
	slices.SortStableFunc(rows, func(a, b string) int { return bytes.Compare(c.key(side, a), c.key(side, b)) })
	return strings.Join(append(lines, ""), c.terminator)
}

func (c *textCase) unsorted(side int) string {
	lines := c.lines[side]
	if len(lines) > 0 && lines[len(lines)-1] != "" && c.chance(20) {
		return strings.Join(lines, c.terminator)
	}
	return strings.Join(append(lines, ""), c.terminator)
}
