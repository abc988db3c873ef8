package codec

import (
	"errors"
	"fmt"
	"io"

	"github.com/klauspost/compress/s2"
)

// A DamageError says that a file is not wholly in its format.
type DamageError struct {
	Codec  Codec
	Reason error // not unwrapped, so that it cannot pass for an EOF
}

func (e *DamageError) Error() string {
	// These suffixes are also used for sound files in other framings, which have no magic number.
	if errors.Is(e.Reason, errBadStart) && (e.Codec == Zlib || e.Codec == Snappy || e.Codec == LZ4Frame) {
		return fmt.Sprintf("this is neither text nor %v data in a known framing", e.Codec)
	}
	return fmt.Sprintf("damaged or truncated %v data: %v", e.Codec, e.Reason)
}

// An UnsupportedError says that a file may be sound, but has no decoder here.
type UnsupportedError struct {
	Codec   Codec
	Feature string // what the file has that the decoder lacks; "" if there is no decoder
}

func (e *UnsupportedError) Error() string {
	if e.Feature == "" {
		return fmt.Sprintf("%v data cannot be read: unpack it first, with %s", e.Codec, e.Codec.UnpackCommand())
	}
	return fmt.Sprintf("%v data with %s cannot be read: unpack it first", e.Codec, e.Feature)
}

// NewReader is [Codec.NewParallelReader] with one decoder.
func (c Codec) NewReader(r io.Reader) (io.ReadCloser, error) { return c.NewParallelReader(r, 1) }

// NewParallelReader decompresses r, through all its members and any padding after
// the last. A stream that is damaged or cut short gives a [DamageError], never a
// plain EOF.
//
// With one decoder or none, all work is done within Read. With more, it is done ahead
// of Read: BGZF blocks, bzip2 blocks and zstd frames on that many goroutines, and other
// streams on one. Close must be called. It leaves r open, and does not wait for a read
// of r that is under way.
func (c Codec) NewParallelReader(r io.Reader, decoders int) (io.ReadCloser, error) {
	switch {
	case c == None:
		return io.NopCloser(r), nil
	case c == S2:
		return nil, fmt.Errorf("%v is not a file format", c)
	case !c.CanRead():
		return nil, &UnsupportedError{Codec: c}
	case decoders <= 1:
		return newSerialReader(c, r), nil
	}
	p := newPipeline(c, decoders)
	go p.run(&source{file: r, beforeRead: p.flush})
	return &parallelReader{pipeline: p}, nil
}

// An Exchanger is a reader that can trade a full buffer for an empty one. The caller
// then copies nothing, and so keeps up with many more decoders.
type Exchanger interface {
	// CanExchange waits for data, and reports whether Exchange may now be called with a
	// buffer of this capacity. If not, Read goes on.
	CanExchange(size int) bool
	Exchange(empty []byte) (full []byte)
}

var errClosed = errors.New("the reader is closed")

// An output takes a file's plain data in order: what is written to it, and what its segments decode to.
type output interface {
	io.Writer
	// addSegment has packed decoded, and does not keep that slice. Up to ahead bytes of
	// the segment's plain data may wait for the reader.
	addSegment(packed []byte, ahead int, decode segmentDecoder) error
	// isParallel reports whether addSegment returns before the segment is decoded.
	isParallel() bool
}

// A segmentDecoder decodes a segment: a stretch of a file that needs nothing from the rest.
type segmentDecoder func(out io.Writer, packed []byte) error

// decodeFile returns the file's own read error, if there is one. A decoder sees that
// as an early end, and would report damage.
func (c Codec) decodeFile(in *source, out output) error {
	err := c.decode(in, out)
	if in.err != nil && !errors.Is(in.err, io.EOF) {
		return in.err
	}
	return c.damage(err)
}

func (c Codec) damage(reason error) error {
	if _, isSound := errors.AsType[*UnsupportedError](reason); reason == nil || isSound {
		return reason
	}
	if errors.Is(reason, io.ErrUnexpectedEOF) || errors.Is(reason, io.EOF) {
		reason = errCutShort
	}
	return &DamageError{c, reason}
}

func (c Codec) decode(in *source, out output) error {
	switch c {
	case Gzip, BGZF:
		return decodeGzip(in, out, c == BGZF)
	case Zlib:
		return decodeZlib(in, out)
	case Bzip2:
		return decodeBzip2(in, out)
	case Zstd:
		return decodeZstd(in, out)
	case LZ4Frame:
		return decodeLZ4(in, out)
	case XZ:
		return decodeXZ(in, out)
	case SnappyFrame:
		_, err := io.Copy(out, s2.NewReader(in))
		return err
	}
	return c.decodeHadoop(in, out)
}

// ReaderMemory is about the most that each decoder of [Codec.NewParallelReader]
// holds, with its input and the output that waits to be read. A long window comes
// on top, once for the file: see [Codec.HasLongWindow].
func (c Codec) ReaderMemory() int {
	switch c {
	case None:
		return 0
	case Zstd:
		return 28 << 20
	case Bzip2:
		return 16 << 20
	case XZ, LZ4Frame, SnappyFrame:
		return 12 << 20
	}
	return 3 << 20
}

// usualWindow is the most history that zstd and xz keep at their ordinary levels.
const usualWindow = 8 << 20

// HasLongWindow reports, from a stream's first bytes, whether its reader will hold
// more than the usual few megabytes, as after `zstd --long` or `xz -9`.
func (c Codec) HasLongWindow(head []byte) bool {
	return c == Zstd && zstdWindow(head) > usualWindow || c == XZ && xzWindow(head) > usualWindow
}
