package dfs

import (
	"errors"
	"os"
	"path"
	"strings"
	"syscall"
)

func (s *shell) mkdir(args []string) error {
	for _, arg := range args {
		s.report(s.makeDirectory(arg))
	}
	return nil
}

func (s *shell) makeDirectory(arg string) error {
	name, _ := unescape(arg)
	p, err := s.resolve(name, s.plain)
	if err != nil {
		return err
	}
	e, err := p.stat()
	switch {
	case err == nil && !e.IsDir():
		return p.wrap(syscall.ENOTDIR)
	case err == nil:
		// Set-up scripts make /user and the home, which are there from the start.
		if s.flags["-p"] || p.root != nil && strings.HasPrefix(s.home()+"/", p.abs+"/") {
			return nil
		}
		return p.wrap(syscall.EEXIST)
	case !s.flags["-p"]:
		if _, err := p.parent().stat(); err != nil {
			return err
		}
	}
	return p.wrap(p.disk().MkdirAll(p.name(), 0o755))
}

// targets returns the matches of a glob, or else the one path that arg names,
// which need not exist.
func (s *shell) targets(arg string) ([]Path, error) {
	name, isPlain := unescape(arg)
	if !isPlain {
		return s.glob(arg, s.plain)
	}
	p, err := s.resolve(name, s.plain)
	if err != nil {
		return nil, err
	}
	return []Path{p}, nil
}

// rm takes a link away, and never what it points to.
func (s *shell) rm(args []string) error {
	for _, arg := range args {
		matches, err := s.glob(arg, s.plain)
		if s.flags["-f"] {
			err = unlessAbsent(err)
		}
		s.report(err)
		for _, p := range matches {
			s.report(s.remove(p))
		}
	}
	return nil
}

func (s *shell) remove(p Path) error {
	info, err := p.lstat()
	if err != nil {
		return err
	}
	if info.IsDir() && !s.flags["-r"] && !s.flags["-R"] {
		return p.wrap(syscall.EISDIR)
	}
	if err := s.checkRemovable(p); err != nil {
		return err
	}
	if err := p.disk().RemoveAll(p.name()); err != nil {
		return p.wrap(err)
	}
	s.printf("Deleted %s\n", p.shown)
	return nil
}

// checkRemovable refuses the home directory and all above it. A script with an unset variable
// names those by accident, as in /user/$USER/$UNSET. It compares files and not names,
// since a link gives a directory more than one name.
func (s *shell) checkRemovable(p Path) error {
	info, err := p.lstat()
	if err != nil {
		return err
	}
	kept := Path{root: p.root, abs: s.home()}
	if p.root == nil {
		kept.abs = path.Join("/", os.Getenv("HOME"))
	}
	for ; ; kept = kept.parent() {
		if e, err := kept.stat(); err == nil && os.SameFile(e.FileInfo, info) {
			return p.wrap(errors.New("the root and the home directory cannot be removed"))
		}
		if kept.abs == "/" {
			return nil
		}
	}
}

func (s *shell) rmdir(args []string) error {
	for _, e := range s.expand(args) {
		err := s.checkRemovable(e.Path)
		if err == nil && !e.IsDir() {
			err = e.wrap(syscall.ENOTDIR)
		}
		if err == nil {
			err = e.wrap(e.disk().Remove(e.name()))
		}
		if !errors.Is(err, syscall.ENOTEMPTY) || !s.flags["--ignore-fail-on-non-empty"] {
			s.report(err)
		}
	}
	return nil
}

func (s *shell) mv(args []string) error {
	return s.transfer(args, s.move)
}

func (s *shell) move(source entry, target Path) error {
	if source.root != target.root {
		return source.wrap(errors.New("does not match target filesystem"))
	}
	if err := s.checkRemovable(source.Path); err != nil {
		return err
	}
	if _, err := target.lstat(); err == nil {
		return target.wrap(syscall.EEXIST)
	}
	if err := checkDistinct(source, target); err != nil {
		return err
	}
	return target.wrap(source.disk().Rename(source.name(), target.name()))
}
