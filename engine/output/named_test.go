package output

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"linemill/codec"
	"linemill/engine/table"
	"linemill/spill"
)

func openNamed(t *testing.T, c codec.Codec) *Dir {
	d := &Dir{Path: filepath.Join(t.TempDir(), "out"), Codec: c, Named: &Naming{Dialect: func() table.Dialect { return table.Dialect{Syntax: table.Separated, Separator: '\t'} }}}
	t.Cleanup(d.Discard)
	_, err := d.Open(Resources{Workers: 2, Writers: 2, Memory: 64 << 20, Disk: spill.Dir(t.TempDir())})
	must(t, err)
	return d
}

// namedLines has a line of this text for each name from first up to end.
func namedLines(first, end int, text string) string {
	var lines strings.Builder
	for name := first; name < end; name++ {
		fmt.Fprintf(&lines, "%d\t%s\n", name, text)
	}
	return lines.String()
}

// attempt writes a part, and commits it if asked.
func attempt(t *testing.T, d *Dir, n int, lines string, commits bool) error {
	part, err := d.Part(t.Context(), n, true)
	must(t, err)
	defer part.Abort()
	if _, err := io.WriteString(part, lines); err != nil || !commits {
		return err
	}
	return part.Commit()
}

// It is the files that would make the refusal slow, so the test counts those.
func TestTooManyNamesAreRefusedBeforeTheirFilesAreMade(t *testing.T) {
	d := openNamed(t, codec.None)
	must(t, cmp.Or(
		attempt(t, d, 0, namedLines(0, maxNames/2, "x"), true),
		attempt(t, d, 1, namedLines(maxNames/2, maxNames, "x"), true)))
	if err := attempt(t, d, 2, "one more\tx\n", true); err == nil || !strings.Contains(err.Error(), "limit of 100000 names") {
		t.Errorf("got %v", err)
	}
	if made, err := os.ReadDir(d.Scratch()); err != nil || len(made) > 1100 {
		t.Errorf("made %d files and directories: %v", len(made), err)
	}
}

func TestPostponedNamesGetTheirLinesInOrder(t *testing.T) {
	const names = promptNames + 50
	// Each round overfills the buffer, so that files and logs are added to.
	first, second := strings.Repeat("a", namedBuffer/names), strings.Repeat("b", namedBuffer/names)
	for _, c := range []codec.Codec{codec.None, codec.BGZF} {
		d := openNamed(t, c)
		must(t, cmp.Or(
			attempt(t, d, 0, namedLines(20, names+90, second), false),
			attempt(t, d, 0, namedLines(0, names, first)+namedLines(0, names, second), true),
			attempt(t, d, 1, namedLines(0, 20, "last"), true),
			d.Publish(1)))
		if entries, _ := os.ReadDir(d.Path); len(entries) != names+1 {
			t.Errorf("%v: got %d entries, want %d names and the marker", c, len(entries), names)
		}
		for name := range names {
			want := first + "\n" + second + "\n"
			if name < 20 {
				want += "last\n"
			}
			if got := readParts(t, c, filepath.Join(d.Path, fmt.Sprint(name))); got != want {
				t.Fatalf("%v: name %d has %d bytes, want %d", c, name, len(got), len(want))
			}
		}
	}
}

func readParts(t *testing.T, c codec.Codec, dir string) string {
	entries, err := os.ReadDir(dir)
	must(t, err)
	var text strings.Builder
	for _, entry := range entries {
		packed, err := os.ReadFile(filepath.Join(dir, entry.Name()))
		must(t, err)
		r, err := c.NewReader(strings.NewReader(string(packed)))
		must(t, err)
		_, err = io.Copy(&text, r)
		must(t, cmp.Or(err, r.Close()))
	}
	return text.String()
}
