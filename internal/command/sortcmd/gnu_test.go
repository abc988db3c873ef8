package sortcmd

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/pflag"

	"linemill/codec"
	"linemill/engine"
	"linemill/internal/message"
)

var (
	cases     = flag.Int("cases", 500, "how many random cases to compare with GNU sort")
	firstSeed = flag.Uint64("seed", 0, "the seed of the first case")
)

// TestAgreesWithGNUSort compares output and exit status, for random flags on
// random awkward lines, in memory and spilling.
func TestAgreesWithGNUSort(t *testing.T) {
	if version, _ := exec.Command("sort", "--version").Output(); !bytes.Contains(version, []byte("GNU coreutils")) {
		t.Skip("sort is not GNU's")
	}
	// Releases differ in these; where the installed one is of the other kind, they are left out.
	knowsQuetta := gnu(t, "1Q\n2K\n", "sort -h") == "2K\n1Q\n"
	modernVersions := gnu(t, ".a.1\n.A\n.0\na.b~\na\n.~\n", "sort -V") == ".~\n.0\n.A\n.a.1\na\na.b~\n"
	dir := t.TempDir()
	for seed := *firstSeed; seed < *firstSeed+uint64(*cases); seed++ {
		c := newCase(seed, knowsQuetta, modernVersions)
		files := c.write(t, dir)
		want, wantStatus := c.runGNU(t, files)
		for _, spills := range []bool{false, true} {
			got, status := c.runOurs(files, spills)
			if c.lacksField(got) {
				continue
			}
			if status != wantStatus || status == 0 && got != want {
				t.Fatalf("-seed %d: sort %q (spilling: %v)\ninput %q\ngot  status %d, %q\nwant status %d, %q",
					seed, append(c.flags, c.ourFlags...), spills, c.files, status, got, wantStatus, want)
			}
		}
	}
}

func gnu(t *testing.T, stdin, script string) string {
	cmd := exec.Command("sh", "-c", script)
	cmd.Env, cmd.Stdin = append(os.Environ(), "LC_ALL=C"), strings.NewReader(stdin)
	out, err := cmd.Output()
	if err != nil {
		t.Fatal(err)
	}
	return string(out)
}

type sortCase struct {
	*rand.Rand
	flags, ourFlags []string
	count           bool
	top             int
	terminator      string
	files           []string
}

func (c *sortCase) chance(percent int) bool     { return c.IntN(100) < percent }
func (c *sortCase) pick(among ...string) string { return among[c.IntN(len(among))] }

func newCase(seed uint64, knowsQuetta, modernVersions bool) *sortCase {
	c := &sortCase{Rand: rand.New(rand.NewPCG(seed, 0)), terminator: "\n", top: -1}
	separator := c.pick("", "", ",", "\t", " ", ".", "1")
	if separator != "" {
		c.flags = append(c.flags, "-t", separator)
	}
	for _, letter := range c.letters() {
		c.flags = append(c.flags, "-"+string(letter))
	}
	for range c.IntN(4) {
		if c.chance(15) {
			c.flags = append(c.flags, c.oldKey()...)
			continue
		}
		key := c.position(1) + c.letters()
		if c.chance(75) {
			key += "," + c.position(0) + c.pick("", "", "", "b", "r")
		}
		c.flags = append(c.flags, "-k"+key)
	}
	for _, mode := range []string{"-s", "-u", "-z", "-m"} {
		if c.chance(15) {
			c.flags = append(c.flags, mode)
			if mode == "-z" {
				c.terminator = "\x00"
			}
		}
	}
	files := 1 + c.IntN(3)
	if c.chance(8) {
		c.flags, files = append(c.flags, c.pick("-c", "-C")), 1
	} else {
		if c.count = c.chance(12); c.count {
			c.ourFlags = append(c.ourFlags, "--count")
		}
		if c.chance(12) {
			c.top = c.IntN(12)
			c.ourFlags = append(c.ourFlags, fmt.Sprint("--top=", c.top))
		}
	}

	all := strings.Join(c.flags, " ")
	var pieces []string
	for _, piece := range awkward {
		// GNU sort orders NaNs by the padding bytes of a long double, which are not always the same.
		differs := piece == "Q" && !knowsQuetta && strings.Contains(all, "h") ||
			piece == "nan" && strings.Contains(all, "g") ||
			!modernVersions && strings.Contains(all, "V") && strings.Contains(piece, ".")
		if !differs {
			pieces = append(pieces, piece)
		}
	}
	c.Shuffle(len(pieces), func(i, j int) { pieces[i], pieces[j] = pieces[j], pieces[i] })
	pieces = append(pieces[:2+c.IntN(len(pieces)-2)], " ", " ", separator, separator)
	for range files {
		c.files = append(c.files, c.text(pieces))
	}
	return c
}

