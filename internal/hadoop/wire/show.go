package wire

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"strconv"
)

// AppendText appends a key or value as Java's toString would give it.
func (t Type) AppendText(dst, data []byte) []byte {
	switch t {
	case Offset:
		return strconv.AppendUint(dst, binary.BigEndian.Uint64(data), 10)
	case Bytes:
		return fmt.Appendf(dst, "% x", data)
	case Typed:
		return appendObject(dst, data)
	}
	return append(dst, data...)
}

func appendObject(dst, object []byte) []byte {
	switch body := object[1:]; object[0] {
	case typeByte:
		return strconv.AppendInt(dst, int64(int8(body[0])), 10)
	case typeBool:
		return strconv.AppendBool(dst, body[0] != 0)
	case typeInt32:
		return strconv.AppendInt(dst, int64(int32(binary.BigEndian.Uint32(body))), 10)
	case typeInt64:
		return strconv.AppendInt(dst, int64(binary.BigEndian.Uint64(body)), 10)
	case typeFloat:
		return AppendFloat(dst, float64(math.Float32frombits(binary.BigEndian.Uint32(body))), 32)
	case typeDouble:
		return AppendFloat(dst, math.Float64frombits(binary.BigEndian.Uint64(body)), 64)
	case typeString:
		return append(dst, body[4:]...)
	case typeVector:
		return append(appendItems(append(dst, '['), body[4:], ", "), ']')
	case typeList:
		return append(appendItems(append(dst, '['), body[:len(body)-1], ", "), ']')
	case typeMap:
		return append(appendItems(append(dst, '{'), body[4:], "=", ", "), '}')
	default:
		return Bytes.AppendText(dst, body[4:])
	}
}

// appendItems puts the separators between the items by turns.
func appendItems(dst, items []byte, separators ...string) []byte {
	for i := 0; len(items) > 0; i++ {
		size, _ := typedSize(items, 0)
		if dst, items = appendObject(dst, items[:size]), items[size:]; len(items) > 0 {
			dst = append(dst, separators[i%len(separators)]...)
		}
	}
	return dst
}

// AppendFloat appends a number of 32 or 64 bits as Java prints it: 3.0, 1.0E7, -2.5E-4.
func AppendFloat(dst []byte, x float64, bits int) []byte {
	switch {
	case math.IsNaN(x):
		return append(dst, "NaN"...)
	case math.IsInf(x, 1):
		return append(dst, "Infinity"...)
	case math.IsInf(x, -1):
		return append(dst, "-Infinity"...)
	}
	format := byte('E')
	if size := math.Abs(x); size == 0 || 1e-3 <= size && size < 1e7 {
		format = 'f'
	}
	digits, exponent, hasExponent := bytes.Cut(strconv.AppendFloat(nil, x, format, -1, bits), []byte("E"))
	dst = append(dst, digits...)
	if !bytes.Contains(digits, []byte(".")) {
		dst = append(dst, ".0"...)
	}
	if hasExponent {
		n, _ := strconv.ParseInt(string(exponent), 10, 64)
		dst = strconv.AppendInt(append(dst, 'E'), n, 10)
	}
	return dst
}
