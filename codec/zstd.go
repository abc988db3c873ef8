package codec

import (
	"bytes"
	"errors"
	"io"
	"sync"

	"github.com/klauspost/compress/zstd"
)

const (
	// maxZstdWindow admits the files of `zstd --long=31`, the most it writes.
	maxZstdWindow = 1 << 31

	// A segment takes frames of up to maxZstdSegment bytes, and its decoder may be zstdAhead
	// bytes ahead of the reader. That is enough for a whole frame of pzstd's.
	maxZstdSegment = 4 << 20
	zstdAhead      = 8<<20 + chunkSize
	// Small frames share a segment, until they have this many sections.
	zstdSegmentSections = 16
)

// decodeZstd makes segments of small frames, and decodes other frames as they arrive.
// The first frame is never a segment, since in most files it is the only one.
func decodeZstd(in *source, out output) error {
	isFirst := true
	in.refusesPadding = true // as zstd does: zeros are what a stopped download leaves
	return in.eachFrame(func() error {
		if err := in.expect(zstdMagic); err != nil {
			return err
		}
		if !isFirst && out.isParallel() {
			if size := measureZstdSegment(in); size > 0 {
				frames, _ := in.take(size) // they are buffered
				return out.addSegment(frames, zstdAhead, decodeZstdSegment)
			}
		}
		isFirst = false
		decoders := &zstdDecoders
		if Zstd.HasLongWindow(in.buffered()) {
			decoders = new(sync.Pool) // its decoder is too large to keep
		}
		return decodeZstdFrames(decoders, out, &frameReader{in: in, next: zstdSections()})
	})
}

// measureZstdSegment returns the size of the next frame and of those after it that are
// already buffered, or 0 if the next frame cannot be a segment.
func measureZstdSegment(in *source) int {
	size, sections := measureZstdFrame(in.peek)
	for size > 0 && sections < zstdSegmentSections {
		more, moreSections := measureZstdFrame(func(int) []byte { return in.buffered()[size:] })
		if more == 0 {
			break
		}
		size, sections = size+more, sections+moreSections
	}
	return size
}

// measureZstdFrame returns 0 unless there is a whole, small frame with a usual window.
func measureZstdFrame(peek Peek) (size, sections int) {
	if !peek.has(0, zstdMagic) {
		return 0, 0
	}
	next := zstdSections()
	for isLast := false; !isLast; sections++ {
		var section int
		section, isLast = next(func(n int) []byte { return peek(size + n)[size:] })
		if size += section; section == 0 || size > maxZstdSegment || len(peek(size)) < size {
			return 0, 0
		}
	}
	if zstdWindow(peek(size)) > usualWindow {
		return 0, 0
	}
	return size, sections
}

// zstdSections follows RFC 8878, section 3.1.1.
func zstdSections() sectionSizer {
	var frame zstd.Header
	return func(peek Peek) (int, bool) {
		if frame.HeaderSize == 0 {
			for n := len(zstdMagic) + 2; n <= zstd.HeaderMaxSize && len(peek(n)) >= n; n++ {
				if frame.Decode(peek(n)[:n]) == nil {
					return frame.HeaderSize, false
				}
			}
			return 0, false
		}
		head := peek(3)
		if len(head) < 3 {
			return 0, false
		}
		const oneByteRepeated = 1
		field := int(head[0]) | int(head[1])<<8 | int(head[2])<<16
		isLast, kind, size := field&1 == 1, field>>1&3, field>>3
		if kind == oneByteRepeated {
			size = 1
		}
		if isLast && frame.HasCheckSum {
			size += 4
		}
		return 3 + size, isLast
	}
}

// zstdWindow returns how much history the frame that starts head needs, or 0.
func zstdWindow(head []byte) uint64 {
	var frame zstd.Header
	switch {
	case frame.Decode(head) != nil:
		return 0
	case frame.SingleSegment:
		return frame.FrameContentSize
	}
	return frame.WindowSize
}

var zstdDecoders sync.Pool

func decodeZstdSegment(out io.Writer, frames []byte) error {
	return decodeZstdFrames(&zstdDecoders, out, bytes.NewReader(frames))
}

func decodeZstdFrames(decoders *sync.Pool, out io.Writer, frames io.Reader) (err error) {
	decoder, _ := decoders.Get().(*zstd.Decoder)
	if decoder == nil {
		if decoder, err = zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxZstdWindow)); err != nil {
			return err
		}
	}
	if err := decoder.Reset(frames); err != nil {
		return err
	}
	if _, err := decoder.WriteTo(out); errors.Is(err, zstd.ErrUnknownDictionary) {
		return &UnsupportedError{Zstd, "a dictionary"}
	} else if err != nil {
		return err
	}
	_ = decoder.Reset(nil) // to let go of frames
	decoders.Put(decoder)
	return nil
}