var awkward = []string{
	"", " ", "  ", "\t", "\n", "\r", "\x00", "\x01", "\x02", "\x7f", "\xff", "é", ",", ".", "..", "-", "+", "~", "_",
	"0", "00", "1", "2", "9", "10", "007", "-0", "-1", "-10", "1.5", "1.50", ".5", "-.5", "5.", "0.05", "1,000",
	"123456789012", "1234567890123.4", "18446744073709551616", "18446744073709551617", strings.Repeat("9", 70), "0." + strings.Repeat("0", 70),
	"1.00000000000000000001", "e", "e3", "E-2", "1e400", "1e5000", "1e-5000", "0x1F", "0x.8p1", "inf", "-inf", "nan",
	"k", "K", "M", "m", "G", "Y", "Q", "2K", "-3M", "0K", "jan", "FEB", "Dec", "ma",
	"a", "A", "b", "ab", "z", "Z", "rc", ".tar", ".gz", "1.2.10", "common-prefix-of-some-length/",
}

func (c *sortCase) letters() (letters string) {
	if c.chance(55) {
		letters = c.pick("n", "n", "n", "g", "h", "M", "V", "d", "i", "di", "dV")
	}
	for _, letter := range []string{"b", "f", "r", "r"} {
		if c.chance(15) {
			letters += letter
		}
	}
	if c.chance(1) {
		letters += c.pick("n", "M", "d") // often incompatible
	}
	return letters
}

// oldKey returns +POS, and mostly -POS.
func (c *sortCase) oldKey() []string {
	position := func() string { return fmt.Sprint(c.IntN(4)) + c.pick("", "", ".0", ".1", ".3") }
	return []string{"+" + position() + c.letters(), "-" + position() + c.pick("", "", "b", "r")}[:1+min(c.IntN(4), 1)]
}

func (c *sortCase) position(leastChar int) string {
	position := fmt.Sprint(1 + c.IntN(3))
	if c.chance(30) {
		position += fmt.Sprint(".", leastChar+c.IntN(4))
	}
	return position
}

func (c *sortCase) text(pieces []string) string {
	var text strings.Builder
	for range c.IntN(1 << c.IntN(8)) {
		for range c.IntN(8) {
			text.WriteString(c.pick(pieces...))
		}
		text.WriteString(c.terminator)
	}
	if c.chance(20) {
		return strings.TrimSuffix(text.String(), c.terminator)
	}
	return text.String()
}

func (c *sortCase) write(t *testing.T, dir string) (paths []string) {
	for i, text := range c.files {
		paths = append(paths, filepath.Join(dir, fmt.Sprint(i)))
		if err := os.WriteFile(paths[i], []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return paths
}

func (c *sortCase) runGNU(t *testing.T, files []string) (output string, status int) {
	cmd := exec.Command("sort", append(c.flags, files...)...)
	cmd.Env = append(os.Environ(), "LC_ALL=C")
	out, err := cmd.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return "", exit.ExitCode()
	} else if err != nil {
		t.Fatal(err)
	}
	output, zero := string(out), map[string]string{"\x00": " -z"}[c.terminator]
	if c.count {
		output = gnu(t, output, "uniq -c"+zero)
	}
	if c.top >= 0 {
		output = gnu(t, output, fmt.Sprint("head -n ", c.top, zero))
	}
	return output, 0
}

func (c *sortCase) runOurs(files []string, spills bool) (output string, status int) {
	o, flags := &options{}, pflag.NewFlagSet("sort", pflag.ContinueOnError)
	o.addFlags(flags)
	args, err := RewriteOldKeys(flags, append(c.flags, c.ourFlags...))
	if err != nil || flags.Parse(args) != nil {
		return "", 2
	}
	var stdout strings.Builder
	err = o.run(context.Background(), files, &stdout, io.Discard, func(ctx context.Context, job engine.Job) (*engine.Result, error) {
		if spills {
			size := int64(1 + c.IntN(200))
			job.First().Inputs[0].Source.SplitSize = func(_, _ int64) int64 { return size }
			job.Memory, job.SpillCodec = 256<<c.IntN(7), []codec.Codec{codec.None, codec.S2}[c.IntN(2)]
		}
		return engine.Run(ctx, job)
	})
	if err != nil && !errors.Is(err, message.ErrSaid) {
		return err.Error(), 2
	}
	return stdout.String(), message.Status(err)
}

// lacksField reports whether --top has rightly refused a key that no line has, which GNU sort takes for empty.
func (c sortCase) lacksField(message string) bool {
	var field int
	isTop := slices.ContainsFunc(c.ourFlags, func(flag string) bool { return strings.HasPrefix(flag, "--top") })
	if _, err := fmt.Sscanf(message, "no record has a field %d", &field); err != nil || !isTop {
		return false
	}
	end, fields := "\n", regexp.MustCompile(`[ \t\n]*[^ \t\n]+|[ \t\n]+$`)
	if slices.Contains(c.flags, "-z") {
		end = "\x00"
	}
	for line := range strings.SplitSeq(strings.Join(c.files, end), end) {
		count := len(fields.FindAllString(line, -1))
		if t := slices.Index(c.flags, "-t"); t >= 0 {
			count = 1 + strings.Count(line, strings.Replace(c.flags[t+1], `\0`, "\x00", 1))
		}
		if count >= field {
			return false
		}
	}
	return true
}
