package export

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"linemill/internal/message"
)

// A rule turns a field into the parameter that is sent to the server. Its error is worded
// to follow the field in a sentence: "is not a number".
//
// Rules cover only what even a strict server changes in silence. The server itself
// checks ranges, lengths and whether a date exists.
type rule func(field string) (any, error)

// value returns the parameter for a field of this column. isAlone is as for [dialect.text].
func (c *column) value(field string, d dialect, isAlone bool) (any, error) {
	switch {
	case field != `\N`:
		text, err := d.text(field, isAlone)
		if err != nil {
			return nil, err
		}
		return c.convert(text)
	case !c.nullable:
		// The server would make up a TIMESTAMP or an AUTO_INCREMENT number.
		return nil, message.WithHint(errors.New("is NULL, which the column does not take"),
			"to have the server fill a column, leave it out of the data and of --columns")
	case c.inKey:
		return nil, errors.New("is NULL, which equals no key, so --upsert would add the row again on every run")
	}
	return nil, nil
}

// ruleFor returns nil for a type that has no rule. To send such a column text
// would be a guess: a VECTOR takes any four bytes for a number.
func ruleFor(c column) rule {
	switch c.kind {
	case "tinyint", "smallint", "mediumint", "int", "bigint", "decimal":
		return c.exactNumber
	case "float", "double":
		return c.floatingNumber
	case "bit":
		return bits
	case "year":
		return c.calendar(yearPattern, "YYYY")
	case "date":
		return c.calendar(datePattern, "YYYY-MM-DD")
	case "datetime", "timestamp":
		return c.calendar(dateTimePattern, "YYYY-MM-DD HH:MM:SS, with no time zone")
	case "time":
		return c.calendar(timePattern, "HH:MM:SS")
	case "enum", "set":
		return c.member()
	case "json":
		return c.document
	case "char", "varchar", "tinytext", "text", "mediumtext", "longtext",
		"binary", "varbinary", "tinyblob", "blob", "mediumblob", "longblob",
		"inet4", "inet6", "uuid":
		return c.text
	}
	return nil
}

// text is the rule for strings, and for types that the server parses strictly.
func (c column) text(field string) (any, error) {
	switch {
	case c.isText && !utf8.ValidString(field):
		return nil, message.WithHint(errors.New("is not UTF-8"), "convert the job's input with iconv, or load a VARBINARY or BLOB column")
	case c.kind == "char" && strings.HasSuffix(field, " "):
		return nil, message.WithHint(errors.New("would lose the space at its end"), "a VARCHAR column keeps it")
	case c.kind == "binary" && int64(len(field)) < c.maxBytes:
		return nil, message.WithHint(errors.New("would be padded with zero bytes"), "a VARBINARY column keeps the length")
	}
	return field, nil
}

// bits sends a number, since the server would store the text "1" as 0x31.
func bits(field string) (any, error) {
	n, err := strconv.ParseUint(field, 10, 64)
	if err != nil {
		return nil, errors.New("is not a whole number of at most 64 bits")
	}
	return n, nil
}

// The forms of dates and times. The server guesses at any other: to it 01/02/03
// is a day in 2001, the year 69 is 2069, and the time 12 is twelve seconds.
const (
	dayPattern        = `(\d{4}-\d\d?-\d\d?|\d{4}/\d\d?/\d\d?)`
	afterHoursPattern = `:\d\d(:\d\d(\.\d+)?)?`

	yearPattern     = `[12]\d{3}`
	datePattern     = `\d{8}|` + dayPattern + `([ T]00:00:00)?`
	dateTimePattern = dayPattern + `([ T]\d\d?` + afterHoursPattern + `)?`
	timePattern     = `-?\d{1,3}` + afterHoursPattern
)

// calendar is the rule for dates and times.
func (c column) calendar(pattern, formName string) rule {
	form := regexp.MustCompile(`^(` + pattern + `)$`)
	return func(field string) (any, error) {
		if !form.MatchString(field) {
			return nil, fmt.Errorf("does not have the form %s", formName)
		}
		whole, fraction, _ := strings.Cut(field, ".")
		switch fraction = strings.TrimRight(fraction, "0"); {
		case fraction == "":
			return whole, nil
		case len(fraction) > c.places:
			return nil, message.WithHint(errors.New("would lose a fraction of a second"),
				"round it in the job, or declare more digits, as in DATETIME(6)")
		}
		return whole + "." + fraction, nil
	}
}

// member is the rule for ENUM and SET. It wants members spelled as declared,
// where the server would change their case and read "2" as the second one.
func (c column) member() rule {
	members := parseMembers(c.declared)
	return func(field string) (any, error) {
		chosen := []string{field}
		if c.kind == "set" {
			if field == "" {
				return field, nil
			}
			chosen = strings.Split(field, ",")
		}
		for _, name := range chosen {
			if !members[name] {
				return nil, errors.New("is not among the column's values, as they are spelled there")
			}
		}
		return field, nil
	}
}

// parseMembers returns the members of a type as the server spells it: enum('a','b').
func parseMembers(declared string) map[string]bool {
	unescape := strings.NewReplacer(`''`, `'`, `\\`, `\`, `\0`, "\x00", `\n`, "\n", `\r`, "\r")
	members := map[string]bool{}
	for _, quoted := range regexp.MustCompile(`'((?:[^']|'')*)'`).FindAllStringSubmatch(declared, -1) {
		members[unescape.Replace(quoted[1])] = true
	}
	return members
}
