package cmdline

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"

	"linemill/engine/input"
	"linemill/spill"
)

// SaveStream copies standard input or a pipe to a temporary file that has no name, and returns
// that file, at its start.
func SaveStream(path string, disk spill.Disk) (saved *os.File, size int64, err error) {
	stream := os.Stdin
	if path != input.Stdin {
		if stream, err = os.Open(path); err != nil {
			return nil, 0, err
		}
		defer stream.Close()
	}
	disk = cmp.Or[spill.Disk](disk, spill.Dir(""))
	created, err := spill.Dir(disk.String()).Create()
	if err != nil {
		return nil, 0, &spill.DiskError{Disk: disk, Err: err}
	}
	saved = created.(*os.File) // as all of a Dir are
	if size, err = io.Copy(saved, stream); err != nil {
		return nil, 0, errors.Join(fmt.Errorf("saving %s in %v: %w", input.File{Path: path}.Name(), disk, err), saved.Close())
	}
	_, err = saved.Seek(0, io.SeekStart)
	return saved, size, err
}
