package depend

// This file reads what files hold. To reuse a task needs only their digests. The
// search for names is slower, and is done only for a task that has run.

import (
	"bytes"
	"crypto/sha256"
	"debug/elf"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// state returns the state of a [File] dependency.
func (f *Files) state(path string, s stamp) (string, error) {
	if !s.is(unix.S_IFREG) {
		return s.status(), nil
	}
	digest, err := readOnce(&f.digests, path, s, digestFile)
	if err != nil {
		return "", err
	}
	return fmt.Sprintf("%o %s", s.mode, digest), nil
}

// search returns no findings for what is not a regular file.
func (f *Files) search(path string, s stamp) (findings, error) {
	if !s.is(unix.S_IFREG) {
		return findings{}, nil
	}
	return readOnce(&f.findings, path, s, searchFile)
}

// A reading is the outcome of one pass over a file.
type reading[V any] struct {
	value V
	err   error
}

var errChanged = errors.New("it changed while it was read")

// readOnce calls read on the file with the given stamp, unless known has the result.
func readOnce[V any](known *memo[stamp, reading[V]], path string, s stamp, read func(file *os.File, size int64) (V, error)) (V, error) {
	r := known.get(s, s.isRecent(), func() reading[V] {
		file, err := os.OpenFile(path, os.O_RDONLY|unix.O_NONBLOCK, 0) // it may have become a named pipe
		if err != nil {
			return reading[V]{err: err}
		}
		defer file.Close()
		value, err := read(file, s.size)
		if err == nil && stampOfTarget(path) != s {
			err = errChanged
		}
		return reading[V]{value, err}
	})
	if r.err != nil {
		known.Delete(s)
	}
	return r.value, r.err
}

func digestFile(file *os.File, size int64) (string, error) {
	sum := sha256.New()
	_, err := io.Copy(sum, io.LimitReader(file, size+1))
	return hex.EncodeToString(sum.Sum(nil)), err
}

// findings are what a search of a file found.
type findings struct {
	variables []string // the volatile ones that it may name
	hasHeader bool     // a #! line
	caveat    string   // if it is a script: see caveatIn
}

func searchFile(file *os.File, size int64) (found findings, err error) {
	all := io.LimitReader(file, size+1)
	head, err := io.ReadAll(io.LimitReader(all, longestScript))
	if err != nil {
		return found, err
	}
	path := file.Name()
	isOwn, isText := !isInstalled(path), bytes.IndexByte(head, 0) < 0
	found.hasHeader = bytes.HasPrefix(head, []byte("#!"))
	if isOwn && (found.hasHeader || mayBeScript(path, isText)) {
		found.caveat = caveatIn(head)
	}
	if isPacked(file, size, head) {
		found.variables = volatile
		return found, nil
	}

	// To search for all volatile names is slow, so past its head a data file is searched only for the
	// task variables. So is a system binary, which names many that it only passes on, as sh does OLDPWD.
	finder := &Finder{searchesAll: isOwn || isText}
	_, _ = finder.Write(head) // it never fails
	finder.searchesAll = found.hasHeader || hasScriptSuffix(path) || isOwn && bytes.HasPrefix(head, []byte(elf.ELFMAG))
	_, err = io.Copy(finder, all)
	found.variables = finder.Names()
	return found, err
}

// isInstalled reports whether a file belongs to the system or to a package, and not to the user.
func isInstalled(path string) bool {
	isSystems := slices.ContainsFunc([]string{"/bin", "/sbin", "/lib", "/lib64", "/etc", "/nix/store", "/usr/bin", "/usr/sbin", "/usr/lib", "/usr/lib64", "/usr/libexec", "/usr/share"},
		func(dir string) bool { return isWithin(path, dir) })
	return isSystems || isPythonLibrary(path) || strings.Contains(path, "/node_modules/")
}
