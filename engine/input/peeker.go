package input

import (
	"bytes"
	"errors"
	"io"
	"slices"

	"linemill/codec"
	"linemill/engine/record"
	"linemill/sortx/offheap"
)

// A peeker can look ahead in a stream, and put back what it has read.
type peeker struct {
	from  io.Reader
	ahead []byte
	err   error
	// region holds ahead once that is long, since growing a slice would leave copies behind.
	region offheap.Region
}

const (
	longPeek = 1 << 20
	// MaxHeader is the limit on a header.
	MaxHeader = 64 << 20
)

// Peek returns the next n bytes or more; fewer only at the end.
func (p *peeker) Peek(n int) ([]byte, error) {
	for len(p.ahead) < n && p.err == nil {
		p.makeRoom(max(n-len(p.ahead), 4<<10))
		var got int
		got, p.err = p.from.Read(p.ahead[len(p.ahead):min(cap(p.ahead), n+longPeek/4)])
		p.ahead = p.ahead[:len(p.ahead)+got]
	}
	if len(p.ahead) < n && !errors.Is(p.err, io.EOF) {
		return nil, p.err
	}
	return p.ahead, nil
}

// makeRoom moves a long text to a region that fits any header, and if need be to one that
// fits any record after that too.
func (p *peeker) makeRoom(more int) {
	if needed := len(p.ahead) + more; needed > cap(p.ahead) && len(p.ahead) > 2*longPeek {
		size := MaxHeader + 2*longPeek
		if needed > size {
			size = max(size+record.MaxSize, 2*needed)
		}
		if region, err := offheap.Reserve(size, offheap.SmallPages); err == nil { // else the heap serves
			p.ahead = append(region.Bytes[:0], p.ahead...)
			p.region.Free()
			p.region = region
		}
	}
	p.ahead = slices.Grow(p.ahead, more)
}

// firstLine peeks far enough to know a format by, but does not keep a slow pipe
// waiting once it has sent a line.
func (p *peeker) firstLine() ([]byte, error) {
	const enough = 512
	for n := 1; ; n = len(p.ahead) + 1 {
		head, err := p.Peek(n)
		if len(head) < n || len(head) >= enough || bytes.IndexByte(head, '\n') >= 0 {
			return head, err
		}
	}
}

// Take implements [Text].
func (p *peeker) Take(dst []byte, n int) []byte {
	dst = p.move(dst, n)
	if p.region.Bytes != nil {
		p.ahead = p.move(nil, len(p.ahead))
		p.region.Free()
	}
	return dst
}

// move drops the region's pages as it copies them, so a long header or first row is held once.
func (p *peeker) move(dst []byte, n int) []byte {
	dst = append(make([]byte, 0, len(dst)+n+1), dst...) // slices.Grow would touch each page at once
	for n > 0 {
		step := min(n, longPeek)
		dst, n = append(dst, p.ahead[:step]...), n-step
		if p.skip(step); cap(p.ahead) < cap(p.region.Bytes) {
			offheap.Evict(p.region.Bytes[:(cap(p.region.Bytes)-cap(p.ahead))&^(longPeek-1)])
		}
	}
	return dst
}

// TakeIfEqual implements [Text].
func (p *peeker) TakeIfEqual(known []byte) (bool, error) {
	for done := 0; done < len(known); {
		step := known[done:min(done+longPeek/4, len(known))]
		if text, err := p.Peek(len(step)); err != nil || !bytes.HasPrefix(text, step) {
			p.unread(known[:done])
			return false, err
		}
		p.skip(len(step))
		done += len(step)
	}
	return true, nil
}

func (p *peeker) skip(n int) { p.ahead = p.ahead[n:] }

func (p *peeker) unread(data []byte) { p.ahead = slices.Concat(data, p.ahead) }

func (p *peeker) Read(into []byte) (n int, err error) {
	if len(p.ahead) > 0 {
		n = copy(into, p.ahead)
		p.skip(n)
	} else if err = p.err; err == nil {
		n, p.err = p.from.Read(into)
		err = p.err
	}
	return n, err
}

// exchanger returns the reader behind p if the next bytes can be had by exchanging a
// buffer of the given size with it; or else nil.
func (p *peeker) exchanger(size int) codec.Exchanger {
	if e, ok := p.from.(codec.Exchanger); ok && len(p.ahead) == 0 && p.err == nil && e.CanExchange(size) {
		return e
	}
	return nil
}

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }

// NewText returns a text that is looked at, and then the reader of what was not taken of it.
func NewText(r io.Reader) (Text, io.Reader) {
	p := &peeker{from: r}
	return fileText{peeker: p}, p
}
