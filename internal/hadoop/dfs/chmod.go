package dfs

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"strconv"
	"strings"
	"sync"
)

func (s *shell) chmod(args []string) error {
	if !modeSyntax().MatchString(args[0]) {
		return usageError(fmt.Sprintf("chmod : mode '%s' does not match the expected pattern.", args[0]))
	}
	for _, e := range s.expand(args[1:]) {
		s.changeMode(e, args[0])
	}
	return nil
}

func (s *shell) changeMode(e entry, mode string) {
	perm := applyMode(mode, e.Mode())
	if e.root != nil && e.IsDir() {
		perm |= 0o700 // in HDFS, the name node's own user may enter any directory
	}
	// The stand-in's own directory is what keeps this machine's other users out.
	if !e.isStandInRoot() {
		s.report(e.wrap(e.disk().Chmod(e.name(), perm)))
	}
	if !e.IsDir() || !s.flags["-R"] {
		return
	}
	for _, child := range s.children(e) {
		// A link may lead to files that were not named.
		if info, err := child.lstat(); err == nil && info.Mode()&fs.ModeSymlink == 0 {
			s.changeMode(child, mode)
		}
	}
}

// isStandInRoot compares files and not names, since a link may lead there too.
func (e entry) isStandInRoot() bool {
	if e.root == nil {
		return false
	}
	top, err := e.root.Stat(".")
	return err == nil && os.SameFile(top, e.FileInfo)
}

// modeSyntax matches 755, 1777 and u+x,go-w.
var modeSyntax = sync.OnceValue(func() *regexp.Regexp {
	const clause = `[ugoa]*[-+=][rwxXt]+`
	return regexp.MustCompile(`^([01]?[0-7]{3}|` + clause + `(,` + clause + `)*)$`)
})

// modeBits are those that each letter of a mode stands for. No umask applies, and
// the sticky bit, t, is ignored.
var modeBits = map[rune]fs.FileMode{'u': 0o700, 'g': 0o070, 'o': 0o007, 'a': 0o777, 'r': 0o444, 'w': 0o222, 'x': 0o111}

// applyMode returns the permissions that a valid mode gives a file.
func applyMode(mode string, old fs.FileMode) fs.FileMode {
	if octal, err := strconv.ParseUint(mode, 8, 32); err == nil {
		return fs.FileMode(octal).Perm()
	}
	if old.IsDir() || old&modeBits['x'] != 0 {
		mode = strings.ReplaceAll(mode, "X", "x")
	}
	bits := func(letters string) (all fs.FileMode) {
		for _, letter := range letters {
			all |= modeBits[letter]
		}
		return all
	}
	perm := old &^ fs.ModeType
	for clause := range strings.SplitSeq(mode, ",") {
		at := strings.IndexAny(clause, "-+=")
		whose := bits(cmp.Or(clause[:at], "a"))
		named := whose & bits(clause[at+1:])
		switch clause[at] {
		case '+':
			perm |= named
		case '-':
			perm &^= named
		default:
			perm = perm&^whose | named
		}
	}
	return perm
}
