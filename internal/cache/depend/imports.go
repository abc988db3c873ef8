package depend

// Python lists its script's directory to find modules, and that is where results and
// notes pile up. If nothing else lists the directory, only the names that could be
// imported matter. But a glob makes the same calls as an import. Two facts tell them apart:
//
//   - Python lists a directory on its path once, and again only if its time has changed.
//   - It then goes on to look for the module, and opens nothing else until it has one.
//
// A listing is taken for an import's if it fits both, and its directory is known to be on
// Python's path. Had a glob made it, the import would have made a second listing. After
// any other listing, the task depends on every name in the directory.

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"linemill/internal/cache/watch"
)

// A thread is the recorder's state for one watched thread. Most of it tells imports from other listings.
type thread struct {
	// The absolute path that the thread's latest calls all asked about, and the number of those calls.
	lookedAt string
	looks    int

	listed   map[string]stamp // each directory as it was just before the thread last listed it
	searched []*sighting      // the directories listed by the import that may be under way
	relisted string           // the last of searched, if this is a repeated listing and no call has followed

	isEnv bool // its last program is env or printenv, which then print the environment
}

// noteStep advances the thread's state by one access, which has resolved to path.
func (r *Recorder) noteStep(t *thread, a watch.Access, path string, seen *sighting) {
	looks := 0
	if t.lookedAt == a.Path {
		looks = t.looks
	}
	t.lookedAt, t.looks = "", 0
	isDir := seen != nil && seen.stamp.is(unix.S_IFDIR)
	switch {
	case a.Op == watch.List:
	case a.Op == watch.Look:
		t.lookedAt, t.looks = a.Path, looks+1
		if t.relisted != "" && !continuesSearch(t.relisted, path, isDir) {
			t.searched = nil
		}
		t.relisted = ""
	case a.Op == watch.Run:
		*t = thread{}
	case isDir:
		t.noteOpening(a, path, seen, looks)
	default:
		if ext := filepath.Ext(a.Path); a.Op == watch.Read && t.relisted == "" && (ext == ".pyc" || ext == ".so") {
			r.noteImport(t, path)
		}
		t.searched, t.relisted = nil, ""
	}
}

// noteOpening notes a directory that is opened as an import would. The first import asks
// about it three times: is it a zip file, is it a directory, and when did it change?
// A later one asks only the last.
func (t *thread) noteOpening(a watch.Access, dir string, seen *sighting, looks int) {
	seen.openings++
	before, isAgain := t.listed[dir]
	if !filepath.IsAbs(a.Path) || looks < 1 || !isAgain && looks < 3 {
		return
	}
	isFirstOnPath := !isPythonLibrary(dir) && dir == firstOnPath(a.Thread)
	if isAgain && (!isFirstOnPath || stampOf(dir) == before) { // an import need not reach a later directory
		return
	}
	if t.listed == nil {
		t.listed = map[string]stamp{}
	}
	t.listed[dir], t.searched = seen.latest, append(t.searched, seen)
	seen.isOnPath = seen.isOnPath || isFirstOnPath
	if isAgain {
		t.relisted = dir
	}
}

// continuesSearch reports whether an import that has just listed dir would ask about path:
// a file in dir or in a package there, or else Python's own library. An import that
// starts after a glob asks about dir itself, or about a package's directory.
func continuesSearch(dir, path string, isDir bool) bool {
	if isDir {
		return isPythonLibrary(path) && strings.HasPrefix(filepath.Base(path), "python3")
	}
	return isWithin(path, dir) && (filepath.Ext(path) == ".py" || filepath.Ext(path) == ".so")
}

// noteImport notes that the thread has opened a module, so the listings before that were an import's.
func (r *Recorder) noteImport(t *thread, module string) {
	dir := strings.TrimSuffix(filepath.Dir(module), "/"+bytecodeDir)
	for _, seen := range t.searched {
		seen.imports++
	}
	if _, isListed := t.listed[dir]; isListed {
		r.seen[dir].isOnPath = true
	}
}

// firstOnPath returns the directory that a Python process has put first on its path,
// or "" if its command line does not tell.
func firstOnPath(pid int) string {
	process := "/proc/" + strconv.Itoa(pid)
	line, _ := os.ReadFile(process + "/cmdline")
	environment, _ := os.ReadFile(process + "/environ")
	if strings.Contains(string(environment), "PYTHONSAFEPATH=") {
		return ""
	}
	for _, argument := range strings.Split(string(line), "\x00")[1:] {
		flags, isFlag := strings.CutPrefix(argument, "-")
		switch flags = strings.TrimLeft(flags, "bBEOqsSu"); { // these leave the path's start as it is
		case !isFlag:
			if !filepath.IsAbs(argument) {
				argument = process + "/cwd/" + argument
			}
			if script, err := filepath.EvalSymlinks(argument); err == nil && stampOf(script).is(unix.S_IFREG) {
				return filepath.Dir(script)
			}
			return ""
		case flags == "c", flags == "m":
			dir, _ := os.Readlink(process + "/cwd")
			return dir
		case flags != "":
			return ""
		}
	}
	return ""
}

// isPythonLibrary reports whether a path is of Python's own library, or of an installed package.
func isPythonLibrary(path string) bool {
	return strings.Contains(path, "/lib/python3") || strings.Contains(path, "/lib64/python3")
}

// modulesState returns the names in dir that an import could find, with slashes between.
func modulesState(dir string) string {
	entries, err := readListing(dir)
	if err != nil {
		return unlistedState()
	}
	var names []string
	for _, e := range entries {
		isModule := slices.Contains([]string{".py", ".pyc", ".so", ".pth"}, filepath.Ext(e.Name()))
		mayBePackage := !e.Type().IsRegular() && !strings.Contains(e.Name(), ".")
		if isModule || mayBePackage && !isJobOutput(filepath.Join(dir, e.Name())) {
			names = append(names, e.Name())
		}
	}
	return strings.Join(names, "/")
}

func isJobOutput(dir string) bool {
	return stampOf(dir+"/_SUCCESS").missing == 0 && stampOf(dir+"/__init__.py").missing != 0
}
