package export

// This file splits a row into fields, and takes off their quotes or escapes. A part does
// not say how it was written. So without a flag, a field is loaded as it stands only
// if `run` cannot have quoted or escaped it.

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"linemill/engine/input"
	"linemill/engine/record"
	rows "linemill/engine/table"
	"linemill/internal/message"
)

// A quoting is how a field holds a separator or a line break.
type quoting int

const (
	unstated quoting = iota
	raw              // a field holds neither
	quoted           // as in CSV
	escaped          // with a backslash, as `run` writes what it takes from JSON
)

// A dialect is how a part's rows are written.
type dialect struct {
	separator string // "" for the quoting's usual one
	quoting   quoting
}

// forPart fills in what the flags left open. As in `run`, the name .csv means CSV.
func (d dialect) forPart(path string) dialect {
	if d.quoting == unstated && d.suitsCSV() && input.KindByName(path) == input.CSV {
		d.quoting = quoted
	}
	switch {
	case d.separator != "":
	case d.quoting == quoted:
		d.separator = ","
	default:
		d.separator = "\t"
	}
	return d
}

func (d dialect) suitsCSV() bool { return len(d.separator) <= 1 && d.separator != `"` }

func (d dialect) asCSV() *rows.Dialect {
	return &rows.Dialect{Syntax: rows.CSV, Separator: d.separator[0]}
}

func (d dialect) format() record.Format {
	if d.quoting == quoted {
		return d.asCSV().Format()
	}
	return record.Lines
}

// appendFields appends a row's fields, without their quotes but still escaped.
func (d dialect) appendFields(fields []string, row []byte) []string {
	if d.quoting != quoted {
		return slices.AppendSeq(fields, strings.SplitSeq(string(row), d.separator))
	}
	for hasMore := true; hasMore; {
		var field []byte
		field, row, hasMore = d.asCSV().CutField(row)
		fields = append(fields, string(field))
	}
	return fields
}

// unclear returns the error for text that could be read in two ways, until a flag says which.
func unclear(problem, remedy string) error {
	return message.WithHint(errors.New(problem), "%s, or --raw to load it as it stands", remedy)
}

// text returns what a field stands for. isAlone says that the row has no other.
func (d dialect) text(field string, isAlone bool) (string, error) {
	switch d.quoting {
	case escaped:
		if text, ok := unescape(field); ok {
			return text, nil
		}
		return "", errors.New(`has a backslash that does not start \t, \n, \r or \\`)
	case unstated:
		if d.mayBeEscaped(field) {
			return "", unclear("may hold escapes", "add --escaped if `run` took it from JSON")
		}
		if d.mayBeQuoted(field, isAlone) {
			return "", unclear("may be in CSV's quotes", "add --csv to take them off")
		}
	}
	return field, nil
}

// mayBeEscaped reports whether `run` could have written the field by escaping other text. A JSON
// document that unescaping would break does not count, since its backslashes are its own.
func (d dialect) mayBeEscaped(field string) bool {
	text, ok := unescape(field)
	if !ok || text == field || d.separator != "\t" {
		return false
	}
	isDocument := (field[0] == '{' || field[0] == '[') && json.Valid([]byte(field))
	return !isDocument || json.Valid([]byte(text))
}

// mayBeQuoted reports whether `run` could have written the field by quoting other text. Between
// tabs, a plain word in quotes does not count, since `run` would not have quoted it.
func (d dialect) mayBeQuoted(field string, isAlone bool) bool {
	if len(field) < 2 || field[0] != '"' || field[len(field)-1] != '"' || !d.suitsCSV() {
		return false
	}
	inside := field[1 : len(field)-1]
	if strings.Contains(strings.ReplaceAll(inside, `""`, ""), `"`) {
		return false
	}
	return d.separator != "\t" || strings.Contains(inside, `"`) || isAlone && strings.ContainsAny(inside, rows.UsualSeparators)
}

// unescape fails on a backslash that `run` would not have written.
func unescape(field string) (text string, ok bool) {
	if !strings.Contains(field, `\`) {
		return field, true
	}
	var plain []byte
	for i := 0; i < len(field); i++ {
		c := field[i]
		if c == '\\' {
			if i++; i == len(field) || unescaped[field[i]] == 0 {
				return "", false
			}
			c = unescaped[field[i]]
		}
		plain = append(plain, c)
	}
	return string(plain), true
}

var unescaped = [256]byte{'t': '\t', 'n': '\n', 'r': '\r', '\\': '\\'}
