package cluster

// This file lists a job's input in the order, and by the rules, of [input.List].

import (
	"context"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"linemill/engine/input"
	"linemill/internal/command/cmdline"
	"linemill/internal/message"
)

// list returns the files that some paths, directories and globs stand for.
func (fs fileSystem) list(ctx context.Context, args []string, stderr io.Writer) (files []File, err error) {
	remote := slices.DeleteFunc(slices.Clone(args), func(arg string) bool {
		_, isLocal := fs.localPath(arg)
		return isLocal
	})
	listings, err := fs.ls(ctx, "-R", fs.patterns(ctx, remote))
	if err != nil {
		return nil, err
	}
	for _, arg := range args {
		var found []File
		if path, isLocal := fs.localPath(arg); isLocal {
			found, err = listLocal(strings.TrimSuffix(arg, path), path, stderr)
		} else {
			found, err = inputsAmong(listings[0], arg)
			listings = listings[1:]
		}
		if err != nil {
			return nil, err
		}
		files = append(files, found...)
	}
	return files, nil
}

// patterns returns the glob for each argument. The name of a file that exists is no glob.
func (fs fileSystem) patterns(ctx context.Context, args []string) (patterns []string) {
	var doubtful []int
	var literals []string
	for i, arg := range args {
		patterns = append(patterns, operand(arg))
		if literal(arg) != operand(arg) {
			doubtful, literals = append(doubtful, i), append(literals, literal(arg))
		}
	}
	listings, _ := fs.ls(ctx, "-d", literals) // it fails for each true glob
	for i, listing := range listings {
		if len(listing) > 0 {
			patterns[doubtful[i]] = literals[i]
		}
	}
	return patterns
}

func inputsAmong(listing []entry, arg string) (files []File, err error) {
	pattern := names(arg)
	for _, e := range listing {
		if e.isDir || isHidden(names(e.Name), pattern) {
			continue
		}
		if err := checkNoColon(e.Name); err != nil {
			return nil, err
		}
		files = append(files, e.File)
	}
	if len(files) == 0 {
		return nil, fmt.Errorf("%s yields no file", arg)
	}
	slices.SortFunc(files, func(a, b File) int { return slices.Compare(names(a.Name), names(b.Name)) })
	return slices.Compact(files), nil
}

func checkNoColon(location string) error {
	if _, path := splitRoot(location); strings.Contains(path, ":") {
		return message.Usagef("%s has a colon in its path, which Hadoop cannot copy; rename it", location)
	}
	return nil
}

func listLocal(scheme, path string, stderr io.Writer) (files []File, err error) {
	found, err := cmdline.ListInputs([]string{path}, "", nil, stderr)
	if err != nil {
		return nil, err
	}
	for _, f := range found {
		if !f.Info.Mode().IsRegular() {
			return nil, message.Usagef("%s is no regular file, so tasks cannot open it", f.Name())
		}
		absolute, err := input.Abs(f.Path)
		if err != nil {
			return nil, err
		}
		files = append(files, File{Name: scheme + f.Path, Location: localScheme + absolute, Size: f.Info.Size()})
	}
	return files, nil
}

func names(path string) []string {
	return slices.DeleteFunc(strings.Split(path, "/"), func(name string) bool { return name == "" || name == "." })
}

// isHidden reports whether a path has a component that starts with _ or a dot, where the
// pattern's component does not start with the same character.
func isHidden(path, pattern []string) bool {
	for i, name := range path {
		if input.IsHidden(name) && (i >= len(pattern) || pattern[i][0] != name[0]) {
			return true
		}
	}
	return false
}

// filesIn returns all files in a flat directory, also the hidden ones.
func (fs fileSystem) filesIn(ctx context.Context, dir string) (files []File, err error) {
	if path, isLocal := fs.localPath(dir); isLocal {
		entries, err := os.ReadDir(path)
		for _, e := range entries {
			files = append(files, File{Location: dir + "/" + e.Name()})
		}
		return files, err
	}
	listings, err := fs.ls(ctx, "-R", []string{literal(dir)})
	if err != nil {
		return nil, err
	}
	for _, e := range listings[0] {
		files = append(files, e.File)
	}
	return files, nil
}

// An entry is a line of `hadoop fs -ls`.
type entry struct {
	File
	isDir bool
}

// An object store may leave the owner and the group empty, so columns cannot be counted.
var entryPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^([-d])\S{9}.*? (\d+) \d{4}-\d\d-\d\d \d\d:\d\d (.+)$`)
})

// listSeparator is listed between two patterns, to show where one's entries end.
const listSeparator = "file:///dev/null"

// ls returns the entries for each pattern, from one JVM. If FsShell fails, ls still returns what it listed.
func (fs fileSystem) ls(ctx context.Context, flag string, patterns []string) ([][]entry, error) {
	if len(patterns) == 0 {
		return nil, nil
	}
	args := []string{"-ls", flag, patterns[0]}
	for _, pattern := range patterns[1:] {
		args = append(args, listSeparator, pattern)
	}
	printed, err := fs.run(ctx, args...)
	listings, current := make([][]entry, len(patterns)), 0
	for line := range strings.Lines(printed) {
		switch columns := entryPattern().FindStringSubmatch(strings.TrimSuffix(line, "\n")); {
		case logLinePattern().MatchString(line):
		case columns == nil: // to pass over it might lose a file
			return nil, fmt.Errorf("hadoop fs -ls printed %.200q, which describes no file", line)
		case columns[3] == listSeparator && current+1 < len(patterns):
			current++
		default:
			size, _ := strconv.ParseInt(columns[2], 10, 64)
			listings[current] = append(listings[current], entry{File{Name: columns[3], Location: columns[3], Size: size}, columns[1] == "d"})
		}
	}
	return listings, err
}
