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
