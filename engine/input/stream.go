package input

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"sync"

	"linemill/codec"
	"linemill/engine/record"
	"linemill/spill"
)

// This file queues the splits of pipes and compressed files for their tasks.
//
// The splitter can reach a stream's next split only by reading all of this one. So a slow
// mapper must not hold it up: what the task has yet to read waits in chunks of memory, and
// when those run out, in a temporary file.

// A chunkPool is the memory of all queues of one source.
type chunkPool struct {
	size    int
	mu      sync.Mutex // guards the queues too
	changed sync.Cond
	free    [][]byte // the last freed is used first, while it is in the cache
	left    int      // how many more chunks may be in use
}

func newChunkPool(memory int) *chunkPool {
	size := min(max(memory/8, 1), 256<<10)
	p := &chunkPool{size: size, left: max(memory/size, 2)}
	p.changed.L = &p.mu
	return p
}

func (p *chunkPool) take() (chunk []byte) {
	p.left--
	if last := len(p.free) - 1; last >= 0 {
		chunk, p.free = p.free[last], p.free[:last]
		return chunk[:0]
	}
	return make([]byte, 0, p.size)
}

func (p *chunkPool) give(chunk []byte) { p.free, p.left = append(p.free, chunk), p.left+1 }

// update makes a change to a queue, and wakes whoever waits for one.
func (p *chunkPool) update(change func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	change()
	p.changed.Broadcast()
}

// wakeWhenDone ends the waits for a change when ctx ends.
func (p *chunkPool) wakeWhenDone(ctx context.Context) (stop func() bool) {
	return context.AfterFunc(ctx, func() { p.update(func() {}) })
}

// A piece is some bytes of a split: in a chunk, or else at an offset of the queue's file.
type piece struct {
	chunk  []byte
	offset int64
	size   int
}

// queued is a split of a stream: the splitter fills it while a task drains it.
type queued struct {
	file      *opened
	pool      *chunkPool
	offset    int64
	firstLine int64
	keeps     bool // what was read stays, to be read again
	disk      spill.Disk

	// Only the splitter uses these:
	overflows   bool  // to the disk; else a full pool means waiting
	stored      int64 // in overflow
	size        int64
	endsMidLine bool

	storing  sync.Mutex // keeps the file from being closed meanwhile
	overflow spill.File // or nil
	pieces   []piece
	next, at int // the piece to be read next, and the place in it
	chunks   int // held of the pool
	lines    int64
	complete bool
	closed   bool
}

// fill moves bytes from the file into the queue, up to the first cut after size more bytes.
func (q *queued) fill(ctx context.Context, cutter Cutter, size int64) error {
	for filled, done := int64(0), false; !done; {
		// What is read past the cut must be put back, so read little near it.
		most := max(size-filled, filled-size, 4<<10)
		var text []byte
		chunk, err := q.nextChunk(ctx)
		if err != nil {
			return err
		}
		if decoder := q.exchanger(chunk, most); decoder != nil {
			text = decoder.Exchange(chunk)
			chunk = text[:0]
		} else {
			room := chunk[len(chunk):cap(chunk)]
			n, readErr := q.file.body.Read(room[:min(int64(len(room)), most)])
			text, err = room[:n], readErr
		}
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		done = err != nil
		if cutter != nil {
			if cut := cutter.Find(text, int(min(max(size-1-filled, 0), int64(len(text))))); cut >= 0 {
				q.file.body.unread(text[cut:])
				text, done = text[:cut], true
			}
		}
		filled += int64(len(text))
		if err := q.add(chunk, text); err != nil {
			return err
		}
	}
	return nil
}

// exchanger returns the decoder, if it can swap a full buffer for the chunk and so spare a copy.
func (q *queued) exchanger(chunk []byte, most int64) codec.Exchanger {
	if len(chunk) > 0 || most < int64(cap(chunk)) {
		return nil
	}
	return q.file.body.exchanger(cap(chunk))
}

// nextChunk returns the last piece's chunk if that has room, and else an empty one.
//
// A queue that holds no chunk may overdraw the pool. Its task could otherwise wait for
// input while it holds the gate for giant records, for which the pool's holder waits.
func (q *queued) nextChunk(ctx context.Context) ([]byte, error) {
	p := q.pool
	p.mu.Lock()
	defer p.mu.Unlock()
	if last := len(q.pieces) - 1; last >= 0 && q.pieces[last].size < cap(q.pieces[last].chunk) {
		return q.pieces[last].chunk[:q.pieces[last].size], ctx.Err()
	}
	for p.left <= 0 && q.chunks > 0 && !q.overflows && ctx.Err() == nil {
		p.changed.Wait()
	}
	q.chunks++
	return p.take(), ctx.Err()
}

