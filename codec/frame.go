package codec

import (
	"encoding/binary"
	"io"

	"github.com/pierrec/lz4/v4"
)

// zstd and lz4 call a member a frame. A frame is a header and then blocks that state
// their sizes, so its end can be found without decoding. Their libraries get one
// frame at a time, and never see what follows the last.

// A sectionSizer is given the start of each section of a frame in turn, and returns
// the section's size. A size of 0 says that the header is cut short.
type sectionSizer func(peek Peek) (size int, isLast bool)

// A frameReader reads from a source to the end of one frame.
type frameReader struct {
	in     *source
	next   sectionSizer
	left   int // of the current section
	isLast bool
}

func (r *frameReader) Read(p []byte) (int, error) {
	if r.left == 0 {
		if r.isLast {
			return 0, io.EOF
		}
		r.left, r.isLast = r.next(r.in.peek)
	}
	n, _ := r.in.Read(p[:min(len(p), r.left)])
	if n == 0 && len(p) > 0 {
		return 0, errCutShort
	}
	r.left -= n
	return n, nil
}

func isSkippableFrame(peek Peek) bool {
	head := peek(1)
	return len(head) > 0 && head[0]&0xf0 == 0x50 && peek.has(1, "\x2a\x4d\x18")
}

// eachFrame calls decode for each frame that is not skippable.
func (s *source) eachFrame(decode func() error) error {
	return s.eachMember(func() error {
		if !isSkippableFrame(s.peek) {
			return decode()
		}
		header, err := s.take(8)
		if err != nil {
			return err
		}
		return s.discard(int64(binary.LittleEndian.Uint32(header[4:])))
	})
}

func decodeLZ4(in *source, out io.Writer) error {
	decoder := lz4.NewReader(nil)
	return in.eachFrame(func() error {
		if Peek(in.peek).has(0, lz4LegacyMagic) { // such a frame ends with the file
			decoder.Reset(in)
		} else if err := in.expect(lz4Magic); err != nil {
			return err
		} else {
			decoder.Reset(&frameReader{in: in, next: lz4Sections()})
		}
		_, err := decoder.WriteTo(out)
		return err
	})
}

func lz4Sections() sectionSizer {
	const hasDictionary, hasChecksum, hasSize, hasBlockChecksums = 1, 4, 8, 16
	var flags byte
	sizeIf := func(flag byte, size int) int { return size * int(flags&flag/flag) }
	isFirst := true
	return func(peek Peek) (int, bool) {
		if isFirst {
			head := peek(5)
			if len(head) < 5 {
				return 0, false
			}
			isFirst, flags = false, head[4]
			return 7 + sizeIf(hasSize, 8) + sizeIf(hasDictionary, 4), false
		}
		head := peek(4)
		if len(head) < 4 {
			return 0, false
		}
		field := binary.LittleEndian.Uint32(head)
		if field == 0 {
			return 4 + sizeIf(hasChecksum, 4), true
		}
		const isStored = 1 << 31
		return 4 + int(field&^isStored) + sizeIf(hasBlockChecksums, 4), false
	}
}
