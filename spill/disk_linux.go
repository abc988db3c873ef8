package spill

import (
	"os"

	"golang.org/x/sys/unix"
)

// createUnnamed makes a file that never has a name, so that no moment of a kill
// leaves one. NFS, for one, cannot.
func createUnnamed(dir string) (*os.File, error) {
	return os.OpenFile(dir, os.O_RDWR|os.O_EXCL|unix.O_TMPFILE, 0o600)
}

// punchHole gives back the disk space of a stretch of a file, if the file system can.
func punchHole(file File, offset, size int64) {
	if f, ok := file.(*os.File); ok {
		_ = unix.Fallocate(int(f.Fd()), unix.FALLOC_FL_PUNCH_HOLE|unix.FALLOC_FL_KEEP_SIZE, offset, size) // else closing the file does
	}
}

// Allocator returns a function to call before each large write to a file; or nil if that
// gains nothing. On ext4, allocating a stretch at once spares the write its bookkeeping for
// each block, which is a fifth of its time. tmpfs gets slower, and btrfs would not compress.
func Allocator(file *os.File) func(offset int64, size int) {
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() {
		return nil // before Fd, which would make a pipe's writes deaf to Close
	}
	var system unix.Statfs_t
	if unix.Fstatfs(int(file.Fd()), &system) != nil || system.Type != unix.EXT4_SUPER_MAGIC {
		return nil
	}
	return func(offset int64, size int) {
		_ = unix.Fallocate(int(file.Fd()), unix.FALLOC_FL_KEEP_SIZE, offset, int64(size)) // the write reports a full disk
	}
}
