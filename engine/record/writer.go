package record

import (
	"io"

	"linemill/sortx"
)

// A Writer is a sink that writes each record with a terminator after it.
type Writer struct {
	To         io.Writer
	Terminator []byte
	joined     []byte
}

// Put implements [Sink].
func (w *Writer) Put(b *sortx.Block) (err error) {
	if b.Packed && len(w.Terminator) == 1 {
		return WriteData(w.To, b)
	}
	w.joined = w.joined[:0]
	for i := range b.Spans {
		if record := b.Record(i); len(record) < readSize {
			w.joined = append(w.joined, record...)
		} else { // not worth a copy
			if err := w.write(w.joined); err != nil {
				return err
			}
			if err := w.write(record); err != nil {
				return err
			}
			w.joined = w.joined[:0]
		}
		w.joined = append(w.joined, w.Terminator...)
	}
	return w.write(w.joined)
}

func (w *Writer) write(p []byte) (err error) {
	if len(p) > 0 {
		_, err = w.To.Write(p)
	}
	return err
}

// A Borrower is a writer that can take a reference to bytes in place of a copy.
type Borrower interface {
	// Borrow is Write for bytes that never change.
	Borrow([]byte) (int, error)
}

// WriteData writes a block's bytes as they are, without a copy if both sides allow that.
func WriteData(w io.Writer, b *sortx.Block) (err error) {
	if borrower, ok := w.(Borrower); ok && b.IsMapped {
		_, err = borrower.Borrow(b.Data)
	} else if len(b.Data) > 0 {
		_, err = w.Write(b.Data)
	}
	return err
}
