package dfs

import (
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"syscall"
)

// maxAlternatives bounds what braces may spell, as each pair multiplies it.
const maxAlternatives = 100_000

func isGlob(s string) bool { return strings.ContainsAny(s, `*?[{\`) }

// unescape returns the one path that a pattern without wildcards names.
func unescape(pattern string) (path string, isPlain bool) {
	var plain []byte
	for i := 0; i < len(pattern); i++ {
		if pattern[i] == '\\' && i+1 < len(pattern) {
			i++
		} else if isGlob(pattern[i : i+1]) {
			return pattern, false
		}
		plain = append(plain, pattern[i])
	}
	return string(plain), true
}

// glob returns the paths that match pattern, sorted and each once. To match
// nothing is an error, for which [absent] is true.
func (f *FS) glob(pattern string, kind Kind) ([]Path, error) {
	alternatives, err := expandBraces(pattern)
	if err != nil {
		return nil, fmt.Errorf("illegal file pattern %s: %w", pattern, err)
	}
	var matches []Path
	for _, alternative := range alternatives {
		start, names, err := f.locate(alternative, kind)
		if err != nil {
			return nil, err
		}
		found, err := match(start, names)
		if err != nil {
			return nil, err
		}
		matches = append(matches, found...)
	}
	if len(matches) == 0 {
		return nil, &pathError{pattern, syscall.ENOENT}
	}
	slices.SortFunc(matches, func(a, b Path) int { return strings.Compare(a.abs, b.abs) })
	return slices.CompactFunc(matches, func(a, b Path) bool { return a.Local() == b.Local() }), nil
}

// match follows patterns down from p, one for each level.
func match(p Path, patterns []string) ([]Path, error) {
	if len(patterns) == 0 {
		if _, err := p.lstat(); err != nil {
			return nil, unlessAbsent(err)
		}
		return []Path{p}, nil
	}
	if !isGlob(patterns[0]) {
		return match(p.child(patterns[0]), patterns[1:])
	}
	dir, err := p.stat()
	if err != nil || !dir.IsDir() {
		return nil, unlessAbsent(err)
	}
	names, err := dir.names()
	if err != nil {
		return nil, err
	}
	pattern := bangClass().ReplaceAllStringFunc(patterns[0], func(s string) string {
		if s == "[!" {
			return "[^"
		}
		return s
	})
	var matches []Path
	for _, name := range names {
		ok, err := path.Match(pattern, name)
		if err != nil {
			return nil, fmt.Errorf(`illegal file pattern %s: write \[ for a plain bracket`, patterns[0])
		}
		if ok {
			found, err := match(p.child(name), patterns[1:])
			if err != nil {
				return nil, err
			}
			matches = append(matches, found...)
		}
	}
	return matches, nil
}

// bangClass finds each "[!", and steps over escaped characters.
var bangClass = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\\.|\[!`) })

func unlessAbsent(err error) error {
	if absent(err) {
		return nil
	}
	return err
}

// expandBraces returns the patterns without braces that pattern stands for.
func expandBraces(pattern string) ([]string, error) {
	var done []string
	todo := []string{pattern}
	for len(todo) > 0 {
		next := todo[len(todo)-1]
		todo = todo[:len(todo)-1]
		open := indexOutsideBraces(next, '{')
		if open < 0 {
			done = append(done, next)
			continue
		}
		before, inside := next[:open], next[open+1:]
		end := indexOutsideBraces(inside, '}')
		if end < 0 {
			return nil, errors.New("a { is not closed")
		}
		after := inside[end+1:]
		wholeName := strings.HasSuffix("/"+before, "/") && strings.HasPrefix(after+"/", "/")
		for _, choice := range splitAtCommas(inside[:end]) {
			// No file has an empty name: /out/{$A,$B} must not come to mean /out.
			if choice != "" || !wholeName {
				todo = append(todo, before+choice+after)
			}
		}
		if len(done)+len(todo) > maxAlternatives {
			return nil, fmt.Errorf("its braces spell more than %d paths", maxAlternatives)
		}
	}
	return done, nil
}

// splitAtCommas splits s at the commas that are outside braces.
func splitAtCommas(s string) []string {
	var parts []string
	for {
		i := indexOutsideBraces(s, ',')
		if i < 0 {
			return append(parts, s)
		}
		parts, s = append(parts, s[:i]), s[i+1:]
	}
}

// indexOutsideBraces finds the first c that is neither escaped nor in braces.
func indexOutsideBraces(s string, c byte) int {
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
