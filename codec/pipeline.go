package codec

import (
	"context"
	"io"
	"sync"
)

// A pipeline carries a file's plain data, in order, from its decoders to its reader.
//
// One goroutine walks the file. Where it can find a segment's end without decoding, it
// starts another goroutine to decode the segment; the rest it decodes itself. Either way
// the output is a piece, and the reader takes the pieces in the order of the file:
//
//	            ┌─ segment ──▶ piece 1: ▪▪▪▪ ──▶ reader
//	file ─ walk ┼─ segment ──▶ piece 2: ▪▪▪
//	            └────────────▶ piece 3: ▪
//
// There are few pieces at a time, and each holds few chunks: its decoder waits when
// it is that far ahead. So memory is bounded however well the data was compressed.
type pipeline struct {
	codec   Codec
	pieces  chan *piece
	running chan struct{}   // has an element for each segment that is being decoded
	ctx     context.Context // ends when the reader is closed
	stop    func()
	own     *piece // the piece that the walking goroutine is writing, if any
}

func newPipeline(c Codec, decoders int) *pipeline {
	p := &pipeline{codec: c, pieces: make(chan *piece, decoders), running: make(chan struct{}, decoders)}
	p.ctx, p.stop = context.WithCancel(context.Background())
	return p
}

// run walks the file. The last piece carries its error, if any.
func (p *pipeline) run(in *source) {
	defer close(p.pieces)
	err := p.codec.decodeFile(in, p)
	if p.beginOwn() == nil {
		p.own.end(err)
	}
}

func (*pipeline) isParallel() bool { return true }

// begin queues a new piece, which may hold up to ahead bytes.
func (p *pipeline) begin(ahead int) (*piece, error) {
	next := &piece{chunks: make(chan *chunk, ahead/chunkSize), ctx: p.ctx}
	return next, send(p.ctx, p.pieces, next)
}

func (p *pipeline) beginOwn() (err error) {
	if p.own == nil {
		p.own, err = p.begin(4 * chunkSize)
	}
	return err
}

// Write takes what the walking goroutine has decoded itself.
func (p *pipeline) Write(data []byte) (int, error) {
	if err := p.beginOwn(); err != nil {
		return 0, err
	}
	return p.own.Write(data)
}

// flush hands on what was written.
func (p *pipeline) flush() {
	if p.own != nil {
		_ = p.own.flush() // the next write fails too
	}
}

func (p *pipeline) addSegment(packed []byte, ahead int, decode segmentDecoder) error {
	if p.own != nil {
		p.own.end(nil)
		p.own = nil
	}
	if err := send(p.ctx, p.running, struct{}{}); err != nil {
		return err
	}
	out, err := p.begin(ahead)
	if err != nil {
		return err
	}
	input := segmentBuffers.Get().(*[]byte)
	*input = append((*input)[:0], packed...)
	go func() {
		err := decode(out, *input)
		segmentBuffers.Put(input)
		out.end(p.codec.damage(err))
		<-p.running
	}()
	return nil
}

var segmentBuffers = sync.Pool{New: func() any { return new([]byte) }}

// A parallelReader is the receiving end of a pipeline.
type parallelReader struct {
	*pipeline
	piece  *piece
	chunk  *chunk
	unread []byte // of chunk
	err    error
}

func (r *parallelReader) Read(p []byte) (int, error) {
	if !r.awaitData() {
		return 0, r.err
	}
	n := copy(p, r.unread)
	r.unread = r.unread[n:]
	return n, nil
}

func (r *parallelReader) CanExchange(size int) bool {
	return size == chunkSize && r.awaitData() && len(r.unread) == len(r.chunk.data) && len(r.unread) > size/2
}

func (r *parallelReader) Exchange(empty []byte) (full []byte) {
	full, r.chunk.data, r.unread = r.chunk.data, empty, nil
	return full
}

// awaitData returns false at the end, or after an error.
func (r *parallelReader) awaitData() bool {
	for len(r.unread) == 0 && r.err == nil {
		r.advance()
	}
	return len(r.unread) > 0
}

// advance moves on to the next chunk, or else past the end of a piece.
func (r *parallelReader) advance() {
	if r.chunk != nil {
		chunks.Put(r.chunk)
	}
	if r.piece == nil {
		if r.piece = <-r.pieces; r.piece == nil {
			r.chunk, r.err = nil, io.EOF
			return
		}
	}
	if r.chunk = <-r.piece.chunks; r.chunk != nil {
		r.unread = r.chunk.data
		return
	}
	r.piece, r.err = nil, r.piece.err
}

func (r *parallelReader) Close() error {
	r.stop()
	r.unread, r.err = nil, errClosed
	return nil
}
