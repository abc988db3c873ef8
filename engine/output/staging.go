package output

import (
	"errors"
	"io/fs"
	"sync"

	"linemill/engine/private"
)

const stagingPrefix = ".linemill-staging-"

// IsStaging reports whether an entry is a directory in which a job stages its output.
func IsStaging(entry fs.DirEntry) bool { return private.Matches(entry, stagingPrefix) }

// A staging directory holds output until it is published. A signal may have it
// removed at any time, but not in the middle of publishing.
type staging struct {
	mu  sync.Mutex
	dir *private.Dir // nil once it is removed
}

var errDiscarded = errors.New("the job was stopped")

// create makes the directory in parent, and clears stale ones from there.
func (s *staging) create(parent string) (err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.dir, err = private.Make(parent, stagingPrefix)
	return err
}

// within calls do with the directory's path, unless it has been removed.
func (s *staging) within(do func(path string) error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.dir == nil {
		return errDiscarded
	}
	return do(s.dir.Path)
}

func (s *staging) remove() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.dir != nil {
		_ = s.dir.Remove() // what stays is stale, and the next job tries again
		s.dir = nil
	}
}
