package table

import (
	"bytes"
	"encoding/csv"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"linemill/sortx"
	"linemill/sortx/keys"
)

func keyOf(t interface{ Fatal(...any) }, set *Columns, record string) []byte {
	key, _, err := set.NewKeyer().AppendKey(nil, []byte(record))
	if err != nil {
		t.Fatal(err)
	}
	return key
}

func setOf(t testing.TB, fields Dialect, spec string) *Columns {
	key, err := keys.Parse(spec, false)
	if err != nil {
		t.Fatal(err)
	}
	return &Columns{Keys: []keys.Key{key}, Dialect: fields}
}

// Within a row, < and = say how each text compares with the next.
func TestOrders(t *testing.T) {
	for spec, row := range map[string]string{
		"1n":  "-10 < -9.5 < -.1 < -0 = x = 0.00 = +5 < .05 < 1 = 01.0 = 1e9 < 2 < 10 < 18446744073709551616 < 18446744073709551617",
		"1nr": "10 < 9 < 0 < -1",
		"1g":  "x < nan < -nan < -inf = -1e5000 < -1e3 < 0 = 1e-5000 < 0x.8p0 = .5 < 1 = 1.00000000000000000001 < +2 < 1e400 < inf",
		"1h":  "-1G < -5M < -9 < 0K = 0 < 2000 < 1k = 1K < 900K < 1M < 1Q",
		"1M":  "x = ju < JAN = january < Feb < dec",
		"1V":  ". < .. < .a < 1.0~rc1 < 1.0 < 1.2 = 1.02 < 1.10 < a.tar < a1.tar < a-1",
		"1f":  "a = A < b < _",
		"1d":  "a-b = ab < a.c",
		"1r":  "b < a\x00 < a",
	} {
		set, words := setOf(t, Dialect{}, spec), strings.Split(row, " ")
		for i := 0; i+2 < len(words); i += 2 {
			if got := bytes.Compare(keyOf(t, set, words[i]), keyOf(t, set, words[i+2])); got != map[string]int{"<": -1}[words[i+1]] {
				t.Errorf("-k%s: %q against %q gives %d, want %s", spec, words[i], words[i+2], got, words[i+1])
			}
		}
	}
}

func TestRowAgreesWithEncodingCSV(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		fields := rapid.SliceOfN(rapid.StringMatching(`[a,"\n ]{0,12}`), 2, 5).Draw(t, "fields")
		var record bytes.Buffer
		if err := csv.NewWriter(&record).WriteAll([][]string{fields}); err != nil {
			t.Fatal(err)
		}
		if got := (&Dialect{Syntax: CSV, Separator: ','}).Split(bytes.TrimSuffix(record.Bytes(), []byte("\n"))); !slices.Equal(got, fields) {
			t.Fatalf("%q gives %q", record.String(), got)
		}
	})
}

func TestCSVNumbersAreWholeOrEmpty(t *testing.T) {
	set := setOf(t, Dialect{Syntax: CSV, Separator: ','}, "2n")
	for value, isNumber := range map[string]bool{``: true, ` 5 `: true, `"-1.5"`: true, `+1e3`: true, `"1,234.50"`: false, `$5`: false, `-`: false, `5%`: false} {
		if _, _, err := set.NewKeyer().AppendKey(nil, []byte("x,"+value+",y")); (err == nil) != isNumber {
			t.Errorf("%s: %v", value, err)
		}
	}
}

