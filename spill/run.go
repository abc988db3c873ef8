package spill

import (
	"math"
	"os"
	"sync/atomic"

	"linemill/codec"
	"linemill/sortx"
	"linemill/sortx/offheap"
)

// A Run is sorted items, in memory or in a file. Its items never change, and
// any number of merges may read them.
type Run struct {
	sortx.Totals
	Bytes int64 // as stored

	memory       []byte
	file         *runFile
	start        int64 // in the file
	largestBlock int   // of those in the file, decompressed
	itemBytes    int64 // before compression, without the blocks' headers

	// The store may swap the index for a thinner one at any time.
	index atomic.Pointer[index]
}

// OnDisk reports whether the run was spilled.
func (r *Run) OnDisk() bool { return r.file != nil }

// A runWriter stores runs one after another, for one goroutine at a time. Many runs
// share a file, since descriptors are scarce; but writers do not, since they
// would queue for the file's lock.
type runWriter struct {
	free []byte // the rest of a region
	file *runFile
	disk *diskWriter
}

type runFile struct {
	File
	allocate func(offset int64, size int) // or nil
	size     int64
	runs     int // that are not dropped, and one for the writer that may add more
}

func (s *Store) writeToMemory(w *runWriter, run *Run, items sortx.Items, size int) error {
	if need := size + sortx.Padding; len(w.free) < need {
		region, err := offheap.Reserve(max(need, min(regionSize, s.Keep/max(s.Workers, 1))), pagesFor(s.Keep))
		if err != nil {
			return err
		}
		s.mu.Lock()
		s.regions = append(s.regions, region)
		s.mu.Unlock()
		w.free = region.Bytes
	}
	data, marks := w.free[:0], run.index.Load()
	e := sortx.NewEncoder(items)
	for e.Next != nil {
		marks.mark(s.Order, e.Next, int64(len(data)), e.Weight)
		data = e.Append(data, math.MaxInt, e.Weight+marks.stride, math.MaxInt)
	}
	run.Totals, run.itemBytes = e.Totals, int64(len(data))
	run.memory, run.Bytes, w.free = data, int64(len(data)), w.free[len(data):]
	return nil
}

func (s *Store) writeToDisk(w *runWriter, write func(*diskWriter) error) error {
	if w.file == nil {
		f, err := s.Disk.Create()
		if err != nil {
			return &DiskError{s.Disk, err}
		}
		w.file = &runFile{File: f, runs: 1}
		if f, ok := f.(*os.File); ok {
			w.file.allocate = Allocator(f)
		}
		s.mu.Lock()
		s.files = append(s.files, w.file)
		s.mu.Unlock()
	}
	if w.disk == nil {
		w.disk = &diskWriter{order: s.Order, blockSize: s.blockSize, compressor: codec.Compressor{Codec: s.Codec}}
	}
	if err := write(w.disk); err != nil {
		return &DiskError{s.Disk, err}
	}
	return nil
}
