package spill

import (
	"slices"

	"linemill/codec"
	"linemill/sortx"
)

// A diskWriter writes runs as blocks. It reuses its buffers from run to run.
type diskWriter struct {
	order      *sortx.Order
	blockSize  int
	compressor codec.Compressor
	file       *runFile
	run        *Run
	pending    []byte // finished blocks, then the header and items of an open one
	packed     []byte
}

func (w *diskWriter) begin(file *runFile, run *Run) {
	w.file, w.run, w.pending = file, run, w.pending[:0]
	run.file, run.start = file, file.size
}

func (w *diskWriter) writeRun(file *runFile, run *Run, items sortx.Items) error {
	w.begin(file, run)
	e, marks := sortx.NewEncoder(items), run.index.Load()
	for e.Next != nil {
		marks.mark(w.order, e.Next, file.size+int64(len(w.pending))-run.start, e.Weight)
		if it := e.Next; it.Size() > writeSize {
			if err := w.writeBlock(sortx.AppendItemHeader(nil, it), it.Key[it.Shared:], it.Value); err != nil {
				return err
			}
			e.Skip()
			continue
		}
		start := len(w.pending)
		w.pending = append(slices.Grow(w.pending, 2*w.blockSize), make([]byte, headerSize)...)
		w.pending = e.Append(w.pending, start+headerSize+w.blockSize, e.Weight+heavyBlock*int64(w.blockSize), writeSize)
		if err := w.sealBlock(start); err != nil {
			return err
		}
	}
	err := w.flush(len(w.pending))
	run.Totals, run.Bytes = e.Totals, file.size-run.start
	return err
}

// sealBlock finishes the block at the end of pending. If the codec does not
// shrink it, it stays as it is.
func (w *diskWriter) sealBlock(start int) (err error) {
	plain, used := w.pending[start+headerSize:], codec.None
	if w.compressor.Codec != codec.None {
		if w.packed, err = w.compressor.Compress(w.packed[:0], plain); err != nil {
			return err
		}
		if len(w.packed) < len(plain) {
			w.pending, used = append(w.pending[:start+headerSize], w.packed...), w.compressor.Codec
		}
	}
	w.putHeader(w.pending[start:], used, len(plain), w.pending[start+headerSize:])
	// Whole, aligned pieces let the system cache the file in large pages.
	if due := writeSize - int(w.file.size%writeSize); len(w.pending) >= due {
		return w.flush(due + (len(w.pending)-due)/writeSize*writeSize)
	}
	return nil
}

// writeBlock writes a plain block straight from its pieces, which may be too large to copy.
func (w *diskWriter) writeBlock(pieces ...[]byte) error {
	size := 0
	for _, piece := range pieces {
		size += len(piece)
	}
	w.pending = append(w.pending, make([]byte, headerSize)...)
	w.putHeader(w.pending[len(w.pending)-headerSize:], codec.None, size, pieces...)
	err := w.flush(len(w.pending))
	for i := 0; i < len(pieces) && err == nil; i++ {
		err = w.write(pieces[i])
	}
	return err
}

func (w *diskWriter) putHeader(header []byte, c codec.Codec, plainSize int, stored ...[]byte) {
	(*blockHeader)(header).seal(c, plainSize, stored...)
	w.run.itemBytes += int64(plainSize)
	w.run.largestBlock = max(w.run.largestBlock, plainSize)
}

func (w *diskWriter) flush(n int) error {
	err := w.write(w.pending[:n])
	w.pending = append(w.pending[:0], w.pending[n:]...)
	return err
}

func (w *diskWriter) write(p []byte) error {
	if w.file.allocate != nil && len(p) >= writeSize {
		w.file.allocate(w.file.size, len(p))
	}
	n, err := w.file.WriteAt(p, w.file.size)
	w.file.size += int64(n)
	return err
}