func FuzzKeySyntax(f *testing.F) {
	for _, spec := range []string{"1", "2,2nr", "1.3b,2.0f", "3,1", "99999999999999999999.9V", "amount:g", "1h", "0", "1,"} {
		f.Add(spec, `a b,"c""" -1.5e3`, "0x1p3,\x00")
	}
	f.Fuzz(func(t *testing.T, spec, a, b string) {
		key, err := keys.Parse(spec, true)
		if err != nil {
			return
		}
		for _, fields := range []Dialect{{}, {Syntax: Separated, Separator: ','}, {Syntax: CSV, Separator: ','}} {
			set := &Columns{Keys: []keys.Key{key}, Dialect: fields}
			if set.Resolve([]string{"amount", "b"}) != nil {
				continue
			}
			x, shape, errX := set.NewKeyer().AppendKey(nil, []byte(a))
			y, _, errY := set.NewKeyer().AppendKey(nil, []byte(b))
			if errX != nil || errY != nil {
				continue
			}
			if len(x) != len(y) && (bytes.HasPrefix(x, y) || bytes.HasPrefix(y, x)) {
				t.Errorf("one key is a prefix of the other: %x and %x", x, y)
			}
			if string(x[:shape.Lead]) != a[:shape.Lead] {
				t.Errorf("the lead of %x is not the start of %q", x, a)
			}
		}
	})
}

func TestNumbersInATable(t *testing.T) {
	paths := []keys.Key{{Column: ".", Flags: keys.Numeric}}
	json := Dialect{Syntax: JSON}
	json.Paths, _ = NewPaths(paths)
	for ascending, set := range map[string]*Columns{
		" -1e99 -1 0 9e-06 0.5 +1 1e3":        setOf(t, Dialect{Syntax: Separated, Separator: '\t', IsTable: true}, "1n"),
		"-1 x 9e-06 0.5kg 2 1e3":              setOf(t, Dialect{ReadsExponents: true}, "1n"),
		"null NaN -Infinity -1e99 0 Infinity": {Keys: paths, Dialect: json},
	} {
		words := strings.Split(ascending, " ")
		for i := 1; i < len(words); i++ {
			if bytes.Compare(keyOf(t, set, words[i-1]), keyOf(t, set, words[i])) >= 0 {
				t.Errorf("%q is not less than %q", words[i-1], words[i])
			}
		}
	}
}

// drawRows returns a set of keys for CSV, and some rows that have no quotes.
func drawRows(t *rapid.T) (*Columns, *sortx.Block) {
	set := &Columns{Dialect: Dialect{Syntax: CSV, Separator: ',', IsTable: true}}
	for _, spec := range rapid.SliceOfN(rapid.StringMatching(`(1,1|2,2|3,3|2|1\.2,2|2\[1:\]:)[nfd]?r?`), 1, 3).Draw(t, "keys") {
		key, _ := keys.Parse(spec, false)
		set.Keys = append(set.Keys, key)
	}
	var block sortx.Block
	for _, row := range rapid.SliceOfN(rapid.StringMatching(`((-?[0-2]{1,2}(\.5)?| ?1|[aB-]{0,2}),){0,3}[12]?\r?`), 1, 20).Draw(t, "rows") {
		block.Append([]byte(row))
	}
	return set, &block
}

func TestLocatedKeysAreTheParsedOnes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		set, block := drawRows(t)
		for i := range block.Spans {
			got, gotShape, gotErr := set.NewReader().AppendKey(nil, block.Record(i))
			want, wantShape, wantErr := set.NewReader().appendParsedKey(nil, block.Record(i))
			if (gotErr == nil) != (wantErr == nil) || wantErr == nil && (!bytes.Equal(got, want) || gotShape != wantShape) {
				t.Fatalf("%q: got %x %v %v, want %x %v %v", block.Record(i), got, gotShape, gotErr, want, wantShape, wantErr)
			}
		}
	})
}

func TestSiftDropsOnlyGoodRowsAboveTheCeiling(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		set, block := drawRows(t)
		reader := set.NewReader()
		ceiling, _, err := reader.AppendKey(nil, block.Record(0))
		if err != nil {
			return
		}
		kept := reader.Sift(block, ceiling).Spans
		for i, span := range block.Spans {
			key, _, err := reader.appendParsedKey(nil, block.Record(i))
			if !slices.Contains(kept, span) && (err != nil || bytes.Compare(key, ceiling) <= 0) {
				t.Fatalf("%q was dropped under %q", block.Record(i), block.Record(0))
			}
		}
	})
}
