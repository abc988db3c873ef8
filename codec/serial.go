package codec

import (
	"io"
	"iter"
)

// A serialReader runs its decoder as a coroutine: only within Read, and only until
// the decoder's next write. So it takes no second core, and queues nothing.
type serialReader struct {
	next   func() ([]byte, bool)
	stop   func()
	unread []byte // of the decoder's own buffer
	err    error
}

func newSerialReader(c Codec, file io.Reader) *serialReader {
	r := &serialReader{}
	r.next, r.stop = iter.Pull(func(yield func([]byte) bool) {
		in := &source{file: file, beforeRead: func() {}}
		if r.err = c.decodeFile(in, yielder(yield)); r.err == nil {
			r.err = io.EOF
		}
	})
	return r
}

func (r *serialReader) Read(p []byte) (int, error) {
	for len(r.unread) == 0 {
		if r.err != nil {
			return 0, r.err
		}
		r.unread, _ = r.next()
	}
	n := copy(p, r.unread)
	r.unread = r.unread[n:]
	return n, nil
}

func (r *serialReader) Close() error {
	r.stop()
	r.unread, r.err = nil, errClosed
	return nil
}

// A yielder is the output of a serialReader's decoder.
type yielder func([]byte) bool

func (yield yielder) Write(data []byte) (int, error) {
	if !yield(data) {
		return 0, errClosed
	}
	return len(data), nil
}

func (yield yielder) addSegment(packed []byte, _ int, decode segmentDecoder) error {
	return decode(yield, packed)
}

func (yielder) isParallel() bool { return false }
