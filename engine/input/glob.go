package input

// This file expands globs name by name, as a shell does. It never cleans a path, since
// link/.. is not the directory that holds the link.

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"unicode/utf8"

	"mvdan.cc/sh/v3/pattern"

	"linemill/engine/braces"
)

// glob adds what a pattern matches: files, and the files below directories.
func (l *Listing) glob(glob string) error {
	alternatives, err := braces.Shell.Expand(glob)
	if err != nil {
		return fmt.Errorf("%s: %w", glob, err)
	}
	var matches []string
	for _, alternative := range alternatives {
		found, err := l.match("", strings.Split(alternative, "/"))
		if err != nil {
			return fmt.Errorf("%s: %w", glob, err)
		}
		matches = append(matches, found...)
	}
	slices.SortFunc(matches, func(a, b string) int { return slices.Compare(strings.Split(a, "/"), strings.Split(b, "/")) })
	walked := ""
	for _, match := range slices.Compact(matches) {
		if walked != "" && strings.HasPrefix(match, walked) {
			continue // ** matches a directory and also what is in it
		}
		f, err := Stat(asFile(match))
		switch {
		case err != nil:
		case l.isOwn(f.Info):
			walked = strings.TrimSuffix(match, "/") + "/"
		case f.Info.IsDir():
			walked, err = strings.TrimSuffix(match, "/")+"/", l.walk(match)
		case f.Info.Mode().IsRegular():
			l.Files = append(l.Files, f)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// match returns the paths that start with dir, which is "" or ends in a slash, and go
// on with names that match the parts.
func (l *Listing) match(dir string, parts []string) (matches []string, err error) {
	part, rest := parts[0], parts[1:]
	switch {
	case part == "**" && (len(rest) == 0 || len(rest) == 1 && rest[0] == ""):
		return existing(dir + "."), nil // a directory stands for all below it
	case part == "**":
		return l.matchAtAnyDepth(dir, parts)
	case !pattern.HasMeta(part, 0) && len(rest) == 0:
		return existing(dir + unescape(part)), nil
	case !pattern.HasMeta(part, 0):
		return l.match(dir+unescape(part)+"/", rest)
	}
	source, err := pattern.Regexp(withValidRunes(part), pattern.EntireString)
	if err != nil {
		return nil, err
	}
	matcher, err := regexp.Compile(source)
	if err != nil {
		return nil, err
	}
	entries, err := readDir(dir)
	for _, entry := range entries {
		switch name := entry.Name(); {
		case !matcher.MatchString(withValidRunes(name)):
		case IsHidden(name) && part[0] != name[0]:
			l.skip(dir+name, name)
		case len(rest) == 0:
			matches = append(matches, dir+name)
		default:
			below, err := l.match(dir+name+"/", rest)
			if err != nil {
				return nil, err
			}
			matches = append(matches, below...)
		}
	}
	return matches, err
}

// matchAtAnyDepth is match for parts that start with **. As in a walk it follows no
// link, which might lead in a circle.
func (l *Listing) matchAtAnyDepth(dir string, parts []string) ([]string, error) {
	matches, err := l.match(dir, parts[1:])
	if err != nil {
		return nil, err
	}
	entries, err := readDir(dir)
	for _, entry := range entries {
		switch name := entry.Name(); {
		case !entry.IsDir():
		case IsHidden(name):
			l.skip(dir+name, name)
		default:
			below, err := l.matchAtAnyDepth(dir+name+"/", parts)
			if err != nil {
				return nil, err
			}
			matches = append(matches, below...)
		}
	}
	return matches, err
}

func existing(path string) []string {
	if _, err := os.Lstat(path); isAbsent(err) {
		return nil
	}
	return []string{strings.TrimSuffix(path, "/.")}
}

func readDir(dir string) ([]fs.DirEntry, error) {
	entries, err := os.ReadDir(dir + ".")
	if isAbsent(err) {
		return nil, nil
	}
	return entries, File{Path: dir}.blame(err)
}

func isAbsent(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

// unescape takes the backslashes out of a part that has no wildcard.
func unescape(part string) string {
	var name []byte
	for i := 0; i < len(part); i++ {
		if part[i] == '\\' && i+1 < len(part) {
			i++
		}
		name = append(name, part[i])
	}
	return string(name)
}

// withValidRunes gives each byte that is not UTF-8 a private rune of its own, so that
// a regular expression can match it.
func withValidRunes(name string) string {
	if utf8.ValidString(name) {
		return name
	}
	var valid strings.Builder
	for i, r := range name {
		if r == utf8.RuneError {
			r = 0x10ff00 + rune(name[i])
		}
		valid.WriteRune(r)
	}
	return valid.String()
}
