package codec

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"io"
	"math/bits"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"linemill/codec/partname"
)

// A Peek returns a stream's first n bytes or more, and fewer only if the stream
// has no more. It may wait for them, so [Detect] asks only for those it needs.
type Peek func(n int) []byte

// has reports whether magic stands at an offset. It stops at the first byte that differs.
func (peek Peek) has(at int, magic string) bool {
	for i := range len(magic) {
		if head := peek(at + i + 1); len(head) <= at+i || head[at+i] != magic[i] {
			return false
		}
	}
	return true
}

// sample returns enough bytes to tell text from binary data. One whole line of text is enough.
func (peek Peek) sample() []byte {
	const enough = 512
	for n := 1; ; {
		head := peek(n)
		if len(head) < n || len(head) >= enough || bytes.IndexByte(head, '\n') >= 0 && IsText(head) {
			return head
		}
		n = len(head) + 1
	}
}

const (
	gzipMagic      = "\x1f\x8b\x08"
	zstdMagic      = "\x28\xb5\x2f\xfd"
	xzMagic        = "\xfd7zXZ\x00"
	lz4Magic       = "\x04\x22\x4d\x18"
	lz4LegacyMagic = "\x02\x21\x4c\x18"
	zlibMagic      = "\x78\x9c"         // at the default level
	snappyMagic    = "\xff\x06\x00\x00" // and then a name, which is Snappy's or S2's
)

// Sniff recognises a codec by a file's first bytes. 16 are enough for any magic number.
func Sniff(head []byte) Codec { return sniff(func(int) []byte { return head }) }

func sniff(peek Peek) Codec {
	switch {
	case peek.has(0, gzipMagic):
		if isBGZF(peek) {
			return BGZF
		}
		return Gzip
	case peek.has(0, zstdMagic):
		return Zstd
	case peek.has(0, xzMagic):
		return XZ
	case peek.has(0, snappyMagic):
		return SnappyFrame
	case peek.has(0, lz4Magic), peek.has(0, lz4LegacyMagic):
		return LZ4Frame
	case peek.has(0, "BZh"): // which may be text
		if peek.has(3, "\n") || !peek.has(4, "1AY&SY") && !peek.has(4, "\x17\x72\x45\x38\x50\x90") {
			return None
		}
		return Bzip2
	case isSkippableFrame(peek): // zstd and lz4 share them
		const farthest = 1 << 20
		if head := peek(8); len(head) >= 8 {
			if size := binary.LittleEndian.Uint32(head[4:]); size < farthest && peek.has(8+int(size), lz4Magic) {
				return LZ4Frame
			}
		}
		return Zstd
	case isZlib(peek):
		return Zlib
	}
	return sniffHadoop(peek)
}

// sniffUnreadable recognises formats that have no reader by their magic numbers.
func sniffUnreadable(peek Peek) Codec {
	switch {
	// LZMA has only its usual settings, then a size that is unknown or plausible, then a zero.
	case peek.has(0, "]\x00") && (peek.has(11, "\xff\xff\x00") || peek.has(11, "\x00\x00\x00")):
		return LZMA
	case peek.has(0, "LZIP\x01") && peek.has(6, "\x00"):
		return Lzip
	case peek.has(0, "\x89LZO\x00"):
		return LZO
	case peek.has(0, "\x82SNAPPY\x00"):
		return SnappyJava
	}
	return None
}

// isZlib decodes a sample if the header could also start a line of text, as "x^" can.
func isZlib(peek Peek) bool {
	if peek.has(0, zlibMagic) {
		return true
	}
	if !peek.has(0, "x\x01") && !peek.has(0, "x^") && !peek.has(0, "x\xda") {
		return false
	}
	head := peek.sample()
	err := new(inflater).zlibMember(&source{buf: head[:min(len(head), sampleSize)]}, io.Discard)
	return err == nil || errors.Is(err, errCutShort) && !IsText(head)
}

