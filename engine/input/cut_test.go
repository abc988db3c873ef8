package input_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"linemill/codec"
	. "linemill/engine/input"
	"linemill/engine/record"
	"linemill/engine/table"
	"linemill/sortx"
	"linemill/sortx/keys"
	"linemill/spill"
)

type fataler interface {
	Helper()
	Fatalf(string, ...any)
}

func writeFile(t fataler, path, text string) File {
	t.Helper()
	var packed bytes.Buffer
	w := codec.BySuffix(path).NewWriter(&packed, 1)
	_, err := w.Write([]byte(text))
	if err := errors.Join(err, w.Close(), os.WriteFile(path, packed.Bytes(), 0o600)); err != nil {
		t.Fatalf("%v", err)
	}
	f, err := Stat(path)
	if err != nil {
		t.Fatalf("%v", err)
	}
	return f
}

func sourceOf(t fataler, options table.Options, splitSize int64, files ...File) *Source {
	options.Returns = max(options.Returns, table.KeepReturns)
	if options.Plain.Separator == 0 {
		options.Plain = table.Dialect{Syntax: table.Separated, Separator: '\t'}
	}
	opened, err := table.Open(files, options)
	if err != nil {
		t.Fatalf("%v", err)
	}
	opened.Source.SplitSize = func(_, _ int64) int64 { return splitSize }
	return opened.Source
}

// readSplits returns the records of each split.
func readSplits(source *Source, options CutOptions) (splits [][]string, err error) {
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	ready, cutErr := make(chan *Split), make(chan error, 1)
	go func() {
		options.Memory = max(options.Memory, 1<<10)
		cutErr <- source.Cut(ctx, options, func(split *Split) error { ready <- split; return nil })
		close(ready)
		stop() // a split that was not finished never will be
	}()
	for split := range ready {
		var records []string
		scanErr := split.Scan(context.WithoutCancel(ctx), record.SinkFunc(func(b *sortx.Block) error {
			for i := range b.Spans {
				records = append(records, string(b.Record(i)))
			}
			return nil
		}), nil)
		split.Close()
		splits, err = append(splits, records), errors.Join(err, scanErr)
	}
	return splits, errors.Join(<-cutErr, err)
}

// A kindOfText is a syntax, with a pattern for its units: what no cut may fall inside.
type kindOfText struct {
	name, header, unit string
	options            table.Options
}

var (
	forCommand = table.Options{Use: table.ByCommand}
)

func splitBy(text string) table.Options {
	options := forCommand
	options.SplitBy, _ = table.ParseSplitBy(text)
	return options
}

const csvUnit = `(x|5"|"[a,\n]{0,4}(""[b\n]{0,2})?"),(y?|"\n>")\n`

var kindsOfText = []kindOfText{
	{"lines", "", `[a" ]{0,9}(\r|b)?\n`, table.Options{}},
	{"zeros", "", `[a\n]{0,9}\x00`, table.Options{Zero: true}},
	{"table", "Title\n\na,b\n", csvUnit, table.Options{Use: table.ByFields, CSV: table.Yes, Header: true, Columns: []*table.Columns{{Keys: []keys.Key{{Column: "b"}}}}}},
	{"command.csv", "a,b\n", csvUnit, table.Options{Use: table.ByCommand, Header: true}},
	{"variants", "##v\n#CHROM\tPOS\n", `chr[12]\t[0-9]{1,5}\n`, table.Options{Use: table.ByCommand, Header: true}},
	{"fasta", "", `>s[0-9]\n([ACGT]{1,9}\n){0,5}`, forCommand},
	{"fastq", "", `@r\n[ACGT]{1,9}\n\+\n[@+I]{1,9}\n`, forCommand},
	{"stanzas", "", `(k: [a-z]{1,9}\n){1,5}\n{1,3}`, splitBy("paragraph")},
	{"traces", "", `20[0-9]{2} boom\n(  at [a-z]{1,9}\n){0,5}`, splitBy(`^\d{4} `)},
	{"triples", "", `([a-z]{0,5}\n){3}`, splitBy("3")},
}

