package output

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"sync"

	"linemill/codec"
	"linemill/spill"
)

// A Stream writes the parts one after another. The part whose turn it is writes
// straight through; those after it wait in spools.
type Stream struct {
	To    io.Writer
	Name  string // for errors; "" is standard output
	Codec codec.Codec
	// Terminator is put between two parts if the first does not end in it.
	Terminator []byte

	resources Resources
	out       io.WriteCloser
	// Only the part whose turn it is uses these:
	unended    bool
	lastHeader []byte

	mu       sync.Mutex
	turn     int
	finished map[int]*streamPart // that wait for their turn
	advanced chan struct{}       // closed when the turn moves on
}

// Open implements [Target].
func (s *Stream) Open(r Resources) (writers int, err error) {
	if s.Codec != codec.None {
		r.Memory /= 2
	}
	s.resources, s.finished, s.advanced = r, map[int]*streamPart{}, make(chan struct{})
	s.out = s.Codec.NewWriter(blamed{allocating(s.To), cmp.Or(s.Name, "standard output")}, r.compressors())
	return r.Writers, nil
}

// window is how far a part may be ahead of the turn. It bounds the spools.
func (s *Stream) window() int { return 2 * s.resources.Writers }

// Part implements [Target].
func (s *Stream) Part(ctx context.Context, n int, tentative bool) (Part, error) {
	if err := s.AwaitRoom(ctx, n); err != nil {
		return nil, err
	}
	spool := spill.Spool{Disk: s.resources.Disk, Memory: s.resources.Memory / s.window()}
	return &streamPart{stream: s, n: n, tentative: tentative, spool: spool}, nil
}

// AwaitRoom returns once part n is within the window.
func (s *Stream) AwaitRoom(ctx context.Context, n int) error {
	for {
		s.mu.Lock()
		fits, advanced := n < s.turn+s.window(), s.advanced
		s.mu.Unlock()
		if fits {
			return nil
		}
		select {
		case <-advanced:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// Publish implements [Target].
func (s *Stream) Publish(int64) error { return s.out.Close() }

// Discard implements [Target].
func (s *Stream) Discard() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for n, part := range s.finished {
		part.spool.Free()
		delete(s.finished, n)
	}
}

// WriteHeader starts a part with a header. A part that is a file of its own needs it,
// so that it can be read alone. In a stream it is left out if it is there already.
func WriteHeader(part Part, header []byte) error {
	if inStream, ok := part.(*streamPart); ok {
		inStream.header, header = header, nil
	}
	_, err := part.Write(header)
	return err
}

type streamPart struct {
	stream    *Stream
	n         int
	tentative bool
	header    []byte
	spool     spill.Spool

	hasTurn, hasWritten, isCommitted bool
}

func (p *streamPart) Write(data []byte) (int, error) {
	if !p.hasTurn {
		s := p.stream
		s.mu.Lock()
		isDue := s.turn == p.n && !p.tentative
		s.mu.Unlock()
		if !isDue {
			return p.spool.Write(data)
		}
		if err := p.takeTurn(); err != nil {
			return 0, err
		}
	}
	return turnWriter{p}.Write(data)
}

// takeTurn writes what the part has held back.
func (p *streamPart) takeTurn() error {
	defer p.spool.Free()
	p.hasTurn = true
	if s := p.stream; len(p.header) > 0 && !bytes.Equal(p.header, s.lastHeader) {
		s.lastHeader = p.header
		if _, err := (turnWriter{p}).Write(p.header); err != nil {
			return err
		}
	}
	_, err := p.spool.WriteTo(turnWriter{p})
	return err
}

// A turnWriter writes to the stream for the part whose turn it is.
type turnWriter struct{ part *streamPart }

func (w turnWriter) Write(data []byte) (int, error) {
	s := w.part.stream
	if len(data) == 0 {
		return 0, nil
	}
	if s.unended && !w.part.hasWritten {
		if _, err := s.out.Write(s.Terminator); err != nil {
			return 0, err
		}
	}
	w.part.hasWritten = true
	s.unended = len(s.Terminator) > 0 && data[len(data)-1] != s.Terminator[len(s.Terminator)-1]
	return s.out.Write(data)
}

// Commit writes this part, if it is its turn, and all finished ones after it.
func (p *streamPart) Commit() error {
	s := p.stream
	p.isCommitted = true
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.turn != p.n {
		s.finished[p.n] = p
		return nil
	}
	for next := p; next != nil; next = s.finished[s.turn] {
		delete(s.finished, s.turn)
		if !next.hasTurn {
			s.mu.Unlock()
			err := next.takeTurn()
			s.mu.Lock()
			if err != nil {
				return err
			}
		}
		s.turn++
		close(s.advanced)
		s.advanced = make(chan struct{})
	}
	return nil
}

func (p *streamPart) Abort() {
	if !p.isCommitted {
		p.spool.Free()
	}
}
