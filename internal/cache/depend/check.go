package depend

import (
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
)

// Check returns the first difference between a set and the present, such as
// "helper.py changed"; or "" if all of the set still holds.
func (f *Files) Check(set Set) (change string) {
	// The user's own files come first: they are the likeliest to differ, and the best reason.
	for _, isOwn := range []bool{true, false} {
		for _, d := range set {
			if isWithin(d.Path, f.Dir) != isOwn {
				continue
			}
			if now := f.current(d); now != d.State {
				return f.describe(d, now)
			}
		}
	}
	return ""
}

// current returns the state that a dependency has now.
func (f *Files) current(d Dependency) string {
	switch d.Kind {
	case File:
		s := stampOf(d.Path)
		state, err := f.state(d.Path, s)
		if errors.Is(err, fs.ErrPermission) {
			return s.status()
		}
		return state
	case Status:
		return stampOf(d.Path).status()
	case Listing:
		return f.listingState(d.Path)
	case Modules:
		return modulesState(d.Path)
	case Bytecode:
		return f.bytecodeState(d.Path)
	}
	return ""
}

func (f *Files) describe(d Dependency, now string) string {
	switch path := f.show(d.Path); {
	case d.Kind == Modules && !strings.HasPrefix(now, unlisted):
		return f.describeModules(d.Path, d.State, now)
	case d.Kind == Listing, d.Kind == Modules:
		return "the names in " + path + " changed"
	case d.State == absent:
		return path + " is new"
	case now == absent:
		return path + " is gone"
	default:
		return path + " changed"
	}
}

// describeModules names a module that only one of two states has.
func (f *Files) describeModules(dir, before, now string) string {
	old, present := strings.Split(before, "/"), strings.Split(now, "/")
	for _, name := range present {
		if name != "" && !slices.Contains(old, name) {
			return f.show(filepath.Join(dir, name)) + " is new"
		}
	}
	gone := slices.IndexFunc(old, func(name string) bool { return !slices.Contains(present, name) })
	return f.show(filepath.Join(dir, old[max(gone, 0)])) + " is gone"
}
