package table

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"linemill/sortx/keys"
)

func pathSet(t testing.TB, paths ...string) *Columns {
	set := &Columns{Dialect: Dialect{Syntax: JSON}}
	for _, path := range paths {
		set.Keys = append(set.Keys, keys.Key{Column: path})
	}
	var err error
	if set.Dialect.Paths, err = NewPaths(set.Keys); err != nil {
		t.Fatal(err)
	}
	return set
}

func valuesOf(set *Columns, record string) (texts []string, err error) {
	err = set.NewReader().Values([]byte(record), func(_ int, values [][]byte) { texts = append(texts, string(values[0])) })
	return texts, err
}

func TestPaths(t *testing.T) {
	set := pathSet(t, ".a", ".b.c", ".list[1].id", `."x.y"`, `.["é"]`, ".a")
	for record, want := range map[string]string{
		`{"a":"\u00e9\ud83d\ude00\t","b":{"c":-1.5e3},"list":[0,{"id":true}],"x.y":[1, 2],"\u00e9":""}`: "é😀\t|-1.5e3|true|[1, 2]||é😀\t",
		` { "b" : {"c":1} , "a" : null , "b":{"d":{"c":2}}, "list":{"1":{"id":3}} } ` + "\r":            "|||||",
		`[{"a":1}]`: "|||||",
		``:          "|||||",
	} {
		if got, err := valuesOf(set, record); err != nil || strings.Join(got, "|") != want {
			t.Errorf("%s gives %q, %v; want %q", record, got, err, want)
		}
	}
	if _, err := valuesOf(set, strings.Repeat("[", 1<<20)); err == nil || !strings.Contains(err.Error(), "limit") {
		t.Errorf("endless nesting gives %v", err)
	}
	for _, path := range []string{".a..b", ".a[", ".a[-1]", `."open`} {
		if _, err := NewPaths([]keys.Key{{Column: path}}); err == nil {
			t.Errorf("%s passed for a path", path)
		}
	}
}

func FuzzJSONAgreesWithTheStandardLibrary(f *testing.F) {
	const whole = `{"b":[1,-0.5e+7,{"c":null},true,false,[]],"a":"long enough for words \"\\\/\b\u00E9\ud83d\ude00","d":{}}`
	for i := range whole {
		f.Add(whole[:i])
		f.Add(whole[:i] + whole[i+1:])
		f.Add(whole[:i] + string("0,\"\x01\\:"[i%6]) + whole[i:])
	}
	set := pathSet(f, ".a")
	f.Fuzz(func(t *testing.T, record string) {
		got, err := valuesOf(set, record)
		isBlank := strings.Trim(record, " \t\r\n") == ""
		if (err == nil) != (json.Valid([]byte(record)) || isBlank) {
			t.Fatalf("%q: %v", record, err)
		}
		var decoded map[string]any
		_ = json.Unmarshal([]byte(record), &decoded) // what is no object has no member
		if want, ok := decoded["a"].(string); ok && err == nil && !strings.ContainsRune(want, utf8.RuneError) && got[0] != want {
			t.Fatalf("%q gives %q, want %q", record, got[0], want)
		}
	})
}

func TestAShapeFindsWhatTheScannerFinds(t *testing.T) {
	paths := pathSet(t, ".a", ".b.a", ".b[1]", ".c", ".c.a", ".a_name_of_some_length").Dialect.Paths
	scalar := rapid.StringMatching(`"[aé ]{0,18}(\\n|\\")?"|-?(0|[1-9][0-9]{0,17})(\.[0-9]{1,17})?([eE]-?1)?|null|\[\]|\{"a":1\}`)
	var shapeOf func(t *rapid.T, depth int) string // with a ? for each value
	shapeOf = func(t *rapid.T, depth int) string {
		kind := rapid.IntRange(0, 1+4*depth).Draw(t, "kind")
		if kind > 1 {
			return "?"
		}
		var items []string
		for range rapid.IntRange(0, 4).Draw(t, "items") {
			name := rapid.SampledFrom([]string{`"a":`, `"b":`, `"c": `, `"\u0062":`, `"x":`, `"a_name_of_some_length":`}).Draw(t, "name")
			items = append(items, name[kind*len(name):]+shapeOf(t, depth+1))
		}
		return "{["[kind:kind+1] + strings.Join(items, ",") + "}]"[kind:kind+1]
	}
	matches := 0
	rapid.Check(t, func(t *rapid.T) {
		parts := strings.Split(shapeOf(t, 0), "?")
		shape := jsonShape{entersArrays: rapid.Bool().Draw(t, "arrays")}
		if shape.learn(paths, []byte(strings.Join(parts, "1"))); shape.score == 0 {
			return
		}
		after := strings.Repeat(rapid.SampledFrom([]string{"\n", "1", `"}`}).Draw(t, "after"), 40)
		check := func(line []byte) bool {
			want, err := paths.Find(nil, line)
			got := slices.Repeat([]JSONValue{{Kind: Escaped}}, len(want))
			isMatch := shape.match(got, append(bytes.Clone(line), after...), len(line))
			if isMatch && (err != nil || !slices.Equal(got, want)) {
				t.Fatalf("%s gives %v; want %v, %v", line, got, want, err)
			}
			return isMatch
		}
		line := []byte(parts[0])
		for _, part := range parts[1:] {
			line = append(line, scalar.Draw(t, "value")+part...)
		}
		if matches++; !check(line) {
			t.Fatalf("%s does not have its own shape", line)
		}
		for i := range line {
			check(line[:i])
			check(slices.Concat(line[:i], line[i+1:]))
			for _, c := range []byte("0.e\"\\ \x01\xff") {
				check(slices.Concat(line[:i], []byte{c}, line[i:]))
				check(slices.Concat(line[:i], []byte{c}, line[i+1:]))
			}
		}
	})
	if matches == 0 {
		t.Error("no shape was learnt")
	}
}

func TestACSVKeyIsAListOfValues(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		list := rapid.SliceOfN(rapid.StringMatching(`[a,"\x00\x01]{0,3}`), 3, 3)
		a, b := list.Draw(t, "a"), list.Draw(t, "b")
		spec := rapid.SampledFrom([]string{"1,3", "1", "1r"}).Draw(t, "spec")
		if spec != "1,3" {
			b = b[:rapid.IntRange(1, 3).Draw(t, "length")]
		}
		key, _ := keys.Parse(spec, false)
		set := &Columns{Keys: []keys.Key{key}, Dialect: Dialect{Syntax: CSV, Separator: ','}}
		quoted := func(values []string) string {
			values = slices.Clone(values)
			for i := range values {
				values[i] = `"` + strings.ReplaceAll(values[i], `"`, `""`) + `"`
			}
			return strings.Join(values, ",")
		}
		want := slices.Compare(a, b)
		if key.Has(keys.Reverse) {
			want = -want
		}
		if got := bytes.Compare(keyOf(t, set, quoted(a)), keyOf(t, set, quoted(b))); got != want {
			t.Fatalf("got %d, want %d", got, want)
		}
	})
}
