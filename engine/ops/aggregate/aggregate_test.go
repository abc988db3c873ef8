package aggregate

import (
	"context"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"maps"
	"math/big"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"linemill/engine"
	"linemill/engine/input"
	"linemill/engine/output"
	"linemill/engine/table"
	"linemill/sortx/keys"
	"linemill/spill"
)

var (
	tabs   = table.Dialect{Syntax: table.Separated, Separator: '\t'}
	commas = table.Dialect{Syntax: table.CSV, Separator: ','}
)

// aggregate runs a job over text. JSON is asked for by a syntax with no paths yet.
func aggregate(t *testing.T, text string, fields table.Dialect, groups []keys.Key, list string, tuning engine.Tuning, splitSize int64) string {
	t.Helper()
	results, err := ParseResults(list, false)
	if err != nil {
		t.Fatal(err)
	}
	columns := []*table.Columns{{Keys: groups, Missing: []string{"NA"}}}
	for i := range results {
		if r := &results[i]; r.Column != nil {
			columns = append(columns, &table.Columns{Keys: []keys.Key{*r.Column}})
			r.Column = &columns[len(columns)-1].Keys[0]
		}
	}
	path := filepath.Join(t.TempDir(), "in")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	file, _ := input.Stat(path)
	options := table.Options{Use: table.ByFields, Columns: columns, Plain: fields, SeparatorIsGiven: fields.Syntax != table.JSON, ParsesJSON: true}
	opened, err := table.Open([]input.File{file}, options)
	if err != nil {
		t.Fatal(err)
	}
	source := opened.Source
	source.SplitSize = func(_, _ int64) int64 { return splitSize }
	var out strings.Builder
	tuning.Disk = spill.Dir(t.TempDir())
	if _, err := engine.Run(context.Background(), engine.Job{
		Stages: []engine.Stage{{Inputs: []engine.Input{{Source: source}}, Reducers: 1, Reducer: Reducer{Keys: columns[0], Results: results}}},
		Output: &output.Stream{To: &out}, Tuning: tuning,
	}); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestAggregatesAsWritten(t *testing.T) {
	for _, c := range []struct{ function, values, want string }{
		{"@sum", "0.1 0.2", "0.3"}, {"@sum", "1.50 2.5", "4.00"}, {"@sum", "1e3 -.5", "999.5"}, {"@sum", "-1 1", "0"},
		{"@sum", "9223372036854775807 1", "9223372036854775808"}, {"@sum", "1e40 1e-40 NA", "1" + strings.Repeat("0", 40) + "." + strings.Repeat("0", 39) + "1"},
		{"@min", "2 10 -3.0 -3", "-3.0"}, {"@max", "2 1e1 9", "10"}, {"@max", "NA NA", ""},
		{"@mean", "1 2", "1.5"}, {"@mean", "1 1 2", "1.33333333333333"}, {"@mean", "0 0 -0.002", "-0.000666666666666667"}, {"@mean", "2.00 4.00 NA", "3"},
		{"@median", "3 1 2", "2"}, {"@median", "1.0 2.0", "1.5"}, {"@p95", "1 2 3 4 5", "4.8"}, {"@p0", "5 -1e2", "-100"}, {"@p100", "5 7 7", "7"}, {"@p99.9", "0 1000", "999"},
		{"@stddev", "2 4 4 4 5 5 7 9", "2.1380899352994"}, {"@stddev", "1 2 3 NA", "1"}, {"@stddev", "5", ""}, {"@stddev", "0.10 0.1", "0"},
		{"@stddev", "1000000000000000000001 1000000000000000000002 1000000000000000000003", "1"}, {"@stddev", "1e-40 3e-40 5e-40", "0." + strings.Repeat("0", 39) + "2"},
		{"@least", "b NA ab a", "a"}, {"@greatest", "10 9 " + strings.Repeat("8", 50), "9"}, {"@greatest", "NA", ""},
		{"@median", "1.000000000000000000002 1 1.000000000000000000001 2 1e-50", "1.000000000000000000001"}, {"@p100", "1e30 2e30 5", "2" + strings.Repeat("0", 30)},
		{"@distinct", "a b a 1 1.0 NA", "4"}, {"@distinct", "NA", "0"},
	} {
		text := "k\t" + strings.ReplaceAll(c.values, " ", "\nk\t") + "\n"
		for _, function := range []string{c.function, c.function + "=2"} {
			if got := aggregate(t, text, tabs, []keys.Key{keys.Field(1)}, function, engine.Tuning{}, 1<<20); got != "k\t"+c.want+"\n" {
				t.Errorf("%s of %s is %q, want %s", function, c.values, got, c.want)
			}
		}
	}
}

func exactly(text string) *big.Rat {
	r, _ := new(big.Rat).SetString(text)
	return r
}

func randomNumber(r *rand.Rand) string {
	switch r.IntN(12) {
	case 0:
		return []string{"", "NA"}[r.IntN(2)]
	case 1:
		return fmt.Sprint(r.NormFloat64() * 100)
	case 2:
		return fmt.Sprintf("%de%d", r.IntN(99)-50, r.IntN(90)-45)
	case 3:
		return fmt.Sprint(r.Int64() - 1<<62)
	}
	return fmt.Sprintf("%.2f", float64(r.IntN(2000)-1000)/100)
}

// naiveResults are the count, sum, min, max, mean, p90, median and distinct count of a group.
func naiveResults(rows [][]string) []*big.Rat {
	var values []*big.Rat
	users, sum := map[string]bool{}, new(big.Rat)
	for _, row := range rows {
		if row[2] != "" && row[2] != "NA" {
			values = append(values, exactly(row[2]))
			sum.Add(sum, exactly(row[2]))
		}
		if row[3] != "" {
			users[row[3]] = true
		}
	}
	count, distinct := big.NewRat(int64(len(rows)), 1), big.NewRat(int64(len(users)), 1)
	if len(values) == 0 {
		return []*big.Rat{count, nil, nil, nil, nil, nil, nil, distinct}
	}
	slices.SortFunc(values, (*big.Rat).Cmp)
	last := len(values) - 1
	percentile := func(p int) *big.Rat {
		lower, upper := values[last*p/100], values[min(last*p/100+1, last)]
		step := new(big.Rat).Sub(upper, lower)
		return step.Add(lower, step.Mul(step, big.NewRat(int64(last*p%100), 100)))
	}
	return []*big.Rat{count, sum, values[0], values[last], new(big.Rat).Quo(sum, big.NewRat(int64(len(values)), 1)), percentile(90), percentile(50), distinct}
}

func TestRandomTablesGiveANaiveModelsResults(t *testing.T) {
	words := []string{"", "a", "a,b", `"`, "two\nlines", "é", "x\x01", strings.Repeat("a long key ", 3), strings.Repeat("giant", 2000)}
	for seed := range uint64(40) {
		r := rand.New(rand.NewPCG(seed, 0))
		groups := map[[2]string][][]string{}
		var asCSV, asJSON strings.Builder
		writer := csv.NewWriter(&asCSV)
		writer.UseCRLF = false
		for range r.IntN(1 << (2 + r.IntN(10))) {
			row := []string{words[r.IntN(len(words)-r.IntN(2))], fmt.Sprint(r.IntN(1 << r.IntN(9))), randomNumber(r), words[r.IntN(len(words)-1)]}
			_ = writer.Write(row)
			line, _ := json.Marshal(map[string]any{"a": row[0], "in": []any{json.Number(row[1]), map[string]string{"n": row[2]}}, "user": row[3]})
			asJSON.Write(append(line, '\n'))
			groups[[2]string(row)] = append(groups[[2]string(row)], row)
		}
		writer.Flush()
		tuning := func() engine.Tuning {
			return engine.Tuning{Workers: 1 + r.IntN(4), Memory: []int{16 << 10, 1 << 20, 256 << 20}[r.IntN(3)]}
		}
		const list = "@count,@sum=N,@min=N,@max=N,@mean=N,@p90=N,@median=N,@distinct=U"
		got := aggregate(t, asCSV.String(), commas, []keys.Key{{Start: keys.Position{Field: 1}, End: keys.Position{Field: 2}}},
			strings.NewReplacer("N", "3", "U", "4").Replace(list), tuning(), int64(1+asCSV.Len()/(1+r.IntN(9))))
		rows, err := csv.NewReader(strings.NewReader(got)).ReadAll()
		if err != nil || len(rows) != len(groups) {
			t.Fatalf("seed %d: %d groups, want %d; %v", seed, len(rows), len(groups), err)
		}

		var asTSV []byte
		for i, key := range slices.SortedFunc(maps.Keys(groups), func(a, b [2]string) int { return slices.Compare(a[:], b[:]) }) {
			if [2]string(rows[i]) != key {
				t.Fatalf("seed %d: row %d has the key %.40q, want %.40q", seed, i, rows[i][:2], key)
			}
			for j, want := range naiveResults(groups[key]) {
				if !isResult(rows[i][2+j], want, j == 4) {
					t.Fatalf("seed %d, key %.40q: result %d is %q, want %v", seed, key, j, rows[i][2+j], want)
				}
			}
			asTSV = fmt.Appendf(asTSV, "%s\t%s\n", strings.ReplaceAll(key[0], "\n", `\n`), strings.Join(rows[i][1:], "\t"))
		}
		fromJSON := aggregate(t, asJSON.String(), table.Dialect{Syntax: table.JSON, Separator: '\t'}, []keys.Key{{Column: ".a"}, {Column: ".in[0]"}},
			strings.NewReplacer("N", ".in[1].n", "U", ".user").Replace(list), tuning(), 1<<10)
		if fromJSON != string(asTSV) {
			t.Fatalf("seed %d: the same table as JSON gives other results", seed)
		}
	}
}

// isResult compares exactly; or to 15 digits, if the result may be rounded.
func isResult(got string, want *big.Rat, mayBeRounded bool) bool {
	if want == nil || got == "" {
		return want == nil && got == ""
	}
	off := new(big.Rat).Sub(exactly(got), want)
	if _, ends := want.FloatPrec(); ends || !mayBeRounded {
		return off.Sign() == 0
	}
	return off.Abs(off.Quo(off, want)).Cmp(big.NewRat(1, 1e14)) < 0
}

func TestPercentilesOfAKeyThatOutgrowsMemory(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	var text strings.Builder
	var rows [][]string
	for range 20_000 {
		rows = append(rows, []string{"k", "", randomNumber(r), ""})
		fmt.Fprintf(&text, "k\t%s\n", rows[len(rows)-1][2])
	}
	want := naiveResults(rows)
	for _, memory := range []int{64 << 10, 1 << 30} {
		got := strings.Fields(aggregate(t, text.String(), tabs, []keys.Key{keys.Field(1)}, "@p90=2,@median=2,@p0=2,@p100=2", engine.Tuning{Workers: 2, Memory: memory}, 50_000))
		for i, want := range []*big.Rat{want[5], want[6], want[2], want[3]} {
			if !isResult(got[1+i], want, false) {
				t.Errorf("in %d bytes, result %d is %s, want %v", memory, i, got[1+i], want)
			}
		}
	}
}

// The values are many enough for several hash sets, and some are too long to be packed.
func TestDistinctCountsOfManyValues(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	var text strings.Builder
	seen := map[string]map[string]bool{"few": {}, "many": {}, "rare": {}}
	for range 400_000 {
		key, n := "many", r.IntN(150_000)
		if kind := r.IntN(1000); kind == 0 {
			key = "rare"
		} else if kind < 200 {
			key, n = "few", n%50
		}
		value := fmt.Sprintf("%0*d", 12+n%6, n/2) + strings.Repeat("\x00", n%2)
		seen[key][value] = true
		fmt.Fprintf(&text, "%s\t%s\t%d\n", key, value, n%7)
	}
	want := fmt.Sprintf("few\t%d\t7\nmany\t%d\t7\nrare\t%d\t7\n", len(seen["few"]), len(seen["many"]), len(seen["rare"]))
	for _, memory := range []int{256 << 10, 100 << 20, 4 << 30} {
		if got := aggregate(t, text.String(), tabs, []keys.Key{keys.Field(1)}, "@distinct=2,@distinct=3", engine.Tuning{Workers: 2, Memory: memory}, 1<<20); got != want {
			t.Errorf("in %d bytes, the counts are %q; want %q", memory, got, want)
		}
	}
}
