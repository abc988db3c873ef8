package spill

import (
	"slices"
	"sync"
	"sync/atomic"

	"linemill/codec"
	"linemill/sortx"
	"linemill/sortx/offheap"
)

// Config is what a Store needs to know.
type Config struct {
	Order *sortx.Order
	Disk  Disk
	Codec codec.Codec // for runs on disk

	// Memory is the whole job's budget, which sets the sizes of blocks and indexes.
	Memory int
	// Keep is how many bytes of runs may stay in memory.
	Keep int
	// Workers is how many will merge at once, each with a block of every run; 0 means 1.
	Workers int
}

// IndexShare is the part of Config.Memory that a store's indexes may take.
const IndexShare = 16

// A Store holds runs until it is closed. It is safe for concurrent use.
type Store struct {
	Config
	blockSize int
	stride    atomic.Int64 // the least weight between two marks of an index
	sorted    atomic.Int64 // bytes of all batches so far

	mu         sync.Mutex
	runs       map[*Run]struct{}
	kept       int // bytes of runs in memory
	indexBytes int
	idle       []*runWriter
	regions    []offheap.Region
	files      []*runFile
}

const (
	// regionSize is the address space that a runWriter reserves at a time.
	regionSize = 256 << 20

	// cachedBatch is the size of the first batches. After so many of them, each
	// next one is that fraction of all before it.
	cachedBatch     = 4 << 20
	mostRunsPerStep = 384
	memoryPerRun    = 1 << 20
)

// NewStore returns an empty store.
func NewStore(cfg Config) *Store {
	s := &Store{Config: cfg, runs: map[*Run]struct{}{}}
	// Large blocks make fewer system calls. But the workers' blocks should fit in
	// half the memory, even after the batches have grown for several steps.
	const steps = 4
	affordable := cfg.Memory / 2 / (rangeCost * max(cfg.Workers, 1) * steps * s.runsPerStep())
	s.blockSize = min(max(min(affordable, cfg.Memory/8192), 4<<10), 32<<10, max(cfg.Memory/32, 1))
	s.stride.Store(int64(min(s.blockSize, 4<<10)))
	return s
}

// Close frees the store's memory and files. Its runs must not be used again.
func (s *Store) Close() {
	var freeing sync.WaitGroup // the system takes a while for each gigabyte
	for _, f := range s.files {
		freeing.Go(func() { _ = f.Close() }) // nothing in it is wanted any more
	}
	for i := range s.regions {
		s.regions[i].Free()
	}
	freeing.Wait()
	s.regions, s.files, s.idle, s.runs = nil, nil, nil, nil
}

func (s *Store) isClosed() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.runs == nil
}

// Kept returns the bytes of runs that are in memory.
func (s *Store) Kept() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.kept
}

// batchSize returns how large the next batch should grow. One that fits the
// processor's cache sorts in half the time; but each run costs the merge a buffer
// and a seek. So batches start small and grow with the input, and the number of
// runs grows only with its logarithm.
func (s *Store) batchSize() int {
	return max(cachedBatch, int(s.sorted.Load())/s.runsPerStep())
}

func (s *Store) runsPerStep() int { return min(max(s.Memory/memoryPerRun, 1), mostRunsPerStep) }

// write makes a run of items, whose encoding takes at most size bytes.
func (s *Store) write(items sortx.Items, size int) (*Run, error) {
	return s.newRun(size, func(w *runWriter, run *Run, inMemory bool) error {
		if inMemory {
			return s.writeToMemory(w, run, items, size)
		}
		return s.writeToDisk(w, func(disk *diskWriter) error { return disk.writeRun(w.file, run, items) })
	})
}

// newRun finds a writer and a place for a run of at most size bytes, and has fill write it.
func (s *Store) newRun(size int, fill func(w *runWriter, run *Run, inMemory bool) error) (*Run, error) {
	s.sorted.Add(int64(min(size, sortx.MaxBatchSize)))
	s.mu.Lock()
	w := &runWriter{}
	if last := len(s.idle) - 1; last >= 0 {
		w, s.idle = s.idle[last], s.idle[:last]
	}
	fits := size <= s.Keep-s.kept
	if fits {
		s.kept += size
	}
	s.mu.Unlock()

	run, marks := &Run{}, &index{stride: s.stride.Load()}
	run.index.Store(marks)
	err := fill(w, run, fits)

	s.mu.Lock()
	defer s.mu.Unlock()
	s.idle = append(s.idle, w)
	if fits {
		s.kept -= size - len(run.memory)
	}
	if err != nil {
		return nil, err
	}
	if run.file != nil {
		run.file.runs++
	}
	s.runs[run] = struct{}{}
	s.indexBytes += marks.size()
	s.thinIndexes()
	return run, nil
}

// writeMerged is write for items that may end early with an error.
func (s *Store) writeMerged(items *sortx.Merger, size int) (*Run, error) {
	run, err := s.write(items, size)
	if err == nil && items.Err() != nil {
		s.Drop([]*Run{run})
		return nil, items.Err()
	}
	return run, err
}

// thinIndexes keeps the indexes within their share, however large the input.
// A thinner index only makes the ranges of a parallel merge longer.
func (s *Store) thinIndexes() {
	for s.indexBytes > s.Memory/IndexShare {
		stride := 2 * s.stride.Load()
		s.stride.Store(stride)
		s.indexBytes = 0
		for run := range s.runs {
			thinner := run.index.Load().thin(stride)
			run.index.Store(thinner)
			s.indexBytes += thinner.size()
		}
	}
}

// Drop frees the memory and the disk space of runs, which must not be used again.
// After Close it does nothing.
func (s *Store) Drop(runs []*Run) {
	if s.isClosed() {
		return
	}
	for _, run := range runs {
		freed := offheap.Release(run.memory) // a page that it shares with a neighbour still counts as kept
		if run.OnDisk() {
			punchHole(run.file.File, run.start, run.Bytes)
		}
		s.mu.Lock()
		delete(s.runs, run)
		s.kept -= freed
		s.indexBytes -= run.index.Load().size()
		s.release(run.file)
		s.mu.Unlock()
	}
}

// startNewFiles lets the present files be closed once their runs are dropped.
func (s *Store) startNewFiles() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, w := range s.idle {
		s.release(w.file)
		w.file = nil
	}
}

func (s *Store) release(f *runFile) {
	if f == nil {
		return
	}
	f.runs--
	if f.runs == 0 {
		_ = f.Close() // nothing in it is wanted any more
		s.files = slices.DeleteFunc(s.files, func(open *runFile) bool { return open == f })
	}
}

// pagesFor picks huge pages for memory so large that their rounding is slight.
func pagesFor(size int) offheap.Pages { return size >= 4*offheap.HugePageSize }
