package codec_test

import (
	"bytes"
	"io"
	"testing"

	"linemill/codec"
)

// Each benchmark reports plain bytes a second, on one core.

const benchmarkSize = 4 << 20

// fileKind tells apart the codecs that share a name.
func fileKind(c codec.Codec) string {
	return c.String() + map[codec.Codec]string{codec.BGZF: "-bgzf", codec.LZ4Frame: "-frame"}[c]
}

func BenchmarkRead(b *testing.B) {
	plain := numberedLines(benchmarkSize)
	for _, c := range append([]codec.Codec{codec.XZ}, streamCodecs...) {
		b.Run(fileKind(c), func(b *testing.B) {
			var file []byte
			if c == codec.XZ {
				file = filter(b, "xz -3", plain)
			} else {
				file = pack(b, c, plain, 1)
			}
			b.SetBytes(int64(len(plain)))
			for b.Loop() {
				r, err := c.NewReader(bytes.NewReader(file))
				if err != nil {
					b.Fatal(err)
				}
				if n, err := io.Copy(io.Discard, r); err != nil || n != int64(len(plain)) {
					b.Fatalf("read %d bytes: %v", n, err)
				}
				r.Close()
			}
		})
	}
}

func BenchmarkWrite(b *testing.B) {
	plain := numberedLines(benchmarkSize)
	for _, c := range streamCodecs {
		b.Run(fileKind(c), func(b *testing.B) {
			b.SetBytes(int64(len(plain)))
			for b.Loop() {
				pack(b, c, plain, 1)
			}
		})
	}
}

// BenchmarkBlock compresses and decompresses a block of a spill.
func BenchmarkBlock(b *testing.B) {
	plain := numberedLines(64 << 10)
	for _, c := range blockCodecs {
		b.Run(c.String(), func(b *testing.B) {
			compressor, packed, unpacked := codec.Compressor{Codec: c}, []byte(nil), make([]byte, len(plain))
			b.SetBytes(int64(len(plain)))
			for b.Loop() {
				var err error
				if packed, err = compressor.Compress(packed[:0], plain); err == nil {
					err = c.Decompress(unpacked, packed)
				}
				if err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
