package dedupcmd

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/pflag"

	"linemill/engine"
)

var cases = flag.Int("cases", 300, "how many random cases to compare with the model")

// A row is a record, and what it is to be compared by.
type row struct{ text, key string }

// model is dedup with a set in memory.
func model(rows []row, keepsLast bool) (kept []string) {
	rows, seen := slices.Clone(rows), map[string]bool{}
	if keepsLast {
		slices.Reverse(rows)
		defer func() { slices.Reverse(kept) }()
	}
	for _, r := range rows {
		if !seen[r.key] {
			seen[r.key], kept = true, append(kept, r.text)
		}
	}
	return kept
}

// A form is one way to write two values in a record, and to ask for them as the key.
type form struct {
	flags, header, terminator string
	// forbidden are the bytes that its values cannot hold.
	forbidden string
	row       func(r *rand.Rand, a, b string, number int) row
}

func csvField(r *rand.Rand, value string) string {
	if r.IntN(4) > 0 && !strings.ContainsAny(value, "\",\r\n") {
		return value
	}
	return `"` + strings.ReplaceAll(value, `"`, `""`) + `"`
}

func jsonString(r *rand.Rand, value string) string {
	text, _ := json.Marshal(value)
	return strings.Replace(string(text), "é", `\u00e9`, r.IntN(2))
}

func pair(a, b string) string { return fmt.Sprintf("%q%q", a, b) }

func maybeCR(r *rand.Rand) string { return "\r"[:r.IntN(2)] }

var forms = []form{
	{"", "", "\n", "\n", func(_ *rand.Rand, a, b string, _ int) row { return row{a + b, a + b} }},
	{"-z", "", "\x00", "\x00", func(_ *rand.Rand, a, b string, _ int) row { return row{a + b, a + b} }},
	{"--header --csv=false", "name\n", "\n", "\r\n", func(r *rand.Rand, a, b string, _ int) row { return row{a + b + maybeCR(r), a + b} }},
	{"-k1,1 -k3,3", "", "\n", "\t\r\n", func(r *rand.Rand, a, b string, n int) row {
		return row{fmt.Sprintf("%s\t%s\t%s%s", a, strings.Repeat("x", n%40), b, maybeCR(r)), pair(a, b)}
	}},
	{"--csv", "", "\n", "", func(r *rand.Rand, a, b string, _ int) row {
		return row{csvField(r, a) + "," + csvField(r, b) + maybeCR(r), pair(a, b)}
	}},
	{"--csv --header -k b -k a", "a,n,b\n", "\n", "", func(r *rand.Rand, a, b string, n int) row {
		return row{fmt.Sprintf("%s,%d,%s", csvField(r, a), n, csvField(r, b)), pair(a, b)}
	}},
	{"-k .a -k .in.b", "", "\n", "\xff", func(r *rand.Rand, a, b string, n int) row {
		return row{fmt.Sprintf(`{"n": %d, "in": {"b": %s}, "a": %s}`, n, jsonString(r, b), jsonString(r, a)), pair(a, b)}
	}},
}

var pieces = []string{"", "a", "b", "A", " ", ",", `"`, "\t", "\r", "\n", "\x00", "\x01", "\xff", "é", "https://example.com/a/long/prefix/", strings.Repeat("long", 300)}

func (f form) randomRows(r *rand.Rand, count, values int) (rows []row) {
	allowed := slices.DeleteFunc(slices.Clone(pieces), func(p string) bool { return len(p) == 1 && strings.Contains(f.forbidden, p) })
	pool := make([]string, values)
	for i := range pool {
		for range r.IntN(4) {
			pool[i] += allowed[r.IntN(len(allowed))]
		}
	}
	for n := range count {
		rows = append(rows, f.row(r, pool[r.IntN(values)], pool[r.IntN(values)], n))
	}
	return rows
}

func (f form) join(texts []string) string {
	if len(texts) == 0 {
		return f.header
	}
	return f.header + strings.Join(texts, f.terminator) + f.terminator
}

