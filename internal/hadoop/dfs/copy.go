package dfs

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"syscall"
	"time"
)

// put serves -put and -moveFromLocal.
func (s *shell) put(args []string) error {
	if len(args) == 1 {
		args = append(args, ".")
	}
	sourceArgs, last := args[:len(args)-1], args[len(args)-1]
	dst, err := s.remoteDestination(last)
	if err != nil {
		return err
	}
	switch {
	case s.name == "moveFromLocal":
		err = s.deliver(s.localSources(sourceArgs), dst, s.copyAndRemove)
	case isStdin(sourceArgs):
		err = s.putStdin(dst)
	default:
		err = s.deliver(s.localSources(sourceArgs), dst, s.copyTree)
	}
	if err == nil {
		s.noteHost(dst.Path)
	}
	return err
}

func isStdin(sourceArgs []string) bool { return slices.Equal(sourceArgs, []string{"-"}) }

// noteHost says where the files really went, if the destination's URI named a name node.
func (s *shell) noteHost(p Path) {
	if s.status == 0 && p.host != "" {
		fmt.Fprintf(s.stderr, "%s: %s was not contacted: linemill keeps %s on this machine, at %s\n",
			s.name, p.host, p.abs, p.Local())
	}
}

func (s *shell) putStdin(dst destination) error {
	target, err := dst.targetFor("-", false)
	if err == nil {
		err = s.checkOverwrite(target)
	}
	if err != nil {
		return err
	}
	return s.write(target, s.stdinFor(target))
}

// localSources reads an argument as a glob only if no file has that very name:
// the user's shell has most likely expanded it already.
func (s *shell) localSources(args []string) []entry {
	var paths []Path
	for _, arg := range args {
		p, err := s.resolve(arg, Local)
		matches := []Path{p}
		if err == nil {
			_, err = p.lstat()
		}
		if err != nil {
			matches, err = s.glob(arg, Local)
		}
		s.report(err)
		paths = append(paths, matches...)
	}
	return s.statAll(paths)
}

func (s *shell) get(args []string) error {
	if len(args) == 1 {
		args = append(args, ".")
	}
	last := args[len(args)-1]
	p, err := s.resolve(last, Local)
	if err != nil {
		return err
	}
	return s.deliver(s.expand(args[:len(args)-1]), destination{p, last}, s.copyTree)
}

func (s *shell) cp(args []string) error { return s.transfer(args, s.copyTree) }

// transfer serves -cp and -mv, whose last argument is the destination.
func (s *shell) transfer(args []string, send func(entry, Path) error) error {
	dst, err := s.remoteDestination(args[len(args)-1])
	if err != nil {
		return err
	}
	return s.deliver(s.expand(args[:len(args)-1]), dst, send)
}

// destination is the last argument of a copy or a move.
type destination struct {
	Path
	arg string
}

func (s *shell) remoteDestination(arg string) (destination, error) {
	matches, err := s.targets(arg)
	if err != nil {
		return destination{}, err
	}
	if len(matches) > 1 {
		return destination{}, &pathError{arg, errors.New("too many matches")}
	}
	return destination{matches[0], arg}, nil
}

// targetFor returns the path for a source of the given name. If the destination is a directory,
// the source goes inside it. Otherwise the destination is the new name, and takes only one source.
func (d destination) targetFor(name string, several bool) (Path, error) {
	e, err := d.stat()
	wantsDirectory := several || strings.HasSuffix(d.arg, "/")
	switch {
	case err == nil && e.IsDir():
		return d.child(name), nil
	case err == nil && wantsDirectory:
		err = d.wrap(syscall.ENOTDIR)
	case absent(err) && !wantsDirectory:
		_, err = d.parent().stat()
	}
	return d.Path, err
}

func (s *shell) deliver(sources []entry, dst destination, send func(entry, Path) error) error {
	several := len(sources) > 1 || s.status != 0 // a missing source counts too
	for _, source := range sources {
		target, err := dst.targetFor(source.base(), several)
		if err != nil {
			return err
		}
		s.report(send(source, target))
	}
	return nil
}

// copyTree copies a file, or merges a directory into target.
func (s *shell) copyTree(source entry, target Path) error {
	copyOne := s.copyFile
	if source.IsDir() {
		copyOne = s.copyDirectory
	}
	if err := copyOne(source, target); err != nil || !s.flags["-p"] {
		return err
	}
	return target.wrap(errors.Join(
		target.disk().Chmod(target.name(), source.Mode().Perm()),
		target.disk().Chtimes(target.name(), time.Time{}, source.ModTime())))
}

// copyAndRemove removes source only if all of it was copied.
func (s *shell) copyAndRemove(source entry, target Path) error {
	if !source.IsDir() && !source.Mode().IsRegular() {
		return source.wrap(errors.New("neither a file nor a directory"))
	}
	if err := cmp.Or(s.checkRemovable(source.Path), s.checkOverwrite(target)); err != nil {
		return err
	}
	copying := *s // with a status of its own, which tells of failures deep in the tree
	copying.status = 0
	copying.report(copying.copyTree(source, target))
	if copying.status != 0 {
		return source.wrap(errors.New("kept, since not all of it was copied"))
	}
	return source.wrap(source.disk().RemoveAll(source.name()))
}

func (s *shell) copyDirectory(source entry, target Path) error {
	if err := checkDistinct(source, target); err != nil {
		return err
	}
	if err := target.disk().MkdirAll(target.name(), 0o755); err != nil {
		return target.wrap(err)
	}
	for _, child := range s.children(source) {
		s.report(s.copyTree(child, target.child(child.base())))
	}
	return nil
}

func (s *shell) copyFile(source entry, target Path) error {
	if source.above != nil && !source.Mode().IsRegular() { // a pipe would block for ever
		return source.wrap(errors.New("neither a file nor a directory"))
	}
	if err := s.checkOverwrite(target); err != nil {
		return err
	}
	if err := checkDistinct(source, target); err != nil {
		return err
	}
	return s.write(target, source.copyTo)
}

func (s *shell) checkOverwrite(target Path) error {
	info, err := target.lstat()
	if err == nil && (info.IsDir() || !s.flags["-f"]) {
		return target.wrap(syscall.EEXIST)
	}
	return unlessAbsent(err)
}

// checkDistinct refuses a target that is the source or lies in it. It looks
// past the stand-in's root, since a local source may hold that directory.
func checkDistinct(source entry, target Path) error {
	relation := "are identical"
	for p := (Path{abs: target.Local()}); ; p, relation = p.parent(), "is a subdirectory of itself" {
		if e, err := p.stat(); err == nil && os.SameFile(e.FileInfo, source.FileInfo) {
			return fmt.Errorf("`%s' to `%s': %s", source.shown, target.shown, relation)
		}
		if p.abs == "/" {
			return nil
		}
	}
}
