package output

import (
	"io"
	"os"

	"linemill/spill"
)

// largeWrite is the least for which an allocation of its own pays.
const largeWrite = 128 << 10

// An allocatingWriter allocates the disk space of each large write in one piece.
type allocatingWriter struct {
	file     *os.File
	allocate func(offset int64, size int)
}

// allocating returns a writer that is quicker than w, if w is a file that gains by it; or else w.
func allocating(w io.Writer) io.Writer {
	if file, ok := w.(*os.File); ok {
		if allocate := spill.Allocator(file); allocate != nil {
			return allocatingWriter{file, allocate}
		}
	}
	return w
}

func (w allocatingWriter) Write(p []byte) (int, error) {
	if len(p) >= largeWrite {
		if offset, err := w.file.Seek(0, io.SeekCurrent); err == nil {
			w.allocate(offset, len(p))
		}
	}
	return w.file.Write(p)
}