// write shares rows out among files, of which some are compressed.
func (f form) write(t *testing.T, r *rand.Rand, rows []row, files int) (paths []string) {
	dir := t.TempDir()
	for i := range files {
		var texts []string
		for _, row := range rows[i*len(rows)/files : (i+1)*len(rows)/files] {
			texts = append(texts, row.text)
		}
		path, content := filepath.Join(dir, fmt.Sprint(i)), []byte(f.join(texts))
		if r.IntN(4) == 0 {
			var packed bytes.Buffer
			w, _ := gzip.NewWriterLevel(&packed, gzip.NoCompression)
			_, _ = w.Write(content)
			_ = w.Close()
			path, content = path+".gz", packed.Bytes()
		}
		if err := os.WriteFile(path, content, 0o600); err != nil {
			t.Fatal(err)
		}
		paths = append(paths, path)
	}
	return paths
}

// check compares dedup with the model, keeping the first and keeping the last.
func (f form) check(t *testing.T, rows []row, paths []string, tuning engine.Tuning, splitSize int64) {
	t.Helper()
	for _, keep := range []string{"first", "last"} {
		o, flags := &options{}, pflag.NewFlagSet("dedup", pflag.ContinueOnError)
		o.addFlags(flags)
		if err := flags.Parse(append(strings.Fields(f.flags), "--keep", keep)); err != nil {
			t.Fatal(err)
		}
		var stdout strings.Builder
		job, err := o.job(paths, &stdout, io.Discard)
		if err != nil {
			t.Fatal(err)
		}
		job.Tuning = tuning
		job.First().Inputs[0].Source.SplitSize = func(_, _ int64) int64 { return splitSize }
		result, err := engine.Run(context.Background(), job.Job)
		if err != nil {
			t.Fatalf("dedup %s: %v", f.flags, err)
		}
		want := model(rows, keep == "last")
		if stdout.String() != f.join(want) || result.Output != int64(len(want)) {
			t.Fatalf("dedup %s --keep %s, %+v, splits of %d:\ngot  %d, %.2000q\nwant %d, %.2000q",
				f.flags, keep, tuning, splitSize, result.Output, stdout.String(), len(want), f.join(want))
		}
	}
}

func TestAgreesWithModel(t *testing.T) {
	for seed := range *cases {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			r, f := rand.New(rand.NewPCG(uint64(seed), 0)), forms[seed%len(forms)]
			rows, files := f.randomRows(r, r.IntN(1<<r.IntN(10)), 1+r.IntN(30)), 1+r.IntN(3)
			if r.IntN(50) == 0 {
				files = 120 // so many that they share tasks
			}
			tuning := engine.Tuning{Workers: 1 + r.IntN(4), Memory: 256 << r.IntN(22)}
			f.check(t, rows, f.write(t, r, rows, files), tuning, 200<<r.IntN(10))
		})
	}
}

// The hash table is given up on keys that do not repeat, and taken up again later.
func TestRepeatsComeAndGo(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 0))
	var rows []row
	for n := range 400_000 {
		key := fmt.Sprintf("%x", r.Uint64())
		if n > 300_000 {
			key = rows[r.IntN(500)*400].key
		}
		rows = append(rows, row{fmt.Sprint(key, "\t", n), key})
	}
	f := form{flags: "-k1,1", terminator: "\n"}
	f.check(t, rows, f.write(t, r, rows, 1), engine.Tuning{Workers: 1, Memory: engine.MinMemory}, 1<<20)
}

func TestGiantRecords(t *testing.T) {
	giant, r := strings.Repeat("x", 3<<20), rand.New(rand.NewPCG(1, 0))
	for _, f := range []form{forms[0], forms[5]} {
		var rows []row
		for n, value := range []string{"a", giant + "1", "b", giant + "2", "a", giant + "1", "c"} {
			rows = append(rows, f.row(r, value, "", n))
		}
		f.check(t, rows, f.write(t, r, rows, 1), engine.Tuning{Workers: 2, Memory: engine.MinMemory}, 4<<20)
	}
}
