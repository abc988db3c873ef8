package record

import (
	"cmp"
	"io"
	"sync"

	"linemill/sortx"
	"linemill/sortx/offheap"
)

const (
	// window is the usual size of a block: it stays in the second-level cache
	// from step to step.
	window = 64 << 10
	// readSize is how much a Scanner asks for at a time.
	readSize = 256 << 10
	// maxPending leaves room for the longest record's terminator.
	maxPending = MaxSize + readSize
	// firstRoom is the buffer that a Scanner starts with.
	firstRoom = 2 * readSize
)

// firstBuffers are reused, so that a short task need not map and unmap memory.
var firstBuffers = sync.Pool{New: func() any { return new([firstRoom]byte) }}

// A cutter applies a format, and hands on the blocks.
type cutter struct {
	format Format
	sink   Sink
	block  sortx.Block
	offset int64
	reach  int // how much data to show the format; more than window after it found nothing
}

// cut hands on the whole records in data, and returns the bytes that they take.
func (c *cutter) cut(data []byte, final bool) (done int, err error) {
	for done < len(data) {
		c.reach = max(c.reach, window)
		view := data[done:min(done+c.reach, len(data))]
		isAll := done+len(view) == len(data)
		spans, used, packed, err := c.format.Cut(c.block.Spans[:0], view, final && isAll)
		switch {
		case err != nil:
			return done, err
		case used == 0 && len(view) >= maxPending, len(spans) > 0 && spans[0].End-spans[0].Start > MaxSize:
			return done, ErrTooLong
		case used == 0 && isAll && final:
			return done, io.ErrUnexpectedEOF
		case used == 0 && isAll:
			return done, nil
		case used == 0:
			c.reach = min(c.reach+c.reach/2, maxPending)
			continue
		}
		c.block = sortx.Block{Data: view[:used], Spans: spans, Packed: packed, Offset: c.offset}
		if len(spans) > 0 {
			if err := c.sink.Put(&c.block); err != nil {
				return done, err
			}
		}
		// Expect the next records to be as long as these.
		done, c.offset, c.reach = done+used, c.offset+int64(used), min(used/max(len(spans), 1)*9/8, 4<<20)
	}
	return done, nil
}

// Scan hands the records in data, which lies at the given offset of its file, to
// sink. The blocks point into data.
func Scan(data []byte, offset int64, format Format, sink Sink) error {
	c := cutter{format: format, sink: sink, offset: offset}
	_, err := c.cut(data, true)
	return err
}

// A Scanner is [Scan] for bytes that come in pieces. It hands on each record as
// soon as it is whole.
type Scanner struct {
	cutter
	first   *[firstRoom]byte
	memory  offheap.Region // for a record that outgrows first
	pending []byte         // the start of a record
	retryAt int            // the length at which pending is worth another look
}

// NewScanner returns a scanner that must be freed.
func NewScanner(offset int64, format Format, sink Sink) *Scanner {
	first := firstBuffers.Get().(*[firstRoom]byte)
	return &Scanner{cutter: cutter{format: format, sink: sink, offset: offset}, first: first, pending: first[:0]}
}

// Free gives back the scanner's memory.
func (s *Scanner) Free() {
	if s.first != nil {
		firstBuffers.Put(s.first)
	}
	s.memory.Free()
	s.first, s.pending = nil, nil
}

// Write takes more bytes.
func (s *Scanner) Write(p []byte) (int, error) {
	for done := 0; done < len(p); {
		n := copy(s.room(), p[done:])
		if err := s.grow(n); err != nil {
			return done, err
		}
		done += n
	}
	return len(p), nil
}

// ReadFrom takes all the bytes of r, which spares [io.Copy] a copy.
func (s *Scanner) ReadFrom(r io.Reader) (read int64, _ error) {
	for {
		n, err := r.Read(s.room())
		read += int64(n)
		if err = cmp.Or(s.grow(n), err); err == io.EOF { //nolint:errorlint // a reader returns it bare
			return read, nil
		} else if err != nil {
			return read, err
		}
	}
}

// Finish says that no more bytes follow.
func (s *Scanner) Finish() error {
	_, err := s.cut(s.pending, true)
	return err
}

func (s *Scanner) room() []byte { return s.pending[len(s.pending):][:readSize] }

func (s *Scanner) grow(n int) error {
	s.pending = s.pending[:len(s.pending)+n]
	if len(s.pending) < s.retryAt {
		return s.makeRoom()
	}
	if s.retryAt > 0 {
		s.reach = len(s.pending)
	}
	done, err := s.cut(s.pending, false)
	if err != nil {
		return err
	}
	if done > 0 {
		wasLong := len(s.pending) > 16*readSize
		s.pending = append(s.pending[:0], s.pending[done:]...)
		if wasLong {
			s.memory.Trim(len(s.pending) + readSize)
		}
	}
	// Searching a long record from its start after every read would be quadratic.
	s.retryAt = 0
	if len(s.pending) > readSize {
		s.retryAt = min(len(s.pending)*9/8, maxPending)
	}
	return s.makeRoom()
}

// makeRoom moves a long record to a larger region, if the next read might not fit.
func (s *Scanner) makeRoom() error {
	if cap(s.pending)-len(s.pending) >= readSize {
		return nil
	}
	larger, err := offheap.Reserve(min(4*cap(s.pending), maxPending+readSize), offheap.SmallPages)
	if err != nil {
		return err
	}
	s.pending = append(larger.Bytes[:0], s.pending...)
	s.memory.Free()
	s.memory = larger
	return nil
}

// ScanReader hands all records in r to sink.
func ScanReader(r io.Reader, offset int64, format Format, sink Sink) error {
	s := NewScanner(offset, format, sink)
	defer s.Free()
	if _, err := s.ReadFrom(r); err != nil {
		return err
	}
	return s.Finish()
}
