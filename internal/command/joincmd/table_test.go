package joincmd

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// TestTablesAgreeWithNestedLoops joins random tables with quotes and gaps, on one or two
// columns. Each is saved in one of the ways that people save them.
func TestTablesAgreeWithNestedLoops(t *testing.T) {
	dir := t.TempDir()
	for seed := *firstSeed; seed < *firstSeed+uint64(*cases); seed++ {
		c := newTableCase(seed)
		flags, texts, want := []func() ([]string, []string, string){c.asCSV, c.asCSVWithNames, c.asJSON}[seed%3]()
		wantInAnyMemory(t, seed, append(flags, c.flags...), writeInputs(t, dir, texts...), texts, want)
	}
}

type tableCase struct {
	dice
	flags  []string
	filler string
	tables [2]sheet
}

type sheet struct {
	width int
	keys  []int
	rows  [][]string
}

func newTableCase(seed uint64) *tableCase {
	c := &tableCase{dice: dice{rand.New(rand.NewPCG(seed, 0))}}
	for _, flag := range []string{"-a1", "-a2", "-i", c.pick("-v1", "-v2")} {
		if c.chance(30) {
			c.flags = append(c.flags, flag)
		}
	}
	if c.chance(30) {
		c.filler = "n/a, none"
		c.flags = append(c.flags, "-e", c.filler)
	}
	keyColumns := 1 + c.IntN(2)
	for side := range c.tables {
		t := &c.tables[side]
		t.width = 3 + c.IntN(2)
		t.keys = c.Perm(t.width)[:keyColumns]
		for range 1 + c.IntN(1<<c.IntN(6)) {
			row := make([]string, t.width)
			for i := range row {
				row[i] = c.pick("", "a", "a", "A", "b", "b", "é", "a,b", `5" b`, "two\r\nlines", "a\tb", `\`, "\x01")
			}
			row[c.IntN(t.width)] += c.pick("a", "b") // so that no row is blank
			t.rows = append(t.rows, row)
		}
	}
	return c
}

func (c *tableCase) has(flags ...string) bool {
	return slices.ContainsFunc(flags, func(flag string) bool { return slices.Contains(c.flags, flag) })
}

func (t *sheet) keyOf(row []string) (key []string) {
	for _, column := range t.keys {
		key = append(key, row[column])
	}
	return key
}

// line returns the key, and then the other values of two rows; a nil row has empty ones.
func (c *tableCase) line(left, right []string) (values []string) {
	if left != nil {
		values = c.tables[0].keyOf(left)
	} else {
		values = c.tables[1].keyOf(right)
	}
	for side, row := range [][]string{left, right} {
		t := &c.tables[side]
		row = append(slices.Clone(row), make([]string, t.width-len(row))...)
		for column, value := range row {
			if !slices.Contains(t.keys, column) {
				values = append(values, value)
			}
		}
	}
	return values
}

func (c *tableCase) compare(a, b []string) int {
	return slices.CompareFunc(a, b, func(x, y string) int {
		if c.has("-i") {
			upper := strings.NewReplacer("a", "A", "b", "B", "two\r\nlines", "TWO\r\nLINES")
			x, y = upper.Replace(x), upper.Replace(y)
		}
		return strings.Compare(x, y)
	})
}

func (c *tableCase) joined() (lines [][]string) {
	left, right := &c.tables[0], &c.tables[1]
	wasPaired := make([]bool, len(right.rows))
	for _, l := range left.rows {
		isPaired := false
		for i, r := range right.rows {
			if c.compare(left.keyOf(l), right.keyOf(r)) != 0 {
				continue
			}
			isPaired, wasPaired[i] = true, true
			if !c.has("-v1", "-v2") {
				lines = append(lines, c.line(l, r))
			}
		}
		if !isPaired && c.has("-a1", "-v1") {
			lines = append(lines, c.line(l, nil))
		}
	}
	for i, r := range right.rows {
		if !wasPaired[i] && c.has("-a2", "-v2") {
			lines = append(lines, c.line(nil, r))
		}
	}
	slices.SortStableFunc(lines, func(a, b []string) int { return c.compare(a[:len(left.keys)], b[:len(left.keys)]) })
	return lines
}

func spell(rows [][]string, separator, end string, field func(string) string) string {
	var text strings.Builder
	for _, row := range rows {
		row = slices.Clone(row)
		for i := range row {
			row[i] = field(row[i])
		}
		text.WriteString(strings.Join(row, separator) + end)
	}
	return text.String()
}

func quoted(value, separator string, always bool) string {
	if always || strings.ContainsAny(value, separator+"\"\r\n") {
		return `"` + strings.ReplaceAll(value, `"`, `""`) + `"`
	}
	return value
}

func (c *tableCase) savedCSV(rows [][]string, separator string) string {
	return spell(rows, separator, c.pick("\n", "\r\n"), func(value string) string { return quoted(value, separator, c.chance(10)) })
}

func (c *tableCase) wantedCSV(rows [][]string, separator string) string {
	return spell(rows, separator, "\n", func(value string) string {
		if value == "" {
			value = c.filler
		}
		return quoted(value, separator, false)
	})
}

func (c *tableCase) keyFlags(format string) (flags []string) {
	for side, t := range c.tables {
		var columns []string
		for _, column := range t.keys {
			columns = append(columns, fmt.Sprintf(format, column+1))
		}
		flags = append(flags, fmt.Sprint("-", side+1), strings.Join(columns, ","))
	}
	return flags
}

func (c *tableCase) asCSV() (flags, texts []string, want string) {
	texts = []string{c.savedCSV(c.tables[0].rows, ","), c.savedCSV(c.tables[1].rows, ",")}
	return append(c.keyFlags("%d"), "--csv"), texts, c.wantedCSV(c.joined(), ",")
}

func (c *tableCase) asCSVWithNames() (flags, texts []string, want string) {
	separators := []string{c.pick(",", ";"), c.pick(",", ";")}
	var headers [2][]string
	for side, t := range c.tables {
		headers[side] = []string{"c1", "c2", "c3", "c4"}[:t.width]
		top := c.pick("", "", "A title\n\n")
		texts = append(texts, top+c.savedCSV(slices.Insert(slices.Clone(t.rows), 0, headers[side]), separators[side])+c.pick("", "\n"))
	}
	return append(c.keyFlags("c%d"), "--header"), texts, c.wantedCSV(slices.Insert(c.joined(), 0, c.line(headers[0], headers[1])), separators[0])
}

func (c *tableCase) asJSON() (flags, texts []string, want string) {
	list := "0"
	for side, t := range c.tables {
		text := ""
		for i, row := range t.rows {
			members := map[string]any{}
			for column, value := range row {
				name := fmt.Sprint("c", column+1)
				if value != "" {
					members[name] = value
				} else if i == 0 || c.chance(50) { // some record must have each path
					members[name] = nil
				}
			}
			line, _ := json.Marshal(map[string]any{"row": members})
			text += strings.ReplaceAll(string(line), "é", c.pick("é", `\u00e9`)) + c.pick("\n", "\r\n", "\n\n")
		}
		texts = append(texts, text)
		for column := range t.width {
			if !slices.Contains(t.keys, column) {
				list += fmt.Sprintf(",%d.row.c%d", side+1, column+1)
			}
		}
	}
	escapes := strings.NewReplacer("\t", `\t`, "\r", `\r`, "\n", `\n`, `\`, `\\`)
	return append(c.keyFlags(".row.c%d"), "-o", list), texts, spell(c.joined(), "\t", "\n", func(value string) string {
		if value == "" {
			return c.filler
		}
		return escapes.Replace(value)
	})
}
