package private

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"golang.org/x/sys/unix"
)

func makeFilled(t *testing.T, parent string) *Dir {
	dir, err := Make(parent, "job-")
	if err == nil {
		err = os.MkdirAll(filepath.Join(dir.Path, "a", "b"), 0o700)
	}
	if err != nil {
		t.Fatal(err)
	}
	return dir
}

func useFlock(t *testing.T, other func(fd, how int) error) {
	flock = other
	t.Cleanup(func() { flock = unix.Flock })
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// flockFromAnotherHost is flock over NFS, where a directory always seems free.
func flockFromAnotherHost(fd, how int) error {
	var stat unix.Stat_t
	if err := unix.Fstat(fd, &stat); err != nil || stat.Mode&unix.S_IFMT == unix.S_IFDIR {
		return err
	}
	if flags, _ := unix.FcntlInt(uintptr(fd), unix.F_GETFL, 0); flags&unix.O_ACCMODE == unix.O_RDONLY {
		return unix.EBADF
	}
	return unix.Flock(fd, how)
}

func TestAnotherHostRemovesOnlyWhatIsStale(t *testing.T) {
	useFlock(t, flockFromAnotherHost)
	parent := t.TempDir()
	live, killed := makeFilled(t, parent), makeFilled(t, parent)
	if err := killed.Unlock(); err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"job-1", "job-2/unlocked", "job-mine"} {
		if err := os.MkdirAll(filepath.Join(parent, name), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	RemoveStale(parent, "job-")
	for path, want := range map[string]bool{
		live.Path + "/a/b": true, killed.Path: false, parent + "/job-1": false, parent + "/job-2": true, parent + "/job-mine": true,
	} {
		if exists(path) != want {
			t.Errorf("%s: want exists = %v", path, want)
		}
	}
	if err := live.Remove(); err != nil || exists(live.Path) {
		t.Errorf("Remove left the directory: %v", err)
	}
}

func TestMakeClearsTheStaleButNotTheDisowned(t *testing.T) {
	parent := t.TempDir()
	killed, disowned := makeFilled(t, parent), makeFilled(t, parent)
	if err := errors.Join(killed.Unlock(), disowned.Disown()); err != nil {
		t.Fatal(err)
	}
	makeFilled(t, parent)
	if exists(killed.Path) || !exists(disowned.Path) {
		t.Errorf("the stale one exists: %v; the disowned one: %v", exists(killed.Path), exists(disowned.Path))
	}
}

func TestWithoutLocksNothingIsStale(t *testing.T) {
	useFlock(t, func(int, int) error { return unix.ENOLCK })
	parent := t.TempDir()
	live := makeFilled(t, parent)
	RemoveStale(parent, "job-")
	if !exists(live.Path) {
		t.Error("a live directory was removed")
	}
}
