package store

// This file keeps a store within its limit.

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"linemill/engine/private"
)

// ErrFull says that a job's own entries fill the store. The job evicts none of them: if later
// entries pushed out earlier ones, a rerun would lose each entry just before it needs it.
var ErrFull = errors.New("the job's results do not all fit in the cache")

// errLowDisk says that half of the room that the job found on the store's disk is gone.
// The job may need the rest, for its spills and its output.
var errLowDisk = errors.New("the cache's disk is nearly full")

func (s *Store) freeOnDisk() int64 {
	var disk unix.Statfs_t
	_ = unix.Statfs(s.dir, &disk)                 // a disk that does not tell has none to lose
	return int64(disk.Bavail) * int64(disk.Bsize) //nolint:unconvert // Bsize is narrower on macOS
}

type entryInfo struct {
	name string
	size int64
	used time.Time
}

// onDisk rounds a file's size up to the usual block.
func onDisk(size int64) int64 { return (size + 4095) &^ 4095 }

// list returns the entries in dir, the least recently used first.
func list(dir string) (entries []entryInfo, err error) {
	files, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, file := range files {
		isKey := len(file.Name()) == 2*len(Key{}) && strings.Trim(file.Name(), "0123456789abcdef") == ""
		if info, err := file.Info(); isKey && err == nil {
			entries = append(entries, entryInfo{file.Name(), onDisk(info.Size()), info.ModTime()})
		}
	}
	slices.SortFunc(entries, func(a, b entryInfo) int { return a.used.Compare(b.used) })
	return entries, err
}

func totalSize(entries []entryInfo) (size int64) {
	for _, e := range entries {
		size += e.size
	}
	return size
}

// create returns a new file in the job's staging directory. The first call measures
// the store, so a job that writes nothing never has to.
func (s *Store) create() (_ *os.File, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.staging == nil {
		if s.older, err = list(s.dir); err != nil {
			return nil, err
		}
		s.size = totalSize(s.older)
		if s.staging, err = private.Make(s.dir, stagingPrefix); err != nil {
			return nil, err
		}
	}
	return os.CreateTemp(s.staging.Path, "")
}

// reserve makes room, by dropping entries that have not been used since the job began.
func (s *Store) reserve(size int64) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.freeOnDisk() < s.freeAtFirst/2 {
		return errLowDisk
	}
	for s.size+size > s.limit {
		if len(s.older) == 0 {
			return ErrFull
		}
		oldest := s.older[0]
		s.older = s.older[1:]
		path := filepath.Join(s.dir, oldest.name)
		if info, err := os.Lstat(path); err != nil || info.ModTime().Before(s.opened) && os.Remove(path) == nil {
			s.size -= oldest.size
		}
	}
	s.size += size
	return nil
}

func (s *Store) release(size int64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.size -= size
}

// Trim drops the least recently used entries until the rest are within the limit.
func (s *Store) Trim() {
	entries, _ := list(s.dir) // what cannot be listed cannot be dropped
	for size := totalSize(entries); size > s.limit; entries = entries[1:] {
		_ = os.Remove(filepath.Join(s.dir, entries[0].name)) // another job may have been first
		size -= entries[0].size
	}
}

// Usage is what a store holds.
type Usage struct {
	Entries  int
	Bytes    int64
	LastUsed time.Time
}

// Measure returns the usage of the store in dir, which need not exist.
func Measure(dir string) (Usage, error) {
	entries, err := list(filepath.Join(dir, entriesName))
	if len(entries) == 0 {
		return Usage{}, err
	}
	return Usage{len(entries), totalSize(entries), entries[len(entries)-1].used}, err
}
