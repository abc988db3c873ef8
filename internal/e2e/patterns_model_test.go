package e2e

// This file compares --where, parts of columns, @top, the text aggregates, shuffle and the
// semi-joins with naive models. One table is too large for the least memory.

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// These columns follow the id.
const cityColumn, amountColumn, dateColumn = 1, 2, 3

func randomRows(r *rand.Rand, d savedAs, count int) (rows [][]string) {
	cities := append([]string{"Oslo", "Zoë", "Örebro", "", "a name that is longer than any that a tally holds in place"}, d.hard...)
	for i := range count {
		city, amount := cities[r.IntN(len(cities))], fmt.Sprint(r.IntN(400)-50, []string{"", ".5", "e1"}[r.IntN(3)])
		if r.IntN(2) == 0 {
			city += fmt.Sprint(r.IntN(count))
		}
		if r.IntN(8) == 0 {
			amount = ""
		}
		rows = append(rows, []string{fmt.Sprintf("r%07d", i), city, amount, fmt.Sprintf("2024-%02d-%02d", 1+r.IntN(3), 1+r.IntN(28))})
	}
	return rows
}

func amountOf(row []string) float64 {
	n, err := strconv.ParseFloat(row[amountColumn], 64)
	if err != nil {
		return math.Inf(-1)
	}
	return n
}

func keepRows(rows [][]string, wanted func(row []string) bool) [][]string {
	return slices.DeleteFunc(slices.Clone(rows), func(row []string) bool { return !wanted(row) })
}

// byKey calls reduce for each key's rows, in the order of the keys.
func byKey(rows [][]string, key func([]string) string, reduce func(key string, rows [][]string) [][]string) (all [][]string) {
	groups := map[string][][]string{}
	for _, row := range rows {
		groups[key(row)] = append(groups[key(row)], row)
	}
	for _, key := range slices.Sorted(maps.Keys(groups)) {
		all = append(all, reduce(key, groups[key])...)
	}
	return all
}

func describeGroup(key string, rows [][]string) [][]string {
	var cities []string
	var amounts []float64
	var sum, squares float64
	for _, row := range rows {
		if row[cityColumn] != "" {
			cities = append(cities, row[cityColumn])
		}
		if row[amountColumn] != "" {
			amounts, sum = append(amounts, amountOf(row)), sum+amountOf(row)
		}
	}
	for _, amount := range amounts {
		off := amount - sum/float64(len(amounts))
		squares += off * off
	}
	result := []string{key, "", "", ""}
	if cities != nil {
		result[1], result[2] = slices.Min(cities), slices.Max(cities)
	}
	if len(amounts) > 1 {
		result[3] = fmt.Sprintf("%.8g", math.Sqrt(squares/float64(len(amounts)-1)))
	}
	return [][]string{result}
}

// patternAnswers returns the rows that each command must make of $FILE, and of $OTHER if it reads that.
func patternAnswers(rows, others [][]string) map[string][][]string {
	city, month := func(row []string) string { return row[cityColumn] }, func(row []string) string { return row[dateColumn][:7] }
	topOf := func(n int) func(string, [][]string) [][]string {
		return func(_ string, rows [][]string) [][]string {
			slices.SortStableFunc(rows, func(a, b []string) int { return cmp.Compare(amountOf(b), amountOf(a)) })
			return rows[:min(n, len(rows))]
		}
	}
	count := func(key string, rows [][]string) [][]string { return [][]string{{key, fmt.Sprint(len(rows))}} }
	ending := func(row []string) string { c := []rune(row[cityColumn]); return string(c[max(len(c)-2, 0):]) }
	large := keepRows(rows, func(row []string) bool { return amountOf(row) >= 99.5 && row[dateColumn] < "2024-03" })
	otherCities, otherRows, seen := map[string]bool{}, map[string]bool{}, map[string]bool{}
	for _, row := range others {
		otherCities[city(row)], otherRows[strings.Join(row, "\x00")] = true, true
	}
	const isLarge = "--where 'amount>=9.95e1' --where 'date<2024-03' "
	return map[string][][]string{
		"run " + isLarge + "$FILE":                                             large,
		"run --where amount= --where 'city!~^O' $FILE":                         keepRows(rows, func(row []string) bool { return row[amountColumn] == "" && !strings.HasPrefix(city(row), "O") }),
		"run " + isLarge + "-m cat -k city -r @count $FILE":                    byKey(large, city, count),
		"run -k 'city[-2:]' -r @count $FILE":                                   byKey(rows, ending, count),
		"run -k city -k amount:nr -r @top=2 $FILE":                             byKey(rows, city, topOf(2)),
		"run -s -k 'date[:7]' -k amount:nr -r @top=20 $FILE":                   byKey(rows, month, topOf(20)),
		"run -k 'date[:7]' -r @least=city,@greatest=city,@stddev=amount $FILE": byKey(rows, month, describeGroup),
		"sort " + isLarge + "-k 'date[5:7]' $FILE":                             byKey(large, month, func(_ string, rows [][]string) [][]string { return rows }),
		"dedup " + isLarge + "-k 'city[-2:]' $FILE": keepRows(large, func(row []string) (isNew bool) {
			isNew, seen[ending(row)] = !seen[ending(row)], true
			return isNew
		}),
		"shuffle " + isLarge + "$FILE | linemill sort --header -k id": large,
		"join --semi -j city $FILE $OTHER":                            keepRows(rows, func(row []string) bool { return otherCities[city(row)] }),
		"join --anti -j 0 $FILE - < $OTHER":                           keepRows(rows, func(row []string) bool { return !otherRows[strings.Join(row, "\x00")] }),
	}
}

