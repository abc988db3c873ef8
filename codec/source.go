package codec

import (
	"bytes"
	"errors"
	"io"
	"slices"
)

// readSize is how much a source asks of its file at once.
const readSize = 128 << 10

var (
	errCutShort = errors.New("it ends too soon")
	errTrailing = errors.New("other bytes follow its last member")
)

// A source is compressed data, which a decoder may look ahead in as far as it
// likes. Slices of it are valid until the next call.
type source struct {
	buf []byte
	pos int // of the next byte in buf

	file       io.Reader // nil if buf is all there is
	beforeRead func()    // a read may wait, so what is decoded should be handed on first
	err        error     // the file's

	refusesPadding bool
}

// buffered returns the bytes that can be had without waiting.
func (s *source) buffered() []byte { return s.buf[s.pos:] }

// peek returns the next n bytes or more; fewer only at the end.
func (s *source) peek(n int) []byte {
	for len(s.buf)-s.pos < n && s.file != nil && s.err == nil {
		s.beforeRead()
		if s.pos > 0 {
			s.buf, s.pos = s.buf[:copy(s.buf, s.buffered())], 0
		}
		// A small file needs no large buffer, so it doubles with each read.
		s.buf = slices.Grow(s.buf, min(max(2*cap(s.buf), sampleSize), readSize))
		var got int
		got, s.err = s.file.Read(s.buf[len(s.buf):min(cap(s.buf), len(s.buf)+readSize)])
		s.buf = s.buf[:len(s.buf)+got]
	}
	return s.buffered()
}

// take consumes the next n bytes.
func (s *source) take(n int) ([]byte, error) {
	next := s.peek(n)
	if len(next) < n {
		return nil, errCutShort
	}
	s.pos += n
	return next[:n], nil
}

// discard is like take, but does not hold the bytes.
func (s *source) discard(n int64) error {
	if _, err := io.CopyN(io.Discard, s, n); err != nil {
		return errCutShort
	}
	return nil
}

func (s *source) Read(p []byte) (int, error) {
	next := s.peek(1)
	if len(next) == 0 {
		return 0, io.EOF // decodeFile reports s.err
	}
	n := copy(p, next)
	s.pos += n
	return n, nil
}

// eachMember calls decode for each member of the file, and at least once. No member
// starts with a zero, so a zero starts the padding.
func (s *source) eachMember(decode func() error) error {
	for {
		if err := decode(); err != nil {
			return err
		}
		if next := s.peek(1); len(next) == 0 || next[0] == 0 {
			return s.skipPadding()
		}
	}
}

// skipPadding reads the zeros with which tapes and disk images fill a last block.
func (s *source) skipPadding() error {
	for rest := s.peek(1); len(rest) > 0; rest = s.peek(1) {
		if s.refusesPadding || len(bytes.TrimLeft(rest, "\x00")) > 0 {
			return errTrailing
		}
		s.pos += len(rest)
	}
	return nil
}

// expect checks that a member starts here with magic, and consumes nothing.
func (s *source) expect(magic string) error {
	next := s.peek(len(magic))
	switch n := min(len(next), len(magic)); {
	case string(next[:n]) != magic[:n]:
		return errNoMember
	case n < len(magic):
		return errCutShort
	}
	return nil
}

var errNoMember = errors.New("there are other bytes where a member should start")
