package dfs

import (
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"path"
	"strings"

	"linemill/engine/braces"
	"linemill/engine/input"
	"linemill/engine/proc"
	"linemill/internal/message"
)

// Nested says what becomes of a directory inside an input directory.
type Nested int

// Hadoop chooses by mapreduce.input.fileinputformat.input.dir.recursive and
// mapreduce.input.fileinputformat.input.dir.nonrecursive.ignore.subdirs.
const (
	RefuseNested Nested = iota
	DescendNested
	SkipNested
)

// Inputs returns the files that the values of -input name, in order. Hadoop
// exits with 5 on its errors.
//
// A value is split at commas outside braces, and each part must match
// something. A directory stands for its files, and a file named twice is
// returned twice. Names that start with _ or . are skipped among a glob's
// matches and a directory's entries but, unlike in Hadoop, are read when they
// are named outright.
func (f *FS) Inputs(values []string, nested Nested) ([]Path, error) {
	var files []Path
	for _, value := range values {
		for _, pattern := range braces.Split(value) {
			matches, err := f.inputMatches(pattern)
			if err != nil {
				return nil, err
			}
			for _, p := range matches {
				e, err := p.stat()
				if err == nil {
					files, err = appendFiles(files, e, nested)
				}
				if err != nil {
					return nil, err
				}
			}
		}
	}
	return files, nil
}

func (f *FS) inputMatches(pattern string) ([]Path, error) {
	matches, err := f.glob(pattern, f.plain)
	if absent(err) {
		return nil, f.missingInput(pattern)
	}
	if err != nil || !isGlob(path.Base(pattern)) {
		return matches, err
	}
	var visible []Path
	for _, p := range matches {
		if !input.IsHidden(p.base()) {
			visible = append(visible, p)
		}
	}
	if len(visible) == 0 {
		return nil, fmt.Errorf("input pattern %s matches 0 files: names that start with _ or . are skipped", pattern)
	}
	return visible, nil
}

func appendFiles(files []Path, e entry, nested Nested) ([]Path, error) {
	switch {
	case e.Mode().IsRegular():
		return append(files, e.Path), nil
	case !e.IsDir():
		return nil, fmt.Errorf("input %s is neither a file nor a directory", e.URI())
	case e.above != nil && nested == SkipNested:
		return files, nil
	case e.above != nil && nested == RefuseNested:
		return nil, message.WithHint(fmt.Errorf("not a file: %s", e.URI()),
			"to read nested directories, add -D mapreduce.input.fileinputformat.input.dir.recursive=true")
	}
	children, err := e.children(input.IsHidden)
	for i := 0; err == nil && i < len(children); i++ {
		files, err = appendFiles(files, children[i], nested)
	}
	return files, err
}

// missingInput explains a pattern that matches nothing. The usual cause is a
// local file that was never copied in, so the message has the command for that.
func (f *FS) missingInput(pattern string) error {
	p, err := f.resolve(pattern, f.plain)
	if err != nil {
		return err
	}
	problem := "input path does not exist: " + p.URI()
	if isGlob(pattern) {
		problem = "input pattern " + p.URI() + " matches 0 files"
	}
	if p.root == nil {
		return errors.New(problem)
	}
	if m := uriPattern().FindStringSubmatch(pattern); m != nil {
		pattern = m[4]
	}
	// /book.txt may be this machine's /book.txt, or book.txt here.
	for _, local := range []string{pattern, strings.TrimLeft(pattern, "/")} {
		if _, err := f.glob(local, Local); err == nil {
			return message.WithHint(errors.New(problem), "it exists locally, but the job reads HDFS; copy it in with: %s", putCommandFor(local, p))
		}
	}
	return errors.New(problem)
}

// putCommandFor returns a command line that copies a local path or glob to p.
func putCommandFor(local string, p Path) string {
	source, target := local, p.abs
	for isGlob(path.Dir(source)) { // logs/*/a needs all of logs/*
		source, target = path.Dir(source), path.Dir(target)
	}
	dir := path.Dir(target)
	if isGlob(source) {
		target = dir
	}
	put := "hadoop fs -put " + proc.Quote(source) + " " + proc.Quote(target)
	if _, err := (Path{root: p.root, abs: dir}).stat(); err != nil {
		return "hadoop fs -mkdir -p " + proc.Quote(dir) + " && " + put
	}
	return put
}

// Output resolves the value of -output, which must not exist yet. It makes
// neither the directory nor its parents. Hadoop exits with 5 on its errors.
func (f *FS) Output(arg string) (Path, error) {
	p, err := f.resolve(arg, f.plain)
	if err != nil {
		return Path{}, err
	}
	if _, err = p.lstat(); err == nil {
		remove := "rm -r " + proc.Quote(p.abs)
		if p.root != nil {
			remove = "hadoop fs -rm -r " + proc.Quote(p.abs)
		}
		return Path{}, message.WithHint(fmt.Errorf("output directory %s already exists", p.URI()),
			"choose another, or if you no longer need it: %s", remove)
	}
	if !errors.Is(err, fs.ErrNotExist) {
		return Path{}, err
	}
	return p, nil
}

// Shipped resolves a file, directory or archive to ship, given without its
// #alias. It is local unless it is an hdfs: URI, and it must exist. Hadoop
// exits with 1 on its errors.
func (f *FS) Shipped(arg string) (Path, error) {
	p, err := f.resolve(arg, Local)
	if err != nil {
		return Path{}, err
	}
	e, err := p.stat()
	if absent(err) {
		// Hadoop reads these as true URIs, so a script may have written %20.
		if plain, err := url.PathUnescape(arg); err == nil && plain != arg {
			return f.Shipped(plain)
		}
		return Path{}, fmt.Errorf("file to ship does not exist: %s", p.URI())
	}
	if err == nil && p.root != nil {
		_, err = measure(e) // visits every link, and so finds one that leads out
	}
	return p, err
}
