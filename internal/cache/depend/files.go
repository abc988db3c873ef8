package depend

// This file reads the present state of files.

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

// Files are the file system as one job sees it. They read each file once, for as
// long as it does not change, and are safe for concurrent use.
type Files struct {
	// Dir is the job's working directory, with no links in it.
	Dir string
	// TempDirs are where a task may make files of its own, with no links in them.
	TempDirs []string

	digests  memo[stamp, reading[string]]
	findings memo[stamp, reading[findings]]
	listings memo[stamp, string]
	outdated memo[[2]stamp, bool] // by bytecode and source
}

// A memo holds what was learned of files, keyed by their stamps.
type memo[K comparable, V any] struct{ sync.Map }

// get calls learn once for each key. A recent stamp cannot be trusted, so then it calls learn every time.
func (m *memo[K, V]) get(key K, isRecent bool, learn func() V) V {
	if isRecent {
		return learn()
	}
	known, ok := m.Load(key)
	if !ok {
		known, _ = m.LoadOrStore(key, sync.OnceValue(learn))
	}
	return known.(func() V)()
}

// show returns a path as the user would type it.
func (f *Files) show(path string) string {
	if path == f.Dir {
		return "the current directory"
	}
	return strings.TrimPrefix(path, f.Dir+"/")
}

// A stamp is a file's metadata, and shows whether the file has changed while the job runs. No
// program can set the change time, but two writes within one tick of the clock get the same one.
type stamp struct {
	missing           unix.Errno // why the rest is not known
	mode              uint32
	device, inode     uint64
	size              int64
	modified, changed int64  // in nanoseconds
	target            string // of a link
}

// longestTick is more than the two seconds of FAT's clock.
const longestTick = 3 * time.Second

func stampOf(path string) stamp { return stampBy(unix.Lstat, path) }

// stampOfTarget follows links.
func stampOfTarget(path string) stamp { return stampBy(unix.Stat, path) }

func stampBy(stat func(string, *unix.Stat_t) error, path string) stamp {
	var info unix.Stat_t
	var err error = unix.EINTR
	for errors.Is(err, unix.EINTR) {
		err = stat(path, &info)
	}
	if errno, failed := errors.AsType[unix.Errno](err); failed {
		return stamp{missing: errno}
	}
	s := stamp{
		mode: uint32(info.Mode), device: uint64(info.Dev), inode: info.Ino, //nolint:unconvert // they are narrower on macOS
		size: info.Size, modified: info.Mtim.Nano(), changed: info.Ctim.Nano(),
	}
	if s.is(unix.S_IFLNK) {
		s.target, _ = os.Readlink(path) // if the link has gone, the next stamp differs
	}
	return s
}

func (s stamp) is(fileType uint32) bool { return s.mode&unix.S_IFMT == fileType }

// isRecent reports whether a write might leave the stamp as it is.
func (s stamp) isRecent() bool { return time.Since(time.Unix(0, s.changed)) < longestTick }

// matches ignores a directory's size and times, which only say that some name in it changed.
func (s stamp) matches(later stamp) bool {
	if s.is(unix.S_IFDIR) {
		s.size, s.modified, s.changed = later.size, later.modified, later.changed
	}
	return s == later
}

const absent = "absent"

// status returns all that matters of a file that is not read. The time counts, since
// a tool such as make asks for it in order not to read the file.
func (s stamp) status() string {
	switch {
	case s.missing == unix.ENOENT:
		return absent
	case s.missing != 0:
		return s.missing.Error()
	case s.is(unix.S_IFLNK):
		return "link to " + s.target
	case s.is(unix.S_IFREG):
		return fmt.Sprintf("%o of %d bytes at %d", s.mode, s.size, s.modified)
	}
	return fmt.Sprintf("%o", s.mode)
}

// MayHaveChanged reports whether the file at path could have been written since the given time.
func MayHaveChanged(path string, since time.Time) bool {
	now := stampOfTarget(path)
	return now.missing != 0 || since.Sub(time.Unix(0, now.changed)) < longestTick
}