// add queues text, which was read to the end of a chunk from nextChunk.
func (q *queued) add(chunk, text []byte) (err error) {
	if len(text) > 0 {
		q.endsMidLine = text[len(text)-1] != '\n'
	}
	q.size += int64(len(text))
	lines, added := int64(bytes.Count(text, []byte{'\n'})), piece{chunk: chunk, size: len(text)}
	var isOverdrawn bool
	q.pool.update(func() { isOverdrawn = q.pool.left < 0 && q.chunks > 1 && !q.closed })
	if len(chunk) == 0 && len(text) > 0 && isOverdrawn && q.overflows {
		if err = q.store(text); err == nil {
			added = piece{offset: q.stored - int64(len(text)), size: len(text)}
		} else if !q.keeps { // without a disk, the job is merely slower
			q.overflows, err = false, nil
		}
	}
	q.pool.update(func() {
		q.lines += lines
		switch {
		case len(chunk) > 0:
			q.pieces[len(q.pieces)-1].size += len(text)
		case len(text) == 0:
			q.release(&added)
		case added.chunk != nil:
			q.pieces = append(q.pieces, added)
		case q.next < len(q.pieces) && q.pieces[len(q.pieces)-1].chunk == nil && !q.closed:
			q.release(&piece{chunk: chunk})
			q.pieces[len(q.pieces)-1].size += len(text)
		default:
			q.release(&piece{chunk: chunk})
			q.pieces = append(q.pieces, added)
		}
		q.advance()
	})
	return err
}

func (q *queued) store(text []byte) error {
	q.storing.Lock()
	defer q.storing.Unlock()
	if q.closed {
		return nil
	}
	if q.overflow == nil {
		file, err := q.disk.Create()
		if err != nil {
			return &spill.DiskError{Disk: q.disk, Err: err}
		}
		q.overflow = file
	}
	if _, err := q.overflow.WriteAt(text, q.stored); err != nil {
		return &spill.DiskError{Disk: q.disk, Err: err}
	}
	q.stored += int64(len(text))
	return nil
}

func (q *queued) release(p *piece) {
	if p.chunk != nil {
		q.pool.give(p.chunk)
		p.chunk, q.chunks = nil, q.chunks-1
	}
}

// advance moves past the pieces that are finished with, and frees them.
func (q *queued) advance() {
	for ; q.next < len(q.pieces); q.next, q.at = q.next+1, 0 {
		p := &q.pieces[q.next]
		if isFilling := q.next == len(q.pieces)-1 && p.size < cap(p.chunk) && !q.complete; isFilling || q.at < p.size && !q.closed {
			return
		}
		if !q.keeps || q.closed {
			q.release(p)
		}
	}
}

// finish tells the task that it has all of its split.
func (q *queued) finish() {
	q.pool.update(func() {
		q.complete = true
		if q.endsMidLine {
			q.lines++
		}
		q.advance()
	})
}

func (q *queued) read(ctx context.Context, into []byte) (n int, err error) {
	q.pool.mu.Lock()
	for q.next == len(q.pieces) || q.at == q.pieces[q.next].size {
		if err := ctx.Err(); err != nil || q.complete {
			q.pool.mu.Unlock()
			return 0, cmp.Or(err, io.EOF)
		}
		q.pool.changed.Wait()
	}
	p, at := q.pieces[q.next], q.at
	q.pool.mu.Unlock()
	if p.chunk != nil {
		n = copy(into, p.chunk[at:p.size])
	} else if n, err = q.overflow.ReadAt(into[:min(len(into), p.size-at)], p.offset+int64(at)); err != nil {
		return 0, &spill.DiskError{Disk: q.disk, Err: err}
	}
	q.pool.update(func() {
		q.at += n
		q.advance()
	})
	return n, nil
}

func (q *queued) scan(ctx context.Context, request scanRequest) error {
	defer q.pool.wakeWhenDone(ctx)()
	if q.keeps {
		q.pool.update(func() { q.next, q.at = 0, 0 })
	}
	r := readerFunc(func(p []byte) (int, error) { return q.read(ctx, p) })
	return q.file.scanWith(ctx, func() int64 { return q.firstLine }, request, func(sink record.Sink) error {
		return record.ScanReader(r, q.offset, request.giants.Guard(q.file.syntax.Format), sink)
	})
}

func (q *queued) verify() error { return q.file.verify() }

func (q *queued) place() Place {
	q.pool.mu.Lock()
	defer q.pool.mu.Unlock()
	return Place{q.firstLine, q.firstLine + max(q.lines-1, 0)}
}

func (q *queued) close() {
	q.storing.Lock()
	defer q.storing.Unlock()
	if q.overflow != nil {
		_ = q.overflow.Close() // nothing in it is wanted any more
	}
	q.pool.update(func() {
		q.closed, q.next = true, 0
		q.advance()
	})
	q.file.release()
}
