package table

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"linemill/engine/input"
	"linemill/engine/record"
	"linemill/sortx"
	"linemill/sortx/keys"
)

// A trickle is a pipe that delivers a byte at a time.
type trickle struct {
	text  string
	asked int
}

func (t *trickle) Read(p []byte) (int, error) {
	if t.asked == len(t.text) {
		return 0, io.EOF
	}
	p[0] = t.text[t.asked]
	t.asked++
	return 1, nil
}

var (
	commas = Dialect{Syntax: CSV, Separator: ','}
)

func named(names ...string) Options {
	columns := new(Columns)
	for _, name := range names {
		columns.Keys = append(columns.Keys, keys.Key{Column: name})
	}
	return Options{Use: ByFields, Header: true, Columns: []*Columns{columns}}
}

func detect(o Options, name string, text *trickle) (*layout, error) {
	if err := o.settle([]input.File{{Path: name}}); err != nil {
		return nil, err
	}
	start, _ := input.NewText(text)
	l, err := o.detect(input.KindByName(name), start)
	if err == nil {
		err = o.resolve(l, false)
	}
	return l, err
}

func TestHeadersAndSeparators(t *testing.T) {
	numbered := Options{Use: ByFields, CSV: Yes}
	decimalComma, prefixed, spaced := numbered, named("b"), named("b")
	decimalComma.Plain.DecimalComma, prefixed.HeaderPrefix = true, "%"
	spaced.Plain, spaced.SeparatorIsGiven = Dialect{Syntax: Separated, Separator: ' '}, true
	for _, c := range []struct {
		options          Options
		name, text, want string // the syntax, the separator, the columns, and the text after the header; or the error
	}{
		{named("b"), "t.csv", "a;b\n1;2\n", `CSV ';' ["a" "b"] "1;2\n"`},
		{named("b"), "t.csv", "Sales, by \"area\n,,\n\n A ,B,C\n1,2,3\n", `CSV ',' [" A " "B" "C"] "1,2,3\n"`},
		{named("b"), "-", "sep=|\na,x|b\n1|2\n", `CSV '|' ["a,x" "b"] "1|2\n"`},
		{named("two\nlines"), "-", "a;\"two\nlines\"\n1;2\n", `CSV ';' ["a" "two\nlines"] "1;2\n"`},
		{named("b"), "-", "a,\"b\"\n1,2\n", `CSV ',' ["a" "b"] "1,2\n"`},
		{named(), "-", "a,b\n1,2\n", `CSV ',' ["a" "b"]`},
		{named(), "-", "a\tlast, first\n1\t2\n", `plain '\t' ["a" "last, first"]`},
		{named(), "-", "\"a\"|\"b\"\n", `CSV '|' ["a" "b"]`},
		{named("b"), "-", "a\tb\nNew York\t2\n", `plain '\t' ["a" "b"] "New York\t2\n"`},
		{named("b"), "-", "a   b\n1   2\n", `aligned '\t' ["a" "b"] "1   2\n"`},
		{spaced, "-", "  a   b\n  1   2 3\n", `aligned ' ' ["a" "b"]`},
		{named("full name"), "-", "full name\nAnn Lee\n", `plain '\t' ["full name"]`},
		{named("CHROM", "pos"), "-", "##a\n#CHROM\tPOS\n1\t2\n", `plain '\t' ["CHROM" "POS"] "1\t2\n"`},
		{prefixed, "-", "% made by x\na\tb\n1\t2\n", `plain '\t' ["a" "b"] "1\t2\n"`},
		{named("b"), "-", "#Version: 1\n#Fields: a b\n1\t2\n", `plain '\t' ["a" "b"] "1\t2\n"`},
		{named(), "-", "@HD\tVN:1\n@SQ\tSN:1\nread\t0\n", ` [] "read\t0\n"`},
		{named(), "t.csv", "##,name\n#1,x\n", `CSV ',' ["##" "name"] "#1,x\n"`},
		{named("a"), "t.csv", "a;x,a\n", `ambiguous; take the first row: with ',' it has the fields ["a;x" "a"], and with ';' it has the fields ["a" "x,a"]`},
		{named("a", "c"), "t.csv", "Title\na;b\n1;2\n", `there is no column "c"; found: "a", "b"`},
		{named("b"), "-", "Sales by b for May\n\na,b\n1,2\n", `CSV ',' ["a" "b"] "1,2\n"`},
		{named("b"), "-", "b,All\n\na,b,c\n1,2,3\n", `CSV ',' ["a" "b" "c"]`},
		{named("b"), "-", "b,All,\na,b,c\n1,2,3\n", `the header may be ["b" "All" ""] or ["a" "b" "c"]`},
		{named("b"), "-", "1,2\na,b\n3,4\n", `the line ["1" "2"] stands above the header`},
		{named("a"), "-", ",a,b\na,1,0\nb,0,1\n", `CSV ',' ["" "a" "b"]`},
		{numbered, "-", "a;1,5\nb;2\n", `with ';' it has the fields ["a" "1,5"], and with ',' it has the fields ["a;1" "5"]`},
		{decimalComma, "-", "a;1,5\nb;2\n", `';' [] "a;1,5\nb;2\n"`},
		{numbered, "-", "a;b,1\nc;d,2\n", `',' [] "a;b,1`},
		{numbered, "-", "\"a;b\",1\n", `',' [] "\"a;b`},
		{numbered, "-", "1;2,3\n4,5\n", `',' [] "1;2,3`},
		{numbered, "-", "sep=;\na;1,5\n", `';' [] "a;1,5\n"`},
	} {
		l, err := detect(c.options, c.name, &trickle{text: c.text})
		syntax := map[Syntax]string{Separated: "plain", CSV: "CSV", Aligned: "aligned"}[l.dialect.Syntax]
		got := fmt.Sprintf("%s %q %q %q", syntax, l.dialect.Separator, l.Header.Names, c.text[l.Header.Size:])
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, c.want) {
			t.Errorf("%q\n got %s\nwant %s", c.text, got, c.want)
		}
	}
}

