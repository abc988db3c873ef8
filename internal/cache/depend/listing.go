package depend

import (
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"linemill/engine/output"
)

// A listing is what a task learned of the names in a directory.
type listing struct {
	isListed       bool
	names, modules string // the states of a [Listing] and of [Modules]
	// How often the directory was opened, and how many of those times were to import.
	openings, imports int
	isOnPath          bool // Python is known to look for modules there
}

// readListing returns a directory's entries in order, less those that Python and
// linemill make while a job runs.
func readListing(dir string) ([]fs.DirEntry, error) {
	entries, err := os.ReadDir(dir)
	return slices.DeleteFunc(entries, func(e fs.DirEntry) bool { return e.Name() == bytecodeDir || output.IsStaging(e) }), err
}

// unlistedState is the state of a directory that could not be read. It equals no other state.
func unlistedState() string { return unlisted + rand.Text() }

const unlisted = "/unlisted "

func (f *Files) listingState(dir string) string {
	s := stampOf(dir)
	return f.listings.get(s, s.isRecent(), func() string {
		entries, err := readListing(dir)
		if err != nil {
			return unlistedState()
		}
		sum := sha256.New()
		for _, e := range entries {
			fmt.Fprintf(sum, "%s/%d/", e.Name(), e.Type())
		}
		return fmt.Sprintf("%x", sum.Sum(nil))
	})
}

func (r *Recorder) noteListing(dir string, seen *sighting, t *thread) {
	if seen.isListed {
		return
	}
	seen.isListed, seen.names = true, r.files.listingState(dir)
	if len(t.searched) > 0 && !isPythonLibrary(dir) {
		seen.modules = modulesState(dir)
	}
}

// finishListings returns a dependency for each directory that the task listed.
func (r *Recorder) finishListings() (set Set) {
	for dir, seen := range r.seen {
		if !seen.isListed || r.unfit != nil {
			continue
		}
		d := Dependency{Listing, dir, seen.names}
		if seen.isOnPath && seen.imports == seen.openings && !isPythonLibrary(dir) {
			d = Dependency{Modules, dir, seen.modules}
		}
		if r.files.current(d) != d.State {
			r.refuse("the names in %s changed while a task ran", r.files.show(dir))
		}
		set = append(set, d)
	}
	return set
}
