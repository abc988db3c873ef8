package spill

// Saved runs are a row of plain blocks. The first holds saveMagic and the number
// of runs. Each run is then a block that holds the size of its items, and blocks
// of those items. Indexes are not saved, since they depend on the store's memory.

import (
	"context"
	"encoding/binary"
	"errors"
	"io"
	"math"
	"slices"

	"linemill/codec"
	"linemill/sortx"
)

const (
	// saveMagic must change whenever items, or the keys within them, do.
	saveMagic = "linemill runs 3\n"
	// savedBlock is about what Load must hold at once.
	savedBlock = 64 << 10
)

// Save writes runs of this store to w, for [Store.Load].
func (s *Store) Save(w io.Writer, runs []*Run) error {
	if err := saveNumber(w, saveMagic, int64(len(runs))); err != nil {
		return err
	}
	for _, run := range runs {
		if err := s.saveRun(w, run); err != nil {
			return err
		}
	}
	return nil
}

func (s *Store) saveRun(w io.Writer, run *Run) error {
	if err := saveNumber(w, "", run.itemBytes); err != nil {
		return err
	}
	source := sortx.InMemory(run.memory)
	if run.OnDisk() {
		source = &diskReader{ctx: context.Background(), disk: s.Disk, run: run, end: run.Bytes, buffer: make([]byte, readBuffer(run)), packed: new([]byte)}
	}
	for {
		items, err := source.NextBlock()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		for len(items) > 0 {
			n := sortx.WholeItems(items, savedBlock)
			if err := saveBlock(w, items[:n]); err != nil {
				return err
			}
			items = items[n:]
		}
	}
}

func saveNumber(w io.Writer, label string, n int64) error {
	return saveBlock(w, binary.LittleEndian.AppendUint64([]byte(label), uint64(n)))
}

func saveBlock(w io.Writer, data []byte) error {
	var header blockHeader
	header.seal(codec.None, len(data), data)
	if _, err := w.Write(header[:]); err != nil {
		return err
	}
	_, err := w.Write(data)
	return err
}

// Load copies into this store the runs that [Store.Save] wrote from one with the
// same Order. It reads no byte past their end, and reports damage as [ErrCorrupt].
func (s *Store) Load(r io.Reader) (runs []*Run, err error) {
	saved := &savedReader{r: r}
	count, err := saved.number(saveMagic)
	if err != nil {
		return nil, err
	}
	for range count {
		run, err := s.loadRun(saved)
		if err != nil {
			s.Drop(runs)
			return nil, err
		}
		runs = append(runs, run)
	}
	return runs, nil
}

func (s *Store) loadRun(saved *savedReader) (_ *Run, err error) {
	size, err := saved.number("")
	if err != nil {
		return nil, err
	}
	saved.left = size
	var items sortx.Merger // of one run: it rebuilds the keys, from which the index is made
	items.Reset([]sortx.Input{{Source: saved}}, sortx.Range{})
	run, err := s.writeMerged(&items, size)
	if errors.Is(err, sortx.ErrBadItem) {
		return nil, ErrCorrupt
	}
	return run, err
}

// A savedReader is a [sortx.Source] of a saved run.
type savedReader struct {
	r      io.Reader
	left   int // bytes of the run's items
	buffer []byte
}

func (r *savedReader) NextBlock() ([]byte, error) {
	if r.left == 0 {
		return nil, io.EOF
	}
	block, err := r.block(r.left)
	r.left -= len(block)
	return block, err
}

func (r *savedReader) number(label string) (int, error) {
	block, err := r.block(len(label) + 8)
	if err != nil {
		return 0, err
	}
	if len(block) != len(label)+8 || string(block[:len(label)]) != label {
		return 0, ErrCorrupt
	}
	n := binary.LittleEndian.Uint64(block[len(label):])
	if n > math.MaxInt {
		return 0, ErrCorrupt
	}
	return int(n), nil
}

func (r *savedReader) block(most int) ([]byte, error) {
	var header blockHeader
	if err := r.fill(header[:]); err != nil {
		return nil, err
	}
	size := header.storedSize()
	if size > most || size != header.plainSize() {
		return nil, ErrCorrupt
	}
	r.buffer = slices.Grow(r.buffer[:0], size+sortx.Padding)[:size]
	if err := r.fill(r.buffer); err != nil {
		return nil, err
	}
	if !header.matches(r.buffer) {
		return nil, ErrCorrupt
	}
	return r.buffer, nil
}

func (r *savedReader) fill(p []byte) error {
	_, err := io.ReadFull(r.r, p)
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return ErrCorrupt
	}
	return err
}
