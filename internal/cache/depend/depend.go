// Package depend records what a task's result depends on, and tells later whether
// all of that still holds.
//
// A [Recorder] turns what a command did into a [Set]: the state of each file, link and
// directory that it named, even an absent one. [Files.Check] compares a set with the
// present. A file that was read is compared by its content and never by its times,
// which a checkout changes and cp -p preserves.
//
// Python gets two exceptions, since it lists its script's directory and writes
// bytecode there: see imports.go and bytecode.go.
package depend

import (
	"bytes"
	"cmp"
	"errors"
	"slices"
	"strings"
)

// A Kind says what about a path matters.
type Kind byte

const (
	// File is whatever has the path: its type, its permissions, and its content or target.
	File Kind = 'f'
	// Status is a regular file that was only asked about: its permissions, size and time.
	Status Kind = 's'
	// Listing is the names in a directory.
	Listing Kind = 'l'
	// Modules is those names in a directory that Python could import.
	Modules Kind = 'm'
	// Bytecode is a compiled Python module, if that may differ from its source.
	Bytecode Kind = 'p'
	// Variable has a variable's name for its path, and no state: the task may read it.
	Variable Kind = 'v'
	// Caveat has a sentence for its path, and no state: see caveats.go.
	Caveat Kind = 'c'
)

// A Dependency is one fact that a result rests on.
type Dependency struct {
	Kind Kind
	// Path is absolute, and leads through no link.
	Path  string
	State string
}

// A Set is all the dependencies of a task, ordered by kind and path.
type Set []Dependency

func (s Set) sort() {
	slices.SortFunc(s, func(a, b Dependency) int { return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Path, b.Path)) })
}

// Paths returns the paths of the dependencies of one kind.
func (s Set) Paths(kind Kind) (paths []string) {
	for _, d := range s {
		if d.Kind == kind {
			paths = append(paths, strings.Clone(d.Path)) // or it would hold all of a decoded set in memory
		}
	}
	return paths
}

// MayDifferByTask reports whether two tasks with the same records might give different results.
func (s Set) MayDifferByTask() bool {
	return slices.ContainsFunc(s, func(d Dependency) bool {
		return d.Kind == Caveat || d.Kind == Variable && slices.Contains(taskVariables, d.Path)
	})
}

// Encode returns the set as bytes: for each dependency its kind, path, NUL, state and NUL.
func (s Set) Encode() (data []byte) {
	for _, d := range s {
		data = append(append(append(data, byte(d.Kind)), d.Path...), 0)
		data = append(append(data, d.State...), 0)
	}
	return data
}

// Decode is the inverse of [Set.Encode].
func Decode(data []byte) (Set, error) {
	set := make(Set, 0, bytes.Count(data, []byte{0})/2)
	for rest := string(data); rest != ""; {
		kindAndPath, after, _ := strings.Cut(rest, "\x00")
		state, after, isWhole := strings.Cut(after, "\x00")
		if kindAndPath == "" || !isWhole {
			return nil, errors.New("a list of dependencies is cut short")
		}
		set, rest = append(set, Dependency{Kind(kindAndPath[0]), kindAndPath[1:], state}), after
	}
	return set, nil
}
