package depend

// This file follows a path as the kernel will. Each link on the way is a dependency:
// after `cd current`, the same names may mean another release's files.

import (
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"linemill/internal/cache/watch"
)

// maxLinks is how many links Linux follows in one path.
const maxLinks = 40

// resolve notes each component of a path. It returns the file at which the path ends, or the
// first component that is no directory. The sighting is nil if that file is no dependency.
func (r *Recorder) resolve(a watch.Access) (path string, seen *sighting) {
	rest := a.Path
	if !filepath.IsAbs(rest) {
		rest = a.Dir + "/" + rest
	}
	path = "/"
	for links := 0; rest != "" && links <= maxLinks; {
		var name string
		name, rest, _ = strings.Cut(rest, "/")
		rest = strings.TrimLeft(rest, "/")
		if name == "" || name == "." {
			continue
		}
		if path == "/proc" && (name == "self" || name == "thread-self") {
			name = strconv.Itoa(a.Thread)
		}
		parent := path
		path = strings.TrimSuffix(parent, "/") + "/" + name
		if name == ".." {
			path = filepath.Dir(parent)
		}
		if name == bytecodeDir && r.isTracked(path) && r.noteBytecode(a, path, rest) {
			return filepath.Join(path, rest), nil
		}

		var found stamp
		if r.isTracked(path) {
			found = r.sight(path, rest == "").stamp
		} else {
			found = stampOf(path)
			if isWithin(parent, "/proc") && filepath.Base(parent) == "fd" && watch.IsInherited(path) {
				r.refuse("a task used descriptor %s, which linemill was started with", name)
			}
		}
		if found.is(unix.S_IFLNK) && (rest != "" || a.Op != watch.Relink) {
			path, rest, links = parent, found.target+"/"+rest, links+1
			if filepath.IsAbs(found.target) {
				path = "/"
			}
		} else if !found.is(unix.S_IFDIR) {
			break
		}
	}
	if !r.isTracked(path) {
		r.noteUntrackedFile(a, path)
		return path, nil
	}
	return path, r.sight(path, false)
}

// isTracked reports whether a path is neither the kernel's nor the task's own.
func (r *Recorder) isTracked(path string) bool {
	for above := path; r.files.isTemporary(above); above = above[:strings.LastIndexByte(above, '/')] {
		// Every JVM lists the file of each other in hsperfdata_USER, to remove those of dead ones.
		if seen := r.seen[above]; seen != nil && seen.isScratch || strings.HasPrefix(filepath.Base(above), "hsperfdata_") {
			return false
		}
	}
	return isWithin(path, "/dev/shm") || !isWithin(path, "/proc") && !isWithin(path, "/sys") && !isWithin(path, "/dev")
}

// isTemporary reports whether a path is below a temporary directory. If the job's working
// directory lies there too, the files in it do not count as temporary.
func (f *Files) isTemporary(path string) bool {
	return slices.ContainsFunc(f.TempDirs, func(dir string) bool {
		return path != dir && isWithin(path, dir) && (!isWithin(path, f.Dir) || isWithin(dir, f.Dir))
	})
}

func isWithin(path, dir string) bool {
	below, ok := strings.CutPrefix(path, dir)
	return ok && (below == "" || below[0] == '/')
}

// noteUntrackedFile handles the few uses of the kernel's files and the task's own that matter.
func (r *Recorder) noteUntrackedFile(a watch.Access, path string) {
	switch {
	case a.Op == watch.Look:
	case a.Op == watch.Run:
		r.noteInterpreter(a, path, &sighting{stamp: stampOf(path)})
	case isWithin(path, "/proc") && filepath.Base(path) == "environ":
		r.addVariables(volatile)
	case isWithin(path, "/dev") && !isWithin(path, "/dev/shm"):
		if s := stampOf(path); s.is(unix.S_IFBLK) || s.is(unix.S_IFSOCK) {
			r.refuse("a task used %s", path)
		}
	}
}
