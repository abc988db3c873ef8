package wire

import (
	"encoding/binary"
	"fmt"

	"linemill/engine/record"
	"linemill/sortx"
)

// pairs is the format of a binary encoding: a key, then a value.
type pairs struct {
	encoding Encoding
	// size returns the size of the first key or value, or 0 if it is not all there.
	size func(data []byte) (int, error)
}

func (pairs) Terminator() []byte { return []byte{} }

func (p pairs) Cut(spans []sortx.Span, data []byte, final bool) (_ []sortx.Span, used int, packed bool, err error) {
	for len(spans) < record.MaxPerBlock {
		var value int
		key, err := p.size(data[used:])
		if key > 0 {
			value, err = p.size(data[used+key:])
		}
		if err != nil {
			return nil, 0, false, fmt.Errorf("the command's output is not %s: %w", p.encoding, err)
		}
		if value == 0 {
			break
		}
		spans, used = append(spans, sortx.Span{Start: uint32(used), End: uint32(used + key + value)}), used+key+value
	}
	if final && used == 0 {
		err = fmt.Errorf("the command's output ends within a %s record", p.encoding)
	}
	return spans, used, false, err
}

// rawSize returns the size of a four-byte length and what it covers.
func rawSize(data []byte) (int, error) {
	if len(data) < 4 {
		return 0, nil
	}
	size := binary.BigEndian.Uint32(data)
	if size > record.MaxSize {
		return 0, fmt.Errorf("the bytes %q, read as a length, exceed the limit of %d MiB", data[:4], record.MaxSize>>20)
	}
	return within(data, 4+int(size)), nil
}

// within returns size if data has that much, and else 0.
func within(data []byte, size int) int {
	if size > len(data) {
		return 0
	}
	return size
}

// The first byte of a typed object.
const (
	typeBytes = iota
	typeByte
	typeBool
	typeInt32
	typeInt64
	typeFloat
	typeDouble
	typeString
	typeVector
	typeList
	typeMap

	firstCustomType, lastCustomType = 50, 200
	endOfList                       = 255
)

const maxNesting = 1000

var fixedSizes = [...]int{typeByte: 1, typeBool: 1, typeInt32: 4, typeInt64: 8, typeFloat: 4, typeDouble: 8}

// typedSize returns the size of the first typed object. depth is how many containers enclose it.
func typedSize(data []byte, depth int) (int, error) {
	if len(data) == 0 {
		return 0, nil
	}
	switch code := data[0]; {
	case code == typeBytes, code == typeString, firstCustomType <= code && code <= lastCustomType:
		size, err := rawSize(data[1:])
		if size == 0 {
			return 0, err
		}
		return 1 + size, nil
	case code <= typeDouble:
		return within(data, 1+fixedSizes[code]), nil
	case code > typeMap:
		return 0, fmt.Errorf("no type has the code %d", code)
	case depth == maxNesting:
		return 0, fmt.Errorf("it nests deeper than the limit of %d", maxNesting)
	}
	return containerSize(data, depth)
}

func containerSize(data []byte, depth int) (int, error) {
	at, left := 1, int64(-1) // a list has no count
	if data[0] != typeList {
		if at = 5; len(data) < at {
			return 0, nil
		}
		left = int64(binary.BigEndian.Uint32(data[1:]))
		if data[0] == typeMap {
			left *= 2
		}
	}
	for ; left != 0; left-- {
		if left < 0 && at < len(data) && data[at] == endOfList {
			return at + 1, nil
		}
		size, err := typedSize(data[at:], depth+1)
		if size == 0 {
			return 0, err
		}
		at += size
	}
	return at, nil
}