var (
	errEmpty    = errors.New("the file is empty")
	errBadStart = errors.New("the file starts as neither that nor text")
)

// Detect returns a file's codec, which may be one that cannot be read. The content
// decides. If the name says compressed, but the content is neither compressed nor
// text, the result is a [DamageError].
func Detect(name string, peek Peek) (Codec, error) {
	found, claimed := cmp.Or(sniff(peek), sniffUnreadable(peek)), ByName(name)
	if found != None || claimed == None {
		return found, nil
	}
	head := peek.sample()
	framing := BySuffix(strings.ToLower(name))
	mayBeFramed := framing == Snappy || framing == LZ4
	_, isPart := partname.Parse(filepath.Base(name))
	switch {
	case !claimed.CanRead() && isSurelyText(head), claimed == SnappyFrame && len(head) == 0:
		return None, nil // Snappy's framing writes nothing for no data
	case !claimed.CanRead():
		return claimed, nil
	case len(head) == 0 && mayBeFramed && isPart:
		return None, nil // a job's empty part has no blocks
	case len(head) == 0:
		return None, &DamageError{claimed, errEmpty}
	case isCutMagic(claimed, head):
		return None, &DamageError{claimed, errCutShort}
	case IsText(head):
		return None, nil
	case mayBeFramed && len(bytes.TrimLeft(head, "\x00")) > len(head)-16: // an empty block is four zeros
		return framing, nil
	}
	return None, &DamageError{claimed, errBadStart}
}

// isSurelyText is stricter than [IsText], mainly because Brotli has no magic number.
// A few bytes of Brotli can pass for text, but they do not end in a newline.
func isSurelyText(head []byte) bool {
	const tooManyToPass = 256
	return IsText(head) && (len(head) == 0 || len(head) >= tooManyToPass || head[len(head)-1] == '\n')
}

// isCutMagic reports whether a whole file is too short to show c's magic number, but agrees with it.
func isCutMagic(c Codec, file []byte) bool {
	start := string(file[:min(len(file), 16)])
	switch c {
	case Bzip2:
		if len(start) > 3 && start[3] != '\n' {
			start = start[:3] + "9" + start[4:] // the level
		}
		return strings.HasPrefix("BZh91AY&SY", start) || strings.HasPrefix("BZh9\x17\x72\x45\x38\x50\x90", start)
	case Zlib:
		return start == "x" || start[0] == 'x' && !utf8.ValidString(start) && hasZlibHeader(file)
	}
	return strings.HasPrefix(map[Codec]string{BGZF: gzipMagic, Zstd: zstdMagic, XZ: xzMagic, LZ4Frame: lz4Magic, SnappyFrame: snappyMagic}[c], start)
}

// sampleSize is the most of a file that a guess looks at.
const sampleSize = 4 << 10

// IsText guesses whether a file that starts with head is text. Text may be in an
// old encoding, or have a few kinds of control character as separators, as NUL
// and Hive's ^A to ^C are. Binary data has more kinds, or has both traits.
func IsText(head []byte) bool {
	if bytes.HasPrefix(head, []byte("\xff\xfe")) || bytes.HasPrefix(head, []byte("\xfe\xff")) {
		return true // UTF-16
	}
	head = head[:min(len(head), sampleSize)]
	const usual = 1<<'\t' | 1<<'\n' | 1<<'\v' | 1<<'\f' | 1<<'\r' | 1<<'\x1b'
	var controls uint32
	isUTF8 := true
	for rest := head; utf8.FullRune(rest); {
		r, size := utf8.DecodeRune(rest)
		if r < ' ' {
			controls |= 1 << r &^ usual
		}
		isUTF8 = isUTF8 && (r != utf8.RuneError || size > 1)
		rest = rest[size:]
	}
	return controls == 0 || isUTF8 && head[0] != 0 && bits.OnesCount32(controls) <= 3
}
