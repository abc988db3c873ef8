// Package partname defines what the files of a job's output are called, such as
// part-00000 and part-00001.jsonl.zst.
package partname

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
)

// A Name is a part's file name, taken apart.
type Name struct {
	Phase  string // "m-" or "r-", as some of Hadoop's jobs write; else ""
	Number int
	// Extra, unless 0, counts the parts that a cluster's task puts between
	// Number and the next, as in part-00007_00001.
	Extra      int
	Extensions string // all from the first dot on
}

func (n Name) String() string {
	stem := fmt.Sprintf("part-%s%05d", n.Phase, n.Number)
	if n.Extra > 0 {
		stem += fmt.Sprintf("_%05d", n.Extra)
	}
	return stem + n.Extensions
}

// Parse accepts numbers of any width, so [Name.String] may differ from file.
// An extension is letters, digits, - and _.
func Parse(file string) (n Name, ok bool) {
	stem, _, _ := strings.Cut(file, ".")
	n.Extensions = file[len(stem):]
	numbers, isPart := strings.CutPrefix(stem, "part-")
	if strings.HasPrefix(numbers, "m-") || strings.HasPrefix(numbers, "r-") {
		n.Phase, numbers = numbers[:2], numbers[2:]
	}
	number, extra, hasExtra := strings.Cut(numbers, "_")
	if n.Number, ok = parseDigits(number); ok && hasExtra {
		n.Extra, ok = parseDigits(extra)
	}
	isOdd := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune(".-_", r)
	}
	hasEmptyExtension := strings.Contains(n.Extensions+".", "..")
	return n, isPart && ok && !hasEmptyExtension && !strings.ContainsFunc(n.Extensions, isOdd)
}

func parseDigits(text string) (int, bool) {
	n, err := strconv.ParseUint(text, 10, 63)
	return int(n), err == nil
}
