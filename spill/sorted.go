package spill

// A sorted file is a run that someone else wrote. A goroutine for each file makes
// items of its records, and the caller's goroutine merges them as they come.

import (
	"context"
	"io"
	"math"
	"sync"
	"sync/atomic"

	"linemill/sortx"
)

// A SortedFile is a file whose records are in order.
type SortedFile struct {
	// Scan pushes the records, in blocks that are valid only during put. It must call
	// giants.Await before it holds a record of more than giants.Size bytes, and must return
	// soon after either of the two fails or ctx ends.
	Scan func(ctx context.Context, giants Giants, put func(*sortx.Block) error) error
	// Memory is what Scan holds besides a giant record, such as buffers and a decoder.
	Memory int
}

// Giants says which records a [SortedFile] may read only after Await has returned.
type Giants struct {
	Size  int
	Await func() error
}

// MergeSorted merges files that are each in order, and writes what one call of
// fold makes of their records. It reads each file once, and at most maxOpen at a
// time, or as many as fit in memory; if there are more, they go through temporary files.
//
// Ties go to the earlier file. [sortx.Presorted] says what the order must be like,
// and where a record goes that is out of order. Whenever the merge must wait for a
// file, it first writes out all that the fold has appended so far.
func MergeSorted(ctx context.Context, cfg Config, files []SortedFile, maxOpen int, fold Fold, w io.Writer) (Counts, error) {
	cfg.Keep = 0
	store := NewStore(cfg)
	defer store.Close()
	store.stride.Store(noMarks) // one range needs none, and each would copy a key
	if fitting(files, maxOpen, cfg.Memory) == len(files) {
		out := newOutput(ctx, w, chunkSize(cfg.Memory), new(atomic.Int64))
		err := store.withFiles(ctx, files, out.flushPending, func(items *sortx.Merger) error { return out.fold(fold, items) })
		return out.counts, err
	}

	var runs []*Run
	for len(files) > 0 {
		n := fitting(files, maxOpen, cfg.Memory)
		err := store.withFiles(ctx, files[:n], func() error { return nil }, func(items *sortx.Merger) error {
			run, err := store.writeMerged(items, math.MaxInt)
			runs = append(runs, run)
			return err
		})
		if err != nil {
			return Counts{}, err
		}
		files = files[n:]
	}
	shuffle, err := store.Gather(ctx, runs, 1, cfg.Memory)
	if err != nil {
		return Counts{}, err
	}
	return shuffle.Merge(ctx, sortx.Range{}, fold, w, 1, cfg.Memory)
}

// fitting returns how many of the first files can be read at once.
func fitting(files []SortedFile, maxOpen, memory int) int {
	for n, file := range files {
		if memory -= file.Memory; n >= max(maxOpen, 1) || memory < 0 && n >= 2 {
			return n
		}
	}
	return len(files)
}

const (
	blocksPerFile = 4
	mostFileBlock = 128 << 10
	// A file's blocks, its keys and its scanner may each hold a record, some of them twice.
	copiesPerFile = 16
)

// withFiles calls use with the merged items of files.
func (s *Store) withFiles(ctx context.Context, files []SortedFile, beforeWait func() error, use func(*sortx.Merger) error) error {
	var readers sync.WaitGroup
	defer readers.Wait()
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)

	share := s.Memory / max(len(files), 1)
	rest := &detour{ctx: ctx, store: s}
	defer rest.close()
	inputs := make([]sortx.Input, len(files))
	for i, file := range files {
		source := newFileSource(ctx, beforeWait)
		inputs[i].Source, rest.sources = source, append(rest.sources, source)
		readers.Go(func() {
			if err := source.encode(file, s.Order.NewPresorted(), share); err != nil {
				cancel(err)
			} else {
				close(source.full)
			}
		})
	}
	items := sortx.Merger{Detour: rest.take}
	items.Reset(inputs, sortx.Range{})
	return use(&items)
}

// A fileSource is a [sortx.Source] of the items that another goroutine makes of a file.
type fileSource struct {
	ctx           context.Context
	beforeWait    func() error
	full, free    chan []byte // nil in full announces a giant record
	mayReadGiants chan struct{}
	block         []byte // which the merge is reading
}

func newFileSource(ctx context.Context, beforeWait func() error) *fileSource {
	s := &fileSource{
		ctx: ctx, beforeWait: beforeWait, mayReadGiants: make(chan struct{}),
		full: make(chan []byte, blocksPerFile+1), free: make(chan []byte, blocksPerFile),
	}
	for range blocksPerFile {
		s.free <- nil
	}
	return s
}

func (s *fileSource) encode(file SortedFile, encoder *sortx.Presorted, memory int) error {
	blockSize := min(memory/(4*blocksPerFile), mostFileBlock)
	giants := Giants{Size: memory / copiesPerFile, Await: sync.OnceValue(s.awaitDetour)}
	return file.Scan(s.ctx, giants, func(records *sortx.Block) error {
		for rest := *records; len(rest.Spans) > 0; {
			block, _, err := receive(s.ctx, s.free)
			if err != nil {
				return err
			}
			block, taken, err := encoder.Append(block, &rest, blockSize)
			if err != nil {
				return err
			}
			s.full <- block
			rest = rest.Slice(taken, len(rest.Spans))
		}
		return nil
	})
}

// awaitDetour returns when it is this file's turn to read giant records. It leaves the
// file one block, so that only one grows to their size.
func (s *fileSource) awaitDetour() error {
	s.full <- nil
	_, _, err := receive(s.ctx, s.mayReadGiants)
	for i := 1; i < blocksPerFile && err == nil; i++ {
		_, _, err = receive(s.ctx, s.free)
	}
	return err
}

func (s *fileSource) NextBlock() (_ []byte, err error) {
	if s.block != nil {
		s.free <- s.block[:0]
		s.block = nil
	}
	if len(s.full) == 0 {
		if err := s.beforeWait(); err != nil {
			return nil, err
		}
	}
	var more bool
	if s.block, more, err = receive(s.ctx, s.full); err == nil && !more {
		return nil, io.EOF
	} else if err == nil && s.block == nil {
		return nil, sortx.ErrDetour
	}
	return s.block, err
}

func receive[T any](ctx context.Context, from chan T) (value T, ok bool, err error) {
	select {
	case value, ok = <-from:
	case <-ctx.Done():
		err = context.Cause(ctx)
	}
	return value, ok, err
}
