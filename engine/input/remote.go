package input

import (
	"os"
	"syscall"
)

// A Remote lets a source read files of another machine, through local copies. The zero
// value reads local files.
type Remote struct {
	// Copy returns the path of a file's copy. It is called each time that the file is opened.
	Copy func(File) (string, error)
	// From is where the first split starts, in a copy that is not decoded. What stands
	// before only shows the file's syntax.
	From int64
}

// RemoteFile returns a regular file that is known only from a listing.
func RemoteFile(path string, size int64) File { return File{path, Info{size: size}} }

// open opens the file or its copy, and makes f describe what it opened.
func (r *Remote) open(f *File) (*os.File, error) {
	if r.Copy == nil {
		return openLocal(*f)
	}
	path, err := r.Copy(*f)
	if err != nil {
		return nil, err
	}
	copied, err := Stat(path)
	if err != nil {
		return nil, err
	}
	f.Info = copied.Info
	return os.Open(path)
}

// openLocal is os.Open, without the four system calls by which that tries to poll a
// regular file. A job may open many thousands.
func openLocal(f File) (*os.File, error) {
	if f.Info.Mode().IsRegular() {
		if fd, err := syscall.Open(f.Path, syscall.O_RDONLY|syscall.O_CLOEXEC, 0); err == nil {
			return os.NewFile(uintptr(fd), f.Path), nil
		}
	}
	return os.Open(f.Path)
}
