// Package braces expands the braces of a glob: a{b,c} stands for ab and ac.
// A backslash escapes the byte after it, and stays in the result.
package braces

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Rules settle the cases on which a shell and Hadoop differ.
type Rules int

const (
	// Shell takes braces without a comma, and a brace that is not closed, for text.
	Shell Rules = iota
	// Hadoop reads {a} as a, and refuses a brace that is not closed. An empty choice
	// cannot be a whole name: /out/{$A,$B} must not come to mean /out.
	Hadoop
)

// maxAlternatives bounds an expansion, which each pair of braces multiplies.
const maxAlternatives = 100_000

// Expand returns the globs that glob stands for, in order.
func (r Rules) Expand(glob string) ([]string, error) { return r.appendExpanded(nil, "", glob) }

// appendExpanded appends each alternative of rest, with done in front of it.
func (r Rules) appendExpanded(all []string, done, rest string) (_ []string, err error) {
	open := indexOutside(rest, '{')
	if open < 0 {
		if len(all) == maxAlternatives {
			return nil, fmt.Errorf("its braces spell more than %d paths", maxAlternatives)
		}
		return append(all, done+rest), nil
	}
	done, rest = done+rest[:open], rest[open+1:]
	end := indexOutside(rest, '}')
	choices, after := Split(rest[:max(end, 0)]), rest[end+1:]
	switch {
	case r == Shell && len(choices) == 1:
		return r.appendExpanded(all, done+"{", rest)
	case end < 0:
		return nil, errors.New("a { is not closed")
	case r == Hadoop && strings.HasSuffix("/"+done, "/") && strings.HasPrefix(after+"/", "/"):
		choices = slices.DeleteFunc(choices, func(choice string) bool { return choice == "" })
	}
	for _, choice := range choices {
		if all, err = r.appendExpanded(all, done, choice+after); err != nil {
			return nil, err
		}
	}
	return all, nil
}

// Split cuts a list at the commas that are outside braces.
func Split(list string) []string {
	var items []string
	for {
		i := indexOutside(list, ',')
		if i < 0 {
			return append(items, list)
		}
		items, list = append(items, list[:i]), list[i+1:]
	}
}

// indexOutside finds the first c that is neither escaped nor in braces.
func indexOutside(s string, c byte) int {
	depth := 0
	for i := 0; i < len(s); i++ {
		switch {
		case s[i] == c && depth == 0:
			return i
		case s[i] == '\\':
			i++
		case s[i] == '{':
			depth++
		case s[i] == '}' && depth > 0:
			depth--
		}
	}
	return -1
}
