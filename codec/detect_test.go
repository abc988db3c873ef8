package codec_test

import (
	"bytes"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"linemill/codec"
)

// detect shows Detect only the bytes that it asks for, and returns whether it asked for more than there are.
func detect(name string, file []byte) (c codec.Codec, waited bool, err error) {
	c, err = codec.Detect(name, func(n int) []byte {
		waited = waited || n > len(file)
		return file[:min(n, len(file))]
	})
	return c, waited, err
}

// read decodes a file as a command would.
func read(name string, file []byte) ([]byte, error) {
	c, err := codec.Detect(name, func(int) []byte { return file })
	if err != nil {
		return nil, err
	}
	return unpack(c, file)
}

func isUnsupported(err error, cause string) bool {
	_, ok := errors.AsType[*codec.UnsupportedError](err)
	return ok && strings.Contains(err.Error(), cause)
}

func TestFormatsWithoutAReaderAreRefused(t *testing.T) {
	for command, c := range map[string]codec.Codec{
		"xz --format=lzma -0": codec.LZMA, "lzip -0": codec.Lzip, "lzop": codec.LZO, "brotli -c": codec.Brotli, "brotli -c -0": codec.Brotli,
	} {
		t.Run(command, func(t *testing.T) {
			names := []string{"a" + c.Suffix(), "-", "a.xz"}
			if c == codec.Brotli { // which only its name gives away
				names = names[:1]
			}
			for _, size := range []int{0, 1, 50, 20_000} {
				file := filter(t, command, numberedLines(size))
				for _, name := range names {
					if _, err := read(name, file); !isUnsupported(err, c.UnpackCommand()) {
						t.Errorf("%d bytes as %s: got %v", size, name, err)
					}
				}
			}
		})
	}
	if _, err := read("a.snappy", []byte("\x82SNAPPY\x00\x00\x00\x00\x01")); !isUnsupported(err, "snappy-java") {
		t.Errorf("Java's framing of Snappy: got %v", err)
	}
}

func TestTextIsReadUnderTheNameOfAFormatWithoutAReader(t *testing.T) {
	for _, text := range []string{"", "a\n", "caf\xe9\n", "LZIP\x01a\x01b\n", "]\x00a\x00\n", strings.Repeat("no end ", 50)} {
		for _, name := range []string{"hosts.br", "000001.SZ", "a.lz"} {
			if got, err := read(name, []byte(text)); err != nil || string(got) != text {
				t.Errorf("%q as %s: got %q, %v", text, name, got, err)
			}
		}
	}
}

func TestASoundFileIsNotCalledDamaged(t *testing.T) {
	plain := numberedLines(3000)
	t.Run("zstd with a dictionary", func(t *testing.T) {
		encoder, err := zstd.NewWriter(nil, zstd.WithEncoderDictRaw(7, plain))
		if err != nil {
			t.Fatal(err)
		}
		file := slices.Concat(pack(t, codec.Zstd, plain, 1), encoder.EncodeAll(plain, nil))
		for _, decoders := range []int{1, 3} {
			if _, err := unpackOn(decoders, codec.Zstd, bytes.NewReader(file)); !isUnsupported(err, "dictionary") {
				t.Errorf("%d decoders: got %v", decoders, err)
			}
		}
	})
	t.Run("xz with a new filter", func(t *testing.T) {
		if _, err := read("a.xz", filter(t, "xz --arm64 --lzma2=preset=0", plain)); !isUnsupported(err, "filter") {
			t.Errorf("got %v", err)
		}
	})
	t.Run("DEFLATE without a header", func(t *testing.T) {
		file, err := (&codec.Compressor{Codec: codec.Gzip}).Compress(nil, plain)
		if err != nil {
			t.Fatal(err)
		}
		if _, err := read("a.deflate", file); err == nil || strings.Contains(err.Error(), "damaged") {
			t.Errorf("got %v", err)
		}
	})
}

func TestContentDecidesTheCodec(t *testing.T) {
	for _, c := range streamCodecs {
		for _, size := range []int{1, 300, 200_000} {
			file := pack(t, c, numberedLines(size), 1)
			for _, name := range []string{"-", "a.gz", "a" + c.Suffix()} {
				if got, _, err := detect(name, file); got != c || err != nil {
					t.Errorf("codec %d, %d bytes, as %s: got %d, %v", c, size, name, got, err)
				}
			}
		}
	}
	skippable := []byte("P*M\x18\n\x00\x00\x000123456789")
	for _, c := range []codec.Codec{codec.Zstd, codec.LZ4Frame} {
		if got, _, _ := detect("-", slices.Concat(skippable, pack(t, c, nil, 1))); got != c {
			t.Errorf("%v after a skippable frame was taken for %v", c, got)
		}
	}
}

func TestALineOfTextIsKnownWithoutWaiting(t *testing.T) {
	for _, line := range []string{
		"\n", "a\n", "x\n", "x^2 + y^2\n", "x\x01y\x02z\n", "x\xda\xa9\n", "BZh\n", "BZh9\n", "P\n", "(\n", "caf\xe9\n", "a\x00b\n", "\xff\xfea\x00\n\x00",
	} {
		for _, name := range []string{"-", "a.gz", "a.bz2", "a.lz4", "a.snappy", "a.xz"} {
			if got, waited, err := detect(name, []byte(line)); got != codec.None || waited || err != nil {
				t.Errorf("%q as %s: got %v, %v; waited: %v", line, name, got, err, waited)
			}
		}
	}
}

func TestANameThatClaimsACodecIsHeldToIt(t *testing.T) {
	for _, c := range streamCodecs {
		file := pack(t, c, mixture(5, 5000), 1)
		bad := [][]byte{make([]byte, 4096), slices.Concat(make([]byte, 64), file[64:]), slices.Concat([]byte("oops"), file[4:])}
		for keep := range 20 {
			bad = append(bad, file[:keep])
		}
		for _, content := range bad {
			found, err := codec.Detect("a"+c.Suffix(), func(int) []byte { return content })
			if err == nil {
				_, err = unpack(found, content)
			}
			if !isDamage(err) {
				t.Errorf("codec %d: %d bytes that start %.20q gave %v", c, len(content), content, err)
			}
		}
	}
}

func TestEmptyPartsAreReadable(t *testing.T) {
	files := map[string][]byte{"out/hadoop.snappy": make([]byte, 4)}
	for _, c := range streamCodecs[:6] {
		files["out/part-00000"+c.Suffix()] = pack(t, c, nil, 1)
	}
	for name, file := range files {
		found, _, err := detect(name, file)
		if err == nil {
			file, err = unpack(found, file)
		}
		if err != nil || len(file) > 0 {
			t.Errorf("%s: got %q, %v", name, file, err)
		}
	}
}
