package codec

import (
	"context"
	"sync"
)

// chunkSize keeps a chunk in the processor's cache, and makes handing it on rare.
const chunkSize = 256 << 10

type chunk struct{ data []byte }

var chunks = sync.Pool{New: func() any { return &chunk{make([]byte, 0, chunkSize)} }}

// A piece is a stretch of the output, written by one goroutine.
type piece struct {
	chunks  chan *chunk
	err     error // set before chunks is closed
	filling *chunk
	ctx     context.Context // ends when the reader is closed
}

func (p *piece) Write(data []byte) (int, error) {
	for rest := data; len(rest) > 0; {
		if p.filling == nil {
			p.filling = chunks.Get().(*chunk)
			p.filling.data = p.filling.data[:0]
		}
		n := min(len(rest), chunkSize-len(p.filling.data))
		p.filling.data, rest = append(p.filling.data, rest[:n]...), rest[n:]
		if len(p.filling.data) < chunkSize {
			break
		}
		if err := p.flush(); err != nil {
			return 0, err
		}
	}
	return len(data), p.ctx.Err()
}

func (p *piece) flush() error {
	full := p.filling
	if full == nil {
		return nil
	}
	p.filling = nil
	return send(p.ctx, p.chunks, full)
}

func (p *piece) end(err error) {
	p.err = err
	_ = p.flush() // it fails only if nobody reads
	close(p.chunks)
}

// send waits for room in a channel, unless ctx ends first.
func send[T any](ctx context.Context, to chan<- T, value T) error {
	select {
	case to <- value:
	case <-ctx.Done():
	}
	return ctx.Err()
}
