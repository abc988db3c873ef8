package wire

import (
	"math"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"linemill/engine/input"
	"linemill/engine/record"
	"linemill/sortx"
)

// scan returns the records of text, which arrives in pieces of the given size.
func scan(format record.Format, text string, piece int) (records []string, err error) {
	scanner := record.NewScanner(0, format, record.SinkFunc(func(b *sortx.Block) error {
		for i := range b.Spans {
			records = append(records, string(b.Record(i)))
		}
		return nil
	}))
	defer scanner.Free()
	for data := range slices.Chunk([]byte(text), piece) {
		if _, err := scanner.Write(data); err != nil {
			return nil, err
		}
	}
	err = scanner.Finish()
	return records, err
}

// cutUp returns the splits of text, each of at least size bytes.
func cutUp(cutter input.Cutter, text string, size, piece int) (splits []string) {
	start := 0
	for at := 0; at < len(text); {
		data := text[at:min(at+piece, len(text))]
		if cut := cutter.Find([]byte(data), min(max(start+size-1-at, 0), len(data))); cut < 0 {
			at += len(data)
		} else {
			splits, start, at = append(splits, text[start:at+cut]), at+cut, at+cut
		}
	}
	return append(splits, text[start:])
}

func TestRecordsSurviveAnyCutsAndReads(t *testing.T) {
	endedBy := func(pattern string) func(string) []string {
		return func(text string) []string {
			records := regexp.MustCompile(pattern).Split(text, -1)
			if records[len(records)-1] == "" {
				records = records[:len(records)-1]
			}
			return records
		}
	}
	marks := Enclosed{"||a", "a|"}
	for name, c := range map[string]struct {
		format record.Format
		cutter func() input.Cutter
		want   func(string) []string
		ending string
	}{
		"lines":     {Lines{}, AtLines, endedBy(`\r\n|\r|\n`), ""},
		"two lines": {Lines{}, func() input.Cutter { return EveryLines(2) }, endedBy(`\r\n|\r|\n`), ""},
		"delimited": {Delimited("||"), func() input.Cutter { return Delimited("||").NewCutter(0) }, endedBy(`\|\|`), ""},
		"enclosed": {marks, marks.NewCutter, func(text string) []string {
			return regexp.MustCompile(`(?s)\|\|a.*?a\|`).FindAllString(text, -1)
		}, " a|"},
	} {
		t.Run(name, rapid.MakeCheck(func(t *rapid.T) {
			text := rapid.StringOfN(rapid.SampledFrom([]rune("a|\r\n")), 0, 60, -1).Draw(t, "text") + c.ending
			size, piece := rapid.IntRange(1, 9).Draw(t, "size"), rapid.IntRange(1, 9).Draw(t, "piece")
			var got []string
			for _, split := range cutUp(c.cutter(), text, size, piece) {
				records, err := scan(c.format, split, piece)
				if err != nil {
					t.Fatal(err)
				}
				got = append(got, records...)
			}
			if want := c.want(text); !slices.Equal(got, want) {
				t.Fatalf("got %q, want %q", got, want)
			}
		}))
	}
}

func TestTypedBytesAsText(t *testing.T) {
	const one, two = "\x03\x00\x00\x00\x01", "\x01\x02"
	for object, want := range map[string]string{
		"\x00\x00\x00\x00\x02a\n":                      "61 0a",
		"\x64\x00\x00\x00\x01a":                        "61",
		"\x01\xfe":                                     "-2",
		"\x02\x01":                                     "true",
		"\x05\x3d\xcc\xcc\xcd":                         "0.1",
		"\x08\x00\x00\x00\x02" + one + two:             "[1, 2]",
		"\x09\x09\xff\x01\xff\xff":                     "[[], -1]",
		"\x0a\x00\x00\x00\x02" + one + two + two + one: "{1=2, 2=1}",
	} {
		pipe := Pipe{Encoding: TypedBytes}
		records, err := scan(pipe.Format(), object+one, 1)
		if err != nil || len(records) != 1 {
			t.Fatalf("%q: got %q, %v", object, records, err)
		}
		layout := pipe.Layout()
		key, _ := layout.Split([]byte(records[0]))
		if got := string(Typed.AppendText(nil, key)); got != want {
			t.Errorf("%q: got %s, want %s", object, got, want)
		}
	}
}

func TestBrokenBinaryIsRefused(t *testing.T) {
	for _, c := range []struct {
		encoding   Encoding
		data, want string
	}{
		{RawBytes, "text\n", "exceed the limit"},
		{RawBytes, "\x00\x00\x00\x01a", "ends within"},
		{TypedBytes, "\x0b", "no type has the code 11"},
		{TypedBytes, strings.Repeat("\x09", 2000), "nests deeper"},
	} {
		if _, err := scan(Pipe{Encoding: c.encoding}.Format(), c.data, 4096); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%.10q: got %v, want %q", c.data, err, c.want)
		}
	}
}

func TestRawTextHasHadoopsLength(t *testing.T) {
	for size, want := range map[int]string{
		0: "\x00\x00\x00\x01\x00", 127: "\x00\x00\x00\x80\x7f", 128: "\x00\x00\x00\x82\x8f\x80", 256: "\x00\x00\x01\x03\x8e\x01\x00",
	} {
		if got := Text.appendRaw(nil, make([]byte, size)); string(got[:len(got)-size]) != want {
			t.Errorf("%d bytes: got %q, want %q", size, got[:len(got)-size], want)
		}
	}
}

func TestAppendFloat(t *testing.T) {
	for want, x := range map[string]float64{
		"-0.0": math.Copysign(0, -1), "0.001": 1e-3, "9.99E-4": 9.99e-4, "1.0E100": 1e100, "-Infinity": math.Inf(-1), "NaN": math.NaN(),
	} {
		if got := string(AppendFloat(nil, x, 64)); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