func TestAnyCutGivesTheRecordsOfTheUncutFile(t *testing.T) {
	dir := t.TempDir()
	for _, kind := range kindsOfText {
		rapid.Check(t, func(t *rapid.T) {
			units := rapid.SliceOfN(rapid.StringMatching(kind.unit), 1, 30).Draw(t, "units")
			text := kind.header + strings.Join(units, "")
			size := int64(rapid.IntRange(1, len(text)).Draw(t, "size"))
			var cut [2][][]string
			for i, suffix := range []string{"", ".zst"} {
				file := writeFile(t, filepath.Join(dir, kind.name+suffix), text)
				whole, err := readSplits(sourceOf(t, kind.options, 1<<30, file), CutOptions{})
				if err != nil || len(whole) != 1 {
					t.Fatalf("%s: %d splits; %v", kind.name, len(whole), err)
				}
				if cut[i], err = readSplits(sourceOf(t, kind.options, size, file), CutOptions{}); err != nil || !slices.Equal(slices.Concat(cut[i]...), whole[0]) {
					t.Fatalf("%s: the splits are %q, but the file is %q; %v", kind.name, cut[i], whole[0], err)
				}
			}
			if !slices.EqualFunc(cut[0], cut[1], slices.Equal) {
				t.Fatalf("%s: the file is cut into %q, but its stream into %q", kind.name, cut[0], cut[1])
			}
			for _, records := range cut[0] { // each split is some whole units
				for rest := len(strings.Join(records, "\n")) + 1; rest != 0; units = units[1:] {
					if rest -= len(units[0]); rest < 0 {
						t.Fatalf("%s: a cut falls inside %q", kind.name, units[0])
					}
				}
			}
		})
	}
}

// A stream is read from its start, so its cuts need no effects.
func TestCutsOfCSVAreExactFarFromAnyQuote(t *testing.T) {
	dir, options := t.TempDir(), table.Options{Use: table.ByFields, CSV: table.Yes}
	rapid.Check(t, func(t *rapid.T) {
		text := "a,b\n"
		for range rapid.IntRange(1, 5).Draw(t, "stretches") {
			rows := strings.Repeat(rapid.SampledFrom([]string{"a long row, with no quote\n", `"",""` + "\n"}).Draw(t, "row"), 1<<rapid.IntRange(0, 15).Draw(t, "log"))
			text += fmt.Sprintf(rapid.SampledFrom([]string{"%s", "5\",x\n%s", "x,\"%s\"\n", "\"a b\",x\n%s"}).Draw(t, "around"), rows)
		}
		size := int64(len(text)*rapid.IntRange(5, 99).Draw(t, "percent")/100 + 1)
		var cut [2][][]string
		for i, name := range []string{"t", "t.zst"} {
			source, err := sourceOf(t, options, size, writeFile(t, filepath.Join(dir, name), text)), error(nil)
			if cut[i], err = readSplits(source, CutOptions{Memory: 1 << 20, Decoders: Decoders{Count: 3}}); err != nil {
				t.Fatalf("%s: %v", name, err)
			}
		}
		if !slices.EqualFunc(cut[0], cut[1], slices.Equal) {
			t.Fatalf("the file's %d splits are not its stream's %d", len(cut[0]), len(cut[1]))
		}
	})
}

func TestACutFallsAtANearBlankLine(t *testing.T) {
	far := strings.Repeat("a line\n", BoundaryWindow/7+10)
	file := writeFile(t, filepath.Join(t.TempDir(), "text"), "a\nb\n\r\n\nc\nd\n\n"+far+"\ne\n")
	splits, err := readSplits(sourceOf(t, forCommand, 1, file), CutOptions{})
	if want := [][]string{{"a", "b", "\r", ""}, {"c", "d", ""}, {"a line"}}; err != nil || !slices.EqualFunc(splits[:3], want, slices.Equal) {
		t.Errorf("the first splits are %q; %v", splits[:3], err)
	}
}

