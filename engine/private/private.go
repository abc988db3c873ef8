// Package private makes every temporary directory, so that no job leaves one behind for
// long, even if it is killed outright.
//
// Each directory holds a file that is locked for as long as its job lives. The
// kernel drops the lock however the process ends, and commands do not inherit it. So
// a directory whose file can be locked is stale, and the next job to come by removes
// it. NFS shares the lock of a regular file between hosts, but not that of a directory.
package private

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

const lockName = ".linemill-lock"

// flock is replaced by tests, to behave as other file systems do.
var flock = unix.Flock

// A Dir is a directory that only its user can enter.
type Dir struct {
	// Path may be changed by whoever renames the directory.
	Path string
	lock *os.File
}

// Make makes a directory in parent, whose name is prefix and a number. First it removes
// the stale directories that have that prefix.
func Make(parent, prefix string) (*Dir, error) {
	RemoveStale(parent, prefix)
	for {
		path, err := os.MkdirTemp(parent, prefix)
		if err != nil {
			return nil, err
		}
		// NFS locks only a file that is open for writing.
		lock, err := openLocked(filepath.Join(path, lockName), os.O_RDWR|os.O_CREATE, unix.LOCK_EX)
		if err == nil {
			return &Dir{path, lock}, nil
		}
		if !errors.Is(err, fs.ErrNotExist) { // else another job took it for stale, before it was locked
			return nil, errors.Join(err, os.RemoveAll(path))
		}
	}
}

// Unlock leaves the directory stale, as the end of the process would.
func (d *Dir) Unlock() error { return d.lock.Close() }

// Disown makes the directory an ordinary one, which no later job removes unless it is empty.
func (d *Dir) Disown() error {
	return errors.Join(os.Remove(filepath.Join(d.Path, lockName)), d.Unlock())
}

// Remove removes the directory and all that is in it. The lock file goes last, so
// that the next job can finish a removal that was cut short.
func (d *Dir) Remove() error {
	_ = os.Chmod(d.Path, 0o700) // a task may have made it read-only
	entries, err := os.ReadDir(d.Path)
	for _, entry := range entries {
		if entry.Name() != lockName {
			err = errors.Join(err, removeTree(filepath.Join(d.Path, entry.Name())))
		}
	}
	if err != nil {
		return errors.Join(err, d.Unlock())
	}
	// NFS keeps a removed file under a hidden name while it is open, so close the lock
	// file before removing the directory.
	return errors.Join(os.RemoveAll(filepath.Join(d.Path, lockName)), d.Unlock(), os.RemoveAll(d.Path))
}

// Matches reports whether [Make] could have made entry, given prefix.
func Matches(entry fs.DirEntry, prefix string) bool {
	number, ok := strings.CutPrefix(entry.Name(), prefix)
	return ok && entry.IsDir() && number != "" && strings.Trim(number, "0123456789") == ""
}

// RemoveStale removes what this user's killed jobs have left in parent. It is a
// courtesy, so its failure does not fail the job.
func RemoveStale(parent, prefix string) {
	entries, _ := os.ReadDir(parent)
	for _, entry := range entries {
		if !Matches(entry, prefix) {
			continue
		}
		if info, err := entry.Info(); err != nil || !IsOurs(info) {
			continue
		}
		path := filepath.Join(parent, entry.Name())
		lock, err := openLocked(filepath.Join(path, lockName), os.O_RDWR, unix.LOCK_EX|unix.LOCK_NB)
		if err == nil {
			_ = (&Dir{path, lock}).Remove()
		} else if errors.Is(err, fs.ErrNotExist) {
			_ = unix.Rmdir(path) // only if it is empty: its job died before it made the lock
		}
	}
}

// IsOurs reports whether a file that this process makes would have the same owner.
func IsOurs(info fs.FileInfo) bool { return int(info.Sys().(*syscall.Stat_t).Uid) == os.Geteuid() }

// Lock waits until no other process on this host has locked a directory. The lock
// is held until the file is closed.
func Lock(dir string) (*os.File, error) {
	return openLocked(dir, os.O_RDONLY|unix.O_DIRECTORY, unix.LOCK_EX)
}

// openLocked opens and locks a file, and fails if the file has gone meanwhile. On a file
// system without locks, a blocking call succeeds and a non-blocking one fails. So jobs
// still run there, and no directory is ever taken for stale.
func openLocked(path string, flags, how int) (*os.File, error) {
	file, err := os.OpenFile(path, flags|unix.O_NOFOLLOW, 0o600)
	if err != nil {
		return nil, err
	}
	for err = unix.EINTR; errors.Is(err, unix.EINTR); {
		err = flock(int(file.Fd()), how)
	}
	if err == nil || how&unix.LOCK_NB == 0 {
		_, err = os.Lstat(path)
	}
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

// removeTree is os.RemoveAll, also for directories that a task made read-only.
// It follows no link.
func removeTree(root string) error {
	if os.RemoveAll(root) == nil {
		return nil
	}
	_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700) // if it fails, so does the removal below
		}
		return nil
	})
	return os.RemoveAll(root)
}
