package export

import (
	"fmt"
	"slices"
	"strings"
)

// insertSQL returns the statement for so many rows. It holds quoted names and
// placeholders, never a value.
func (t table) insertSQL(rows int) string {
	row := "(" + commaRepeat("?", len(t.columns)) + ")"
	insert := fmt.Sprintf("INSERT INTO %s (%s) VALUES %s",
		quoteName(t.name), joinEach(t.columns, ",", quoteName), commaRepeat(row, rows))
	if t.key == nil {
		return insert
	}
	updates := joinEach(t.columns, ", ", func(name string) string {
		return fmt.Sprintf("%[1]s = VALUES(%[1]s)", quoteName(name))
	})
	return insert + " ON DUPLICATE KEY UPDATE " + t.keyGuard() + ", " + updates
}

// largestInteger is SQL's largest. To add 1 to it is an error.
const largestInteger = "18446744073709551615"

// keyGuard returns an assignment that changes nothing, but fails unless the old
// row's key is the new one's in every byte.
//
// To the usual collation "Polish" is a duplicate of "polish", and a plain upsert
// would lose one of them. An expression cannot raise an error, but it can
// overflow: the guard adds "the keys differ", 0 or 1, to the largest integer.
func (t table) keyGuard() string {
	keysDiffer := joinEach(t.key, " OR ", func(name string) string {
		// The bytes alone miss an old NULL, and show only six digits of a FLOAT.
		return fmt.Sprintf("CAST(%[1]s AS BINARY) <> CAST(VALUES(%[1]s) AS BINARY) OR NOT (%[1]s <=> VALUES(%[1]s))", quoteName(name))
	})
	return fmt.Sprintf("%[1]s = IF(%s + (%s), %[1]s, NULL)", quoteName(t.key[0].name), largestInteger, keysDiffer)
}

// isKeyGuard reports whether err is the overflow of keyGuard, which the server quotes.
func isKeyGuard(err error) bool {
	return errorCode(err) == codeResultOverflow && strings.Contains(err.Error(), largestInteger)
}

func commaRepeat(s string, count int) string {
	return strings.Join(slices.Repeat([]string{s}, count), ",")
}

// joinEach joins the text that format gives for each column's name.
func joinEach(columns []column, separator string, format func(name string) string) string {
	texts := make([]string, len(columns))
	for i, c := range columns {
		texts[i] = format(c.name)
	}
	return strings.Join(texts, separator)
}

func listNames(columns []column) string {
	return joinEach(columns, ", ", func(name string) string { return name })
}

// quoteName makes any name an SQL identifier.
func quoteName(name string) string {
	return "`" + strings.ReplaceAll(name, "`", "``") + "`"
}
