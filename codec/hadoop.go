package codec

import (
	"encoding/binary"
	"errors"
	"io"
	"slices"

	"github.com/klauspost/compress/s2"
	"github.com/pierrec/lz4/v4"
)

// Hadoop frames Snappy and LZ4 in its own way. A file is a row of blocks:
//
//	plain length | chunk length, chunk | chunk length, chunk | ...
//
// with as many chunks as it takes to reach the plain length. Lengths are four
// bytes, big-endian. There is no checksum.
const (
	hadoopBlockSize = 64 << 10 // what we write; Hadoop's readers take up to 256 KiB
	maxHadoopBlock  = 64 << 20 // what we read; a greater length is taken for damage
)

var errHadoopFraming = errors.New("a block is not in Hadoop's framing")

func (c Codec) decodeHadoop(in *source, out io.Writer) error {
	if n := len(in.peek(4)); n > 0 && n < 4 {
		return errCutShort // padding comes only after a block
	}
	var plain []byte
	for {
		if rest := in.peek(4); len(rest) < 4 {
			return in.skipPadding()
		}
		owed, err := readHadoopLength(in)
		if err != nil {
			return err
		}
		for plain = slices.Grow(plain[:0], owed); owed > 0; {
			size, err := readHadoopLength(in)
			if err != nil {
				return err
			}
			chunk, err := in.take(size)
			if err != nil {
				return err
			}
			n, err := c.decodeChunk(plain[:owed], chunk)
			if err != nil {
				return err
			}
			if _, err := out.Write(plain[:n]); err != nil {
				return err
			}
			owed -= n
		}
	}
}

func readHadoopLength(in *source) (int, error) {
	field, err := in.take(4)
	if err != nil {
		return 0, err
	}
	n := binary.BigEndian.Uint32(field)
	if n > maxHadoopBlock {
		return 0, errHadoopFraming
	}
	return int(n), nil
}

// decodeChunk decodes into the start of dst, and returns how much it filled.
func (c Codec) decodeChunk(dst, chunk []byte) (n int, err error) {
	if c == LZ4 {
		n, err = lz4.UncompressBlock(chunk, dst)
	} else if n, err = s2.DecodedLen(chunk); err == nil && n <= len(dst) {
		_, err = s2.Decode(dst, chunk)
	}
	if err != nil || n > len(dst) {
		return 0, errHadoopFraming
	}
	return n, nil
}

// sniffHadoop decodes the first chunk, since Hadoop's framing has no magic number.
func sniffHadoop(peek Peek) Codec {
	const largest = 1 << 20 // four times Hadoop's default buffer
	if !peek.has(0, "\x00") || len(peek(8)) < 8 {
		return None
	}
	head := peek(8)
	plain, packed := int(binary.BigEndian.Uint32(head)), int(binary.BigEndian.Uint32(head[4:]))
	if plain == 0 || packed == 0 || packed > min(plain+plain/6+32, largest) {
		return None
	}
	head = peek(8 + packed)
	chunk := head[8:min(len(head), 8+packed)]
	if stated, err := s2.DecodedLen(chunk); err == nil && stated == plain && len(chunk) < packed {
		return Snappy // cut short
	}
	room := make([]byte, min(plain, largest))
	for _, c := range []Codec{Snappy, LZ4} {
		if n, _ := c.decodeChunk(room, chunk); n == plain || n >= hadoopBlockSize/2 {
			return c
		}
	}
	return None
}

// appendHadoopBlocks appends src to dst as blocks of one chunk each.
func (c Codec) appendHadoopBlocks(dst, src []byte) ([]byte, error) {
	room := make([]byte, 2*hadoopBlockSize)
	for block := range slices.Chunk(src, hadoopBlockSize) {
		var chunk []byte
		if c == LZ4 {
			n, err := lz4.CompressBlock(block, room, nil)
			if err != nil {
				return nil, err
			}
			chunk = room[:n]
		} else {
			chunk = s2.EncodeSnappy(room, block)
		}
		dst = binary.BigEndian.AppendUint32(dst, uint32(len(block)))
		dst = binary.BigEndian.AppendUint32(dst, uint32(len(chunk)))
		dst = append(dst, chunk...)
	}
	return dst, nil
}