func TestASlowPipeIsNotKeptWaiting(t *testing.T) {
	for _, options := range []Options{{Use: ByCommand}, {Use: ByCommand, Header: true}, named("a"), {Use: ByFields, CSV: Yes}} {
		text := &trickle{text: "a,b\nc,d\nmore"}
		wanted := len("a,b\n")
		if options.Header {
			wanted = len("a,b\nc,d\n") // a header alone gives no output anyway
		}
		if _, err := detect(options, "-", text); err != nil || text.asked > wanted {
			t.Errorf("%+v asked for %d bytes; %v", options, text.asked, err)
		}
	}
}

func TestWhatStaysWhole(t *testing.T) {
	for name, want := range map[string]input.Kind{"a.CSV.gz": input.CSV, "a.fq.bgz": input.FASTQ, "a.json.xz": input.JSON, "a.jsonl": input.Plain, "a.gz": input.Plain} {
		if got := input.KindByName(name); got != want {
			t.Errorf("%s is of kind %d, want %d", name, got, want)
		}
	}
	command := Options{Use: ByCommand}
	for _, text := range []string{"##gff-version 3\n", "@HD\tVN:1.6\n"} {
		if l, err := detect(command, "-", &trickle{text: text}); err != nil || l.NewCutter != nil || l.Kind != input.Headed {
			t.Errorf("%q may be cut; %v", text, err)
		}
	}
	command.NeedsWholeRecords = true
	if _, err := detect(command, "a.xml", &trickle{}); !errors.As(err, new(*RecordEndsError)) {
		t.Errorf("a line may be taken out of XML; %v", err)
	}
}

func TestThePickerAgreesWithTheParser(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		fields := rapid.SampledFrom([]Dialect{commas, {Syntax: Separated, Separator: ','}}).Draw(t, "fields")
		text := strings.Join(rapid.SliceOfN(rapid.StringMatching(`((|x|5"|a longer value|"([a,\n]|""){0,9}"),){0,4}(y|""|"q")?\r?\n`), 1, 40).Draw(t, "rows"), "")
		set := &Columns{Keys: []keys.Key{keys.Field(3), keys.Field(1), keys.Field(5)}, Dialect: fields}
		picker := NewPicker(set)
		err := record.Scan([]byte(text), 0, csvFormat(','), record.SinkFunc(func(block *sortx.Block) error {
			picker.Begin(block)
			rows, err := picker.Pick(block, 0)
			for row := range rows {
				values := fields.Split(block.Record(row))
				padded := append(slices.Clone(values), "", "", "", "", "")
				got := []string{string(picker.Value(0, row)), string(picker.Value(1, row)), string(picker.Value(2, row))}
				if !slices.Equal(got, []string{padded[2], padded[0], padded[4]}) || int(picker.Widths[row]) != len(values) {
					t.Fatalf("%q gives %q, and %d fields", block.Record(row), got, picker.Widths[row])
				}
			}
			return err
		}))
		if err != nil {
			t.Fatal(err)
		}
	})
}
