package codec

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/adler32"
	"hash/crc32"
	"io"
)

var errChecksum = errors.New("a checksum does not match")

// decodeGzip makes segments of BGZF blocks, and decodes other members itself.
func decodeGzip(in *source, out output, needsClosing bool) error {
	f := inflaters.Get().(*inflater)
	defer inflaters.Put(f)
	isClosed := true
	err := in.eachMember(func() error {
		if !isBGZF(in.peek) {
			isClosed = true
			return f.gzipMember(in, out)
		}
		blocks, err := takeBGZFBlocks(in)
		if err != nil {
			return err
		}
		isClosed = statedSize(blocks) == 0
		return out.addSegment(blocks, bgzfSegmentSize+chunkSize, decodeBGZFBlocks)
	})
	if err == nil && needsClosing && !isClosed {
		return errNotClosed
	}
	return err
}

// gzipMember decodes one member of RFC 1952.
func (f *inflater) gzipMember(in *source, out io.Writer) error {
	if err := skipGzipHeader(in); err != nil {
		return err
	}
	summed := crcWriter{to: out}
	if err := f.inflate(in, &summed); err != nil {
		return err
	}
	trailer, err := in.take(8)
	if err == nil && (binary.LittleEndian.Uint32(trailer) != summed.crc || statedSize(trailer) != summed.size) {
		return errChecksum
	}
	return err
}

// statedSize returns the plain size, modulo 4 GiB, of the member that ends data.
func statedSize(data []byte) uint32 { return binary.LittleEndian.Uint32(data[len(data)-4:]) }

type crcWriter struct {
	to        io.Writer
	crc, size uint32
}

func (w *crcWriter) Write(p []byte) (int, error) {
	w.crc, w.size = crc32.Update(w.crc, crc32.IEEETable, p), w.size+uint32(len(p))
	return w.to.Write(p)
}

// The flags of a gzip header, which is their fourth byte.
const gzipHasCRC, gzipHasExtra, gzipHasName, gzipHasComment, gzipReserved = 2, 4, 8, 16, 0xe0

func skipGzipHeader(in *source) error {
	const fixedSize, maxSize = 10, 1 << 20
	if err := in.expect(gzipMagic); err != nil {
		return err
	}
	size := fixedSize
	head := in.peek(size + 2) // more than the header, but less than any member
	if len(head) < size+2 {
		return errCutShort
	}
	flags := head[3]
	if flags&gzipReserved != 0 {
		return errNoMember
	}
	if flags&gzipHasExtra != 0 {
		size += 2 + int(binary.LittleEndian.Uint16(head[size:]))
	}
	for _, text := range []byte{gzipHasName, gzipHasComment} {
		for isEnded := flags&text == 0; !isEnded; {
			if head = in.peek(size + 1); len(head) <= size || size > maxSize {
				return errCutShort
			}
			before, _, found := bytes.Cut(head[size:], []byte{0})
			size, isEnded = size+len(before), found
			if found {
				size++
			}
		}
	}
	header, err := in.take(size)
	if err != nil || flags&gzipHasCRC == 0 {
		return err
	}
	want := uint16(crc32.ChecksumIEEE(header))
	stated, err := in.take(2)
	if err == nil && binary.LittleEndian.Uint16(stated) != want {
		return errChecksum
	}
	return err
}

func decodeZlib(in *source, out io.Writer) error {
	f := inflaters.Get().(*inflater)
	defer inflaters.Put(f)
	return in.eachMember(func() error { return f.zlibMember(in, out) })
}

// zlibMember decodes one stream of RFC 1950.
func (f *inflater) zlibMember(in *source, out io.Writer) error {
	header, err := in.take(2)
	if err != nil {
		return err
	}
	if !hasZlibHeader(header) {
		return errNoMember
	}
	sum := adler32.New()
	if err := f.inflate(in, io.MultiWriter(sum, out)); err != nil {
		return err
	}
	trailer, err := in.take(4)
	if err == nil && binary.BigEndian.Uint32(trailer) != sum.Sum32() {
		return errChecksum
	}
	return err
}

// hasZlibHeader looks for DEFLATE, no preset dictionary, and the header's check bits.
func hasZlibHeader(head []byte) bool {
	return len(head) >= 2 && head[0]&0x8f == 8 && head[1]&0x20 == 0 && binary.BigEndian.Uint16(head)%31 == 0
}