func TestPatternsGiveANaiveModelsAnswer(t *testing.T) {
	s := newSandbox(t)
	header := []string{"id", "city", "amount", "date"}
	for seed, count := range []int{100_000, 0, 1, 7, 40, 300, 300, 2000} {
		r := rand.New(rand.NewPCG(uint64(seed), 26))
		d := dialects[[]int{0, 1, 2, 4}[seed%4]]
		rows := randomRows(r, d, count)
		others := keepRows(rows, func([]string) bool { return r.IntN(3) > 0 })
		for name, rows := range map[string][][]string{d.name: rows, "other-" + d.name: others} {
			if err := os.WriteFile(filepath.Join(s.dir, name), []byte(d.write(append([][]string{header}, rows...))+d.lineEnd), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		for command, want := range patternAnswers(rows, others) {
			name, rest, _ := strings.Cut(command, " ")
			line := fmt.Sprintf("FILE=%s OTHER=other-%[1]s; linemill %s --header --memory 16M %s", d.name, name, rest)
			if name == "run" && count < 1000 {
				line += " --split-size 900"
			}
			var said strings.Builder
			cmd := s.command("sh", "-c", line)
			cmd.Stderr = &said
			out, err := cmd.Output()
			got, readErr := d.read(string(out))
			if err != nil || readErr != nil || len(got) == 0 {
				t.Fatalf("seed %d: %s\n%v, %v: %s", seed, line, err, readErr, said.String())
			}
			for _, row := range got[1:] {
				if n, err := strconv.ParseFloat(row[len(row)-1], 64); err == nil && strings.Contains(command, "@stddev") {
					row[len(row)-1] = fmt.Sprintf("%.8g", n)
				}
			}
			if len(got)+len(want) > 1 && !reflect.DeepEqual(got[1:], want) {
				t.Errorf("seed %d: %s\n got %.400s\nwant %.400s", seed, line, fmt.Sprintf("%q", got[1:]), fmt.Sprintf("%q", want))
			}
		}
	}
}

func TestBadLinesAreSkippedWhetherOrNotFieldsAreFused(t *testing.T) {
	s := newSandbox(t)
	for seed := range uint64(6) {
		r := rand.New(rand.NewPCG(seed, 25))
		var text, rejects, want strings.Builder
		sums := map[string]int{}
		for line := 1; line <= 3000; line++ {
			key, n := fmt.Sprint("k", r.IntN(9)), r.IntN(100)
			if r.IntN(2+int(seed*seed)) == 0 {
				fmt.Fprintf(&text, "x%d\t-\t%s\n", n, key)
				fmt.Fprintf(&rejects, "in\t%d\tx%d\t-\t%s\n", line, n, key)
			} else {
				fmt.Fprintf(&text, "%d\t-\t%s\n", n, key)
				sums[key] += n
			}
		}
		for _, key := range slices.Sorted(maps.Keys(sums)) {
			fmt.Fprintf(&want, "%s\t%d\n", key, sums[key])
		}
		if err := os.WriteFile(filepath.Join(s.dir, "in"), []byte(text.String()), 0o600); err != nil {
			t.Fatal(err)
		}
		for key, isFused := range map[string]bool{"1,1": true, "1.1,1.2": false} {
			job := fmt.Sprintf("linemill run -m @fields=3,1 -k %s -r @sum=2 --skip-bad-lines 3000 --rejects bad --split-size %d in", key, 500<<seed)
			plan, _ := s.command("sh", "-c", job+" --dry-run").Output()
			got, err := s.command("sh", "-c", job+" && cat bad").Output()
			if err != nil || string(got) != want.String()+rejects.String() || strings.Contains(string(plan), "picks these fields itself") != isFused {
				t.Errorf("seed %d: %s gives %.200q, with the plan\n%s%v", seed, job, got, plan, err)
			}
		}
	}
}
