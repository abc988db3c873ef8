package codec

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"math/bits"
	"sync"

	"github.com/dsnet/compress/bzip2"
)

// A bzip2 stream is "BZh", a level, and then bits that are not aligned to bytes:
//
//	block mark, CRC, data | block mark, CRC, data | ... | end mark, CRC of the CRCs
//
// Blocks stand alone but do not state their size. So the walk searches for the next
// mark, and each block is decoded as a stream of its own.
//
// Data could hold a mark by chance. With the checks of what follows a mark, that is
// expected once in a petabyte, and then the block's CRC fails: never a wrong result.
const (
	blockMark, endMark = 0x314159265359, 0x177245385090
	markBits, crcBits  = 48, 32

	maxBzip2Plain  = 900_000
	maxBzip2Packed = 3 << 20 // at 20 bits a symbol, and the tables
)

var errNoMark = errors.New("a block has no end")

func decodeBzip2(in *source, out output) error {
	return in.eachMember(func() error {
		if err := in.expect("BZh"); err != nil {
			return err
		}
		header, err := in.take(4)
		if err != nil {
			return err
		}
		level := header[3]
		if level < '1' || level > '9' {
			return errNoMember
		}
		return walkBzip2Blocks(in, out, level)
	})
}

func walkBzip2Blocks(in *source, out output, level byte) error {
	var streamCRC uint32
	for start := 0; ; { // in bits, from the source's next byte
		size := (start + markBits + crcBits + 7) / 8
		next := in.peek(size)
		if len(next) < size {
			return errCutShort
		}
		mark, crc := bitsAt(next, start, markBits), uint32(bitsAt(next, start+markBits, crcBits))
		switch {
		case mark == endMark && crc == streamCRC:
			in.pos += size
			return nil
		case mark != blockMark:
			return errChecksum
		}
		streamCRC = bits.RotateLeft32(streamCRC, 1) ^ crc
		end, err := findBlockEnd(in, start, streamCRC)
		if err != nil {
			return err
		}
		block := bzip2Block{level: level, start: start, end: end}
		if err := out.addSegment(in.buffered()[:(end+7)/8], 6*chunkSize, block.decode); err != nil {
			return err
		}
		in.pos, start = in.pos+end/8, end%8
	}
}

// bitsAt returns up to 56 bits from a bit offset, the first highest, with zeros past the end.
func bitsAt(data []byte, at, n int) uint64 {
	var word [8]byte
	copy(word[:], data[min(at/8, len(data)):])
	return binary.BigEndian.Uint64(word[:]) << (at % 8) >> (64 - n)
}

// secondBytes has the values that can follow the byte in which a mark starts.
var secondBytes = sync.OnceValue(func() (possible *[256]bool) {
	possible = new([256]bool)
	for shift := range 8 {
		possible[blockMark>>(32+shift)&0xff], possible[endMark>>(32+shift)&0xff] = true, true
	}
	return possible
})

// findBlockEnd returns the bit offset of the mark after the block at start.
func findBlockEnd(in *source, start int, streamCRC uint32) (int, error) {
	// A block starts with a map of the bytes that it uses, where some sets of bytes
	// spell a mark. Each bit of the map's first 16 announces 16 more.
	const mapAt, span = markBits + crcBits + 1 + 24, 15
	next := in.peek(span + 1)
	from := start + mapAt + 16*(1+bits.OnesCount64(bitsAt(next, start+mapAt, 16)))

	possible := secondBytes()
	for i := from / 8; i < maxBzip2Packed; i++ {
		if i+1 >= len(next) {
			if next = in.peek(i + 2); i+1 >= len(next) {
				return 0, errCutShort
			}
		}
		if !possible[next[i+1]] {
			continue
		}
		next = in.peek(i + 7)
		word := bitsAt(next, 8*i, 56)
		for at := max(8*i, from); at < 8*i+8; at++ {
			switch word >> (8*i + 8 - at) & (1<<markBits - 1) {
			case endMark:
				if next = in.peek((at + markBits + crcBits + 7) / 8); uint32(bitsAt(next, at+markBits, crcBits)) == streamCRC {
					return at, nil
				}
			case blockMark: // then a CRC, an unused bit, and a position in the block
				if next = in.peek(i + span); bitsAt(next, at+markBits+crcBits, 1+24) < maxBzip2Plain {
					return at, nil
				}
			}
		}
	}
	return 0, errNoMark
}

// A bzip2Block lies between two bit offsets.
type bzip2Block struct {
	level      byte
	start, end int
}

type bzip2Decoder struct {
	bzip2.Reader
	stream []byte
	buffer [32 << 10]byte
}

var bzip2Decoders = sync.Pool{New: func() any { return new(bzip2Decoder) }}

func (b bzip2Block) decode(out io.Writer, data []byte) error {
	d := bzip2Decoders.Get().(*bzip2Decoder)
	d.stream = b.appendAsStream(d.stream[:0], data)
	if err := d.Reset(bytes.NewReader(d.stream)); err != nil {
		return err
	}
	if _, err := io.CopyBuffer(out, &d.Reader, d.buffer[:]); err != nil {
		return err // and the decoder is dropped: Reset would keep the unread rest of its block
	}
	bzip2Decoders.Put(d)
	return nil
}

// appendAsStream appends a header, the block shifted to start on a byte, and an end mark.
func (b bzip2Block) appendAsStream(dst, data []byte) []byte {
	dst = append(dst, 'B', 'Z', 'h', b.level)
	at := b.start
	for ; at+56 <= b.end; at += 56 {
		dst = binary.BigEndian.AppendUint64(dst, bitsAt(data, at, 56)<<8)
		dst = dst[:len(dst)-1]
	}
	var pending uint64
	var count int
	put := func(value uint64, n int) {
		for pending, count = pending<<n|value, count+n; count >= 8; count -= 8 {
			dst = append(dst, byte(pending>>(count-8)))
		}
	}
	put(bitsAt(data, at, b.end-at), b.end-at)
	put(endMark, markBits)
	put(bitsAt(data, b.start+markBits, crcBits), crcBits) // of one block, the stream's CRC is the block's
	put(0, 7)
	return dst
}
