package dfs

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"syscall"

	"linemill/engine/braces"
)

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
	alternatives, err := braces.Hadoop.Expand(pattern)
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
	pattern := toGoGlob.Replace(patterns[0])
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

// toGoGlob spells [!a] as [^a]. The first two pairs step over escapes.
var toGoGlob = strings.NewReplacer(`\\`, `\\`, `\[`, `\[`, "[!", "[^")

func unlessAbsent(err error) error {
	if absent(err) {
		return nil
	}
	return err
}
