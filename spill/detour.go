package spill

// A merge holds a record of each file, so giant records in many files would not fit in
// memory. At the first of them, the merge of sorted files therefore takes a detour: it
// copies the rest of each file to a run, one file at a time, and goes on with those runs.
// Gather knows how many of them fit.

import (
	"context"
	"errors"
	"io"
	"math"
	"runtime/debug"

	"linemill/sortx"
)

type detour struct {
	ctx     context.Context
	store   *Store
	sources []*fileSource
	reader  *rangeReader // nil until the detour is taken
}

// take is a [sortx.Detour].
func (d *detour) take(lastKey []byte, unread map[sortx.Source][]byte) ([]sortx.Input, error) {
	var runs []*Run
	for _, source := range d.sources {
		close(source.mayReadGiants)
		run, err := d.store.newRun(math.MaxInt, func(w *runWriter, run *Run, _ bool) error {
			return d.copyRest(w, run, source, unread[source], lastKey)
		})
		if err != nil {
			return nil, err
		}
		runs = append(runs, run)
		if run.largestBlock > writeSize {
			source.free = nil
			debug.FreeOSMemory() // before the next file brings its own giants
		}
	}
	shuffle, err := d.store.Gather(d.ctx, runs, 1, d.store.Memory)
	if err != nil {
		return nil, err
	}
	if d.reader, err = d.store.newRangeReader(d.ctx, shuffle.runs); err != nil {
		return nil, err
	}
	return d.reader.inputsOf(span{}), nil
}

// copyRest writes a block, and all that its source has after it, as they are.
func (d *detour) copyRest(w *runWriter, run *Run, source *fileSource, block, lastKey []byte) (err error) {
	var readErr error
	err = d.store.writeToDisk(w, func(disk *diskWriter) error {
		disk.begin(w.file, run)
		for ; readErr == nil || errors.Is(readErr, sortx.ErrDetour); block, readErr = source.NextBlock() {
			if len(block) == 0 {
				continue
			}
			var head []byte
			if run.Bytes == 0 {
				head, block = sortx.Unshare(block, lastKey)
			}
			if err := disk.writeBlock(head, block); err != nil {
				return err
			}
			run.Bytes, run.LongestKey = w.file.size-run.start, run.largestBlock
		}
		return nil
	})
	if err != nil || errors.Is(readErr, io.EOF) {
		return err
	}
	return readErr
}

func (d *detour) close() {
	if d.reader != nil {
		d.store.Drop(d.reader.runs)
		d.reader.close()
	}
}
