package codec

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"math"
	"slices"

	"github.com/klauspost/compress/flate"
)

// BGZF, the gzip of genomics, is a row of gzip members of at most 64 KiB, called
// blocks. Each states its size in its header, so a reader can find the next without
// decoding, and an index can point into the file:
//
//	bgzfHeader | size - 1 (2 bytes) | DEFLATE data | CRC-32 (4) | plain size (4)
//
// An empty block closes the file, which shows that the writer finished.
const (
	bgzfHeader  = gzipMagic + "\x04\x00\x00\x00\x00\x00\xff" + bgzfField
	bgzfField   = "\x06\x00BC\x02\x00"
	bgzfClosing = bgzfHeader + "\x1b\x00\x03\x00\x00\x00\x00\x00\x00\x00\x00\x00"

	// bgzfBlockSize leaves room for data that does not shrink.
	bgzfBlockSize = 0xff00
	// bgzfSegmentSize is about how much plain data one segment holds.
	bgzfSegmentSize = 2 * chunkSize
)

var errNotClosed = errors.New("it is BGZF, and lacks the closing block")

func isBGZF(peek Peek) bool {
	return peek.has(0, gzipMagic+"\x04") && peek.has(len(bgzfHeader)-len(bgzfField), bgzfField)
}

// bgzfSize returns the size of the block that starts data, which has its header.
func bgzfSize(data []byte) int { return 1 + int(binary.LittleEndian.Uint16(data[len(bgzfHeader):])) }

// takeBGZFBlocks takes the next block, and as many more, up to a segment, as are already buffered.
func takeBGZFBlocks(in *source) ([]byte, error) {
	smallest := len(bgzfClosing)
	next := in.peek(smallest)
	if len(next) < smallest {
		return nil, errCutShort
	}
	if bgzfSize(next) < smallest {
		return nil, errBlockSize
	}
	size := bgzfSize(next)
	next = in.peek(size)
	for plain := int64(0); size+smallest <= len(next); {
		plain += int64(statedSize(next[:size]))
		rest := next[size:]
		if plain >= bgzfSegmentSize || !isBGZF(func(int) []byte { return rest }) || bgzfSize(rest) < smallest || bgzfSize(rest) > len(rest) {
			break
		}
		size += bgzfSize(rest)
	}
	return in.take(size)
}

func decodeBGZFBlocks(out io.Writer, blocks []byte) error {
	f := inflaters.Get().(*inflater)
	defer inflaters.Put(f)
	for in := (&source{buf: blocks}); in.pos < len(blocks); {
		end := in.pos + bgzfSize(in.buffered())
		if err := f.gzipMember(in, out); err != nil {
			return err
		}
		if in.pos != end {
			return errBlockSize
		}
	}
	return nil
}

func appendBGZFBlocks(dst, src []byte, deflate *flate.Writer) ([]byte, error) {
	for plain := range slices.Chunk(src, bgzfBlockSize) {
		start := len(dst)
		out := bytes.NewBuffer(append(dst, bgzfHeader+"\x00\x00"...))
		deflate.Reset(out)
		if err := writeAndClose(deflate, plain); err != nil {
			return nil, err
		}
		dst = binary.LittleEndian.AppendUint32(out.Bytes(), crc32.ChecksumIEEE(plain))
		dst = binary.LittleEndian.AppendUint32(dst, uint32(len(plain)))
		size := len(dst) - start
		if size-1 > math.MaxUint16 {
			return nil, errors.New("a BGZF block came out larger than 64 KiB")
		}
		binary.LittleEndian.PutUint16(dst[start+len(bgzfHeader):], uint16(size-1))
	}
	return dst, nil
}
