package wire

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/bits"
	"strings"

	"linemill/engine/record"
)

// An Encoding is a way to put pairs on a pipe.
type Encoding string

// The values of -io.
const (
	TextLines  Encoding = "text"
	KeyOnly    Encoding = "keyonlytext"
	RawBytes   Encoding = "rawbytes"
	TypedBytes Encoding = "typedbytes"
)

// ParseEncoding reads an encoding's name, in any case.
func ParseEncoding(name string) (Encoding, error) {
	switch e := Encoding(strings.ToLower(strings.TrimSpace(name))); e {
	case TextLines, KeyOnly, RawBytes, TypedBytes:
		return e, nil
	}
	return TextLines, fmt.Errorf("unknown encoding %q: want text, keyonlytext, rawbytes or typedbytes", name)
}

// A Pipe is how a command reads or writes pairs.
type Pipe struct {
	Encoding  Encoding
	Separator string // of text
	KeyFields int    // of text that a command writes
}

// Format returns where the pipe's records end.
func (p Pipe) Format() record.Format {
	switch p.Encoding {
	case RawBytes:
		return pairs{RawBytes, rawSize}
	case TypedBytes:
		return pairs{TypedBytes, func(data []byte) (int, error) { return typedSize(data, 0) }}
	}
	return Lines{}
}

// Layout returns the layout of the records that a command writes.
func (p Pipe) Layout() Layout {
	switch p.Encoding {
	case KeyOnly:
		return AllKey(Null)
	case RawBytes:
		return Layout{Key: Bytes, Value: Bytes, form: rawPair}
	case TypedBytes:
		return Layout{Key: Typed, Value: Typed, form: typedPair}
	}
	return Separated(p.Separator, p.KeyFields)
}

// An Encoder rewrites the records of one layout. It holds no state.
type Encoder struct {
	from   Layout
	append func(dst, key, value []byte) []byte
	isLine bool // whether a newline ends what it writes
	// keepsLines says that a line with its separator would come out as it went in.
	keepsLines bool
}

// joining writes key, separator and value on a line.
func joining(from Layout, separator string, show func(Type, []byte, []byte) []byte) Encoder {
	return Encoder{
		from: from, isLine: true, keepsLines: from.form == separated && from.separator == separator,
		append: func(dst, key, value []byte) []byte {
			return show(from.Value, append(show(from.Key, dst, key), separator...), value)
		},
	}
}

// Encoder returns an encoder that writes records for a command to read.
func (p Pipe) Encoder(from Layout) Encoder {
	each := func(write func(Type, []byte, []byte) []byte) Encoder {
		return Encoder{from: from, append: func(dst, key, value []byte) []byte {
			return write(from.Value, write(from.Key, dst, key), value)
		}}
	}
	switch p.Encoding {
	case KeyOnly:
		return Encoder{from: from, isLine: true, append: func(dst, key, _ []byte) []byte { return from.Key.appendPlain(dst, key) }}
	case RawBytes:
		return each(Type.appendRaw)
	case TypedBytes:
		return each(Type.appendTyped)
	}
	return joining(from, p.Separator, Type.appendPlain)
}

// ToValues returns an encoder that writes just the value of each record, on a line.
func ToValues(from Layout) Encoder {
	return Encoder{from: from, isLine: true, append: func(dst, _, value []byte) []byte { return from.Value.appendPlain(dst, value) }}
}

// ToText returns an encoder that writes records as the lines of a part file.
func ToText(from Layout, separator string) Encoder {
	if from.Value == Null {
		separator = ""
	}
	return joining(from, separator, Type.AppendText)
}

// ToStored returns an encoder that gives records the [Stored] layout.
func ToStored(from Layout) Encoder { return Encoder{from: from, append: AppendStored} }

// appendPlain is for a pipe of text, on which binary data goes as it is.
func (t Type) appendPlain(dst, data []byte) []byte {
	if t == Offset {
		return t.AppendText(dst, data)
	}
	return append(dst, data...)
}

// appendRaw writes a length, and then the object as Java serialises it. Serialised
// Text starts with a length of its own, so it ends up with two.
func (t Type) appendRaw(dst, data []byte) []byte {
	if t != Text {
		return appendSized(dst, data)
	}
	inner := appendVInt(make([]byte, 0, 5), uint32(len(data)))
	dst = binary.BigEndian.AppendUint32(dst, uint32(len(inner)+len(data)))
	return append(append(dst, inner...), data...)
}

// appendVInt appends Hadoop's variable-length integer. A small one is itself;
// otherwise the first byte says how many follow.
func appendVInt(dst []byte, n uint32) []byte {
	if n <= math.MaxInt8 {
		return append(dst, byte(n))
	}
	width := (bits.Len32(n) + 7) / 8
	dst = append(dst, byte(0x90-width))
	for i := width - 1; i >= 0; i-- {
		dst = append(dst, byte(n>>(8*i)))
	}
	return dst
}

func (t Type) appendTyped(dst, data []byte) []byte {
	switch t {
	case Typed:
		return append(dst, data...)
	case Offset:
		return append(append(dst, typeInt64), data...)
	case Bytes:
		return appendSized(append(dst, typeBytes), data)
	}
	return appendSized(append(dst, typeString), data)
}
