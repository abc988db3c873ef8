package decimal

import (
	"encoding/binary"
	"math/big"
)

// AppendEncoded writes the scale, with a bit that says if the integer is big, and the integer.
func (d Number) AppendEncoded(dst []byte) []byte {
	if d.big == nil {
		return binary.AppendVarint(binary.AppendUvarint(dst, uint64(d.scale)<<1), d.small)
	}
	magnitude := d.big.Bytes()
	dst = binary.AppendVarint(binary.AppendUvarint(dst, uint64(d.scale)<<1|1), int64(d.big.Sign()*len(magnitude)))
	return append(dst, magnitude...)
}

// CutEncoded reads what [Number.AppendEncoded] wrote, and returns the rest.
func CutEncoded(encoded []byte) (_ Number, rest []byte) {
	header, n := binary.Uvarint(encoded)
	integer, m := binary.Varint(encoded[n:])
	if rest = encoded[n+m:]; header&1 == 0 {
		return Number{small: integer, scale: int(header >> 1)}, rest
	}
	size := max(integer, -integer)
	value := new(big.Int).SetBytes(rest[:size])
	if integer < 0 {
		value.Neg(value)
	}
	return Number{big: value, scale: int(header >> 1)}, rest[size:]
}
