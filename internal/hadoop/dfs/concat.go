package dfs

import (
	"io"
	"os"
	"slices"
	"syscall"
)

// getmerge replaces its destination, unless a source is missing.
func (s *shell) getmerge(args []string) error {
	target, err := s.resolve(args[len(args)-1], Local)
	if err != nil {
		return err
	}
	var files []entry
	for _, e := range s.expand(args[:len(args)-1]) {
		if e.IsDir() {
			files = append(files, slices.DeleteFunc(s.children(e), entry.IsDir)...)
		} else {
			files = append(files, e)
		}
	}
	if !s.readyToJoin(files, target) {
		return nil
	}
	return s.write(target, func(w io.Writer) error { return s.join(w, files) })
}

// appendToFile makes its destination if need be. It adds nothing if a source is missing.
func (s *shell) appendToFile(args []string) error {
	sourceArgs := args[:len(args)-1]
	dst, err := s.remoteDestination(args[len(args)-1])
	if err != nil {
		return err
	}
	var files []entry
	fill := s.stdinFor(dst.Path)
	if !isStdin(sourceArgs) {
		files = s.localSources(sourceArgs)
		fill = func(w io.Writer) error { return s.join(w, files) }
	}
	if s.readyToJoin(files, dst.Path) {
		s.report(dst.writeInPlace(os.O_CREATE|os.O_APPEND, fill))
		s.noteHost(dst.Path)
	}
	return nil
}

// readyToJoin checks the sources, and then makes the directory for target. It is
// false if anything has been reported, now or before.
func (s *shell) readyToJoin(files []entry, target Path) bool {
	for _, file := range files {
		if file.IsDir() {
			s.report(file.wrap(syscall.EISDIR))
		} else {
			s.report(checkDistinct(file, target))
		}
	}
	if s.status == 0 {
		s.report(target.wrap(target.disk().MkdirAll(target.parent().name(), 0o755)))
	}
	return s.status == 0
}

// join writes the files one after another.
func (s *shell) join(w io.Writer, files []entry) error {
	for _, file := range files {
		err := file.copyTo(w)
		if err == nil && s.flags["-nl"] && (file.Size() > 0 || !s.flags["-skip-empty-file"]) {
			_, err = io.WriteString(w, "\n")
		}
		if err != nil {
			return err
		}
	}
	return nil
}
