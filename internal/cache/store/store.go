// Package store keeps the cache's entries: files of bytes, each under a key.
//
// An entry is written under a temporary name and renamed, so any number of jobs may
// share a store with no lock. It is never synced: after a crash, a damaged entry fails
// its checksum and is a miss. Its modification time says when it was last used.
package store

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"time"

	"linemill/engine/private"
	"linemill/internal/userdir"
)

// A Key names an entry.
type Key [sha256.Size]byte

func (k Key) String() string { return hex.EncodeToString(k[:]) }

// A Store is one job's use of a cache directory. It is safe for concurrent use.
type Store struct {
	dir         string // of the entries
	limit       int64
	opened      time.Time
	freeAtFirst int64 // on its disk

	mu      sync.Mutex
	staging *private.Dir // nil until something is written
	size    int64        // as last counted, plus what this job has written since
	older   []entryInfo  // candidates for eviction, the least recently used first
}

// The entries have a directory of their own, since the user's may hold other things.
// Its underscore keeps it out of a job's input.
const entriesName = "_linemill"

const stagingPrefix = "new-"

// Locate returns the directory that the user has named, or for "" the usual one.
func Locate(named string) (string, error) {
	if named != "" {
		return named, nil
	}
	dir, err := userdir.Cache()
	if err != nil {
		return "", fmt.Errorf("the cache has no place, since %w", err)
	}
	return dir, nil
}

// Open opens the store in dir, making it if need be, to hold at most limit bytes.
func Open(dir string, limit int64) (*Store, error) {
	s := &Store{dir: filepath.Join(dir, entriesName), limit: limit, opened: time.Now()}
	if err := os.MkdirAll(s.dir, 0o700); err != nil {
		return nil, err
	}
	info, err := os.Lstat(s.dir)
	switch {
	case err != nil:
		return nil, err
	case !info.IsDir() || !private.IsOurs(info): // whoever can write an entry decides a job's output
		return nil, fmt.Errorf("%s is not a directory of your own", s.dir)
	case info.Mode().Perm()&0o077 != 0:
		if err := os.Chmod(s.dir, 0o700); err != nil {
			return nil, err
		}
	}
	s.freeAtFirst = s.freeOnDisk()
	return s, nil
}

// Dir returns the directory that holds the entries.
func (s *Store) Dir() string { return s.dir }

func (s *Store) path(key Key) string { return filepath.Join(s.dir, key.String()) }

// Close removes the entries that were not finished. If any were written, it brings
// the store within its limit, which jobs that run together can pass.
func (s *Store) Close() {
	s.mu.Lock()
	staging := s.staging
	s.mu.Unlock()
	if staging != nil {
		_ = staging.Remove() // else the next job does
		s.Trim()
	}
}

// Clear removes all entries of the store in dir, and nothing else.
func Clear(dir string) error {
	dir = filepath.Join(dir, entriesName)
	private.RemoveStale(dir, stagingPrefix)
	entries, err := list(dir)
	for _, e := range entries {
		if err := os.Remove(filepath.Join(dir, e.name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return err
}