func TestWhichFilesEndTheirLinesInCR(t *testing.T) {
	for text, want := range map[string][]string{
		"a\rb":                {"a", "b"},
		"a\rb\r\n":            {"a", "b"},
		"a,\"b\nc\"\rd\r":     {"a,\"b", "c\"", "d"},
		"a\rb\rc\n":           {"a", "b", "c"},
		"a\rb\n":              {"a\rb"},
		"a\r\nb\r\n":          {"a\r", "b\r"},
		"10%\r\"open\nmore\n": {"10%\r\"open", "more"},
	} {
		splits, err := readSplits(sourceOf(t, table.Options{}, 1<<20, writeFile(t, filepath.Join(t.TempDir(), "text"), text)), CutOptions{})
		if err != nil || !slices.Equal(splits[0], want) {
			t.Errorf("%q gives %q, %v; want %q", text, splits, err, want)
		}
	}
}

func TestTheLastSmallSplitIsShort(t *testing.T) {
	const size, workers = 3 << 30, 64
	if last := SmallSplitSize(size); last > size/workers/6 {
		t.Errorf("the last split of 3 GiB has %d bytes, so %d workers would wait for it", last, workers)
	}
}

// A fullDisk takes no temporary file.
type fullDisk struct{ spill.Dir }

func (fullDisk) Create() (spill.File, error) { return nil, os.ErrPermission }

func TestReadingAheadChangesNoSplit(t *testing.T) {
	dir := t.TempDir()
	var files []File
	for i := range 5 {
		files = append(files, writeFile(t, filepath.Join(dir, fmt.Sprint(i, ".gz")), strings.Repeat(fmt.Sprintln("file", i), 3000*i)))
	}
	want, err := readSplits(sourceOf(t, forCommand, 10_000, files...), CutOptions{})
	if err != nil || len(want) < 20 {
		t.Fatalf("%d splits; %v", len(want), err)
	}
	for _, disk := range []spill.Disk{spill.Dir(dir), fullDisk{}} {
		got, err := readSplits(sourceOf(t, forCommand, 10_000, files...), CutOptions{ReadAhead: ReadAhead{Files: 3}, Disk: disk})
		if err != nil || !slices.EqualFunc(got, want, slices.Equal) {
			t.Errorf("with %T: %d splits, want %d; %v", disk, len(got), len(want), err)
		}
	}
}

func TestABadRecordHasItsLineInAnySplit(t *testing.T) {
	options := table.Options{Use: table.ByFields, CSV: table.Yes, Header: true, Returns: table.DropReturns}
	rows := "a,b\r\n" + strings.Repeat("\"two\r\nlines\",1\r\n", 50)
	for _, name := range []string{"t.csv", "t.csv.gz"} {
		for _, bad := range []string{"1,2,3\r\n", "\"stray,1\r\nx,\"y\"\r\n"} {
			file := writeFile(t, filepath.Join(t.TempDir(), name), rows+bad+"x,y\r\n")
			for _, size := range []int64{1, 100, 1 << 20} {
				if _, err := readSplits(sourceOf(t, options, size, file), CutOptions{}); err == nil || !strings.Contains(err.Error(), name+":102: ") {
					t.Errorf("%s with %q, cut every %d: %v", name, bad, size, err)
				}
			}
		}
	}
}

func TestChunksTakenFromDecodersGiveTheSameSplits(t *testing.T) {
	var text strings.Builder
	for i := range 900_000 {
		fmt.Fprintln(&text, i*i)
	}
	file := writeFile(t, filepath.Join(t.TempDir(), "in.gz"), text.String())
	source := sourceOf(t, forCommand, 3_000_000, file)
	copied, err := readSplits(source, CutOptions{})
	exchanged, err2 := readSplits(source, CutOptions{Memory: 2 << 20, Decoders: Decoders{Count: 3, Memory: 1 << 30}})
	if err := errors.Join(err, err2); err != nil || len(copied) != 4 || !slices.EqualFunc(copied, exchanged, slices.Equal) {
		t.Errorf("%d splits by copying, and %d others by exchanging; %v", len(copied), len(exchanged), err)
	}
}
