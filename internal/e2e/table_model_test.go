package e2e

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"
)

var tables = flag.Int("tables", 45, "how many random tables to compare with the model")

// A savedAs is a way in which programs write a table.
type savedAs struct {
	name, lineEnd, top string
	separator          rune
	// hard are the values that need its quotes. A dialect that is clean is never refused.
	hard             []string
	quotesAll, clean bool
}

var (
	needQuotes = []string{"Paris, TX", "a;b", "5\" pipe", "\"", "two\nlines", "cr\r\nlf", "tab\there", "x|y"}
	dialects   = []savedAs{
		{name: "t.csv", separator: ',', lineEnd: "\n", hard: needQuotes, clean: true},
		{name: "t.csv", separator: ',', lineEnd: "\r\n", top: "\xef\xbb\xbf", hard: needQuotes, quotesAll: true, clean: true},
		{name: "t.csv", separator: ';', lineEnd: "\r\n", hard: needQuotes, clean: true},
		{name: "t.csv", separator: ',', lineEnd: "\n", top: "Sales by city in May\n\n", hard: needQuotes, clean: true},
		{name: "t.tsv", separator: '\t', lineEnd: "\n", hard: []string{"Paris, TX", "a;b"}, clean: true},
		{name: "t.tsv", separator: '\t', lineEnd: "\r\n", hard: needQuotes, quotesAll: true, clean: true},
		{name: "t.txt", separator: '|', lineEnd: "\n", hard: []string{"Paris, TX"}, clean: true},
		{name: "t.tsv", separator: '\t', lineEnd: "\n", hard: needQuotes}, // as pandas writes it
		{name: "t.txt", separator: '|', lineEnd: "\n", hard: needQuotes},
	}
)

func (d savedAs) write(rows [][]string) string {
	var text strings.Builder
	text.WriteString(d.top)
	for _, row := range rows {
		cells := slices.Clone(row)
		for i, cell := range cells {
			if d.quotesAll || strings.ContainsAny(cell, "\"\r\n"+string(d.separator)) {
				cells[i] = `"` + strings.ReplaceAll(cell, `"`, `""`) + `"`
			}
		}
		text.WriteString(strings.Join(cells, string(d.separator)) + d.lineEnd)
	}
	return text.String()
}

// read parses a command's output. It hides each CR within quotes from a parser that would drop it.
func (d savedAs) read(text string) ([][]string, error) {
	reader := csv.NewReader(strings.NewReader(strings.ReplaceAll(strings.TrimPrefix(text, d.top), "cr\r\n", "cr\x01\n")))
	reader.Comma = d.separator
	rows, err := reader.ReadAll()
	for _, row := range rows {
		for i := range row {
			row[i] = strings.ReplaceAll(row[i], "\x01", "\r")
		}
	}
	return rows, err
}

// tableAnswers returns what each command must make of rows of id, city, n and note.
func tableAnswers(header []string, rows [][]string) map[string][][]string {
	number := func(row []string) float64 { n, _ := strconv.ParseFloat(row[2], 64); return n }
	byCity := slices.SortedStableFunc(slices.Values(rows), func(a, b []string) int { return strings.Compare(a[1], b[1]) })
	byNumber := slices.SortedStableFunc(slices.Values(rows), func(a, b []string) int { return cmp.Compare(number(a), number(b)) })
	var counts, firsts, joined [][]string
	for i, row := range byCity {
		if i == 0 || row[1] != byCity[i-1][1] {
			count := 0
			for ; i+count < len(byCity) && byCity[i+count][1] == row[1]; count++ {
			}
			counts = append(counts, []string{row[1], strconv.Itoa(count)})
		}
	}
	for _, row := range rows {
		if !slices.ContainsFunc(firsts, func(first []string) bool { return first[3] == row[3] }) {
			firsts = append(firsts, row)
		}
		joined = append(joined, []string{row[0], row[3]})
	}
	under := func(header []string, rows [][]string) [][]string { return append([][]string{header}, rows...) }
	return map[string][][]string{
		"run --split-size 40 -k city -r @count":             under([]string{"city", "count"}, counts),
		"run --split-size 40 -m cat -k city -r @count":      under([]string{"city", "count"}, counts),
		"run --split-size 40 -m cat -s -k n:n -k id -r cat": under(header, byNumber),
		"sort -s -k n:n":               under(header, byNumber),
		"dedup -k note":                under(header, firsts),
		"join -j id -o 0,2.note $FILE": under([]string{"id", "note"}, joined),
	}
}

func TestRandomTablesGiveTheModelsAnswerOrARefusal(t *testing.T) {
	s := newSandbox(t)
	refusals := 0
	for seed := range *tables {
		r := rand.New(rand.NewPCG(uint64(seed), 23))
		d := dialects[seed%len(dialects)]
		values := append([]string{"Oslo", "Zoë", "New York", "city", ""}, d.hard...)
		header, rows := []string{"id", "city", "n", "note"}, [][]string(nil)
		for i := range 1 + r.IntN(12) {
			n := []string{"3", "-1.5", "9e-06", "0", "1e2"}[r.IntN(5)]
			rows = append(rows, []string{fmt.Sprint("r", 10+i), values[r.IntN(len(values))], n, values[r.IntN(len(values))]})
		}
		text := d.write(append([][]string{header}, rows...))
		if err := os.WriteFile(filepath.Join(s.dir, d.name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		for command, want := range tableAnswers(header, rows) {
			for _, line := range []string{"linemill %s --header $FILE", "cat $FILE | linemill %s --header -"} {
				line = "FILE=" + d.name + "; " + fmt.Sprintf(line, command)
				out, err := s.command("sh", "-c", line).Output()
				if exit, ok := errors.AsType[*exec.ExitError](err); ok {
					if refusals++; d.clean || !bytes.Contains(exit.Stderr, []byte("add --csv")) {
						t.Fatalf("seed %d: %s\nrefuses %q: %s", seed, line, text, exit.Stderr)
					}
					continue
				}
				if got, err := d.read(string(out)); err != nil || !reflect.DeepEqual(got, want) {
					t.Fatalf("seed %d: %s\nof %q\n got %q, %v\nwant %q", seed, line, text, out, err, want)
				}
			}
		}
	}
	if refusals == 0 {
		t.Error("no table was hard enough to be refused")
	}
}
