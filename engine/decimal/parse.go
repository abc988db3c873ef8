package decimal

import (
	"bytes"
	"math/big"

	"linemill/sortx/keys"
)

// Parse reads a number such as 12, -.5 or 1.5e3, with any blanks around it.
func Parse(text []byte) (Number, error) {
	text = bytes.Trim(text, " \t")
	if len(text) > 3*maxDigits {
		return Number{}, errTooLong
	}
	negative, whole, fraction, exponent, rest := keys.ScanNumber(text)
	sign := 1
	if negative {
		sign = -1
	}
	scale := len(fraction) - exponent
	switch {
	case len(rest) > 0 || len(whole)+len(fraction) == 0:
		return Number{}, ErrNotANumber
	case scale > maxDigits || len(whole)+exponent > maxDigits+wordDigits*2:
		return Number{}, errTooLong
	}

	var room [2 * wordDigits]byte
	digits := append(append(room[:0], whole...), fraction...)
	for ; scale < 0; scale++ {
		digits = append(digits, '0')
	}
	digits = bytes.TrimLeft(digits, "0")
	if len(digits) > wordDigits {
		n, _ := new(big.Int).SetString(string(digits), 10)
		return fromBig(n.Mul(n, big.NewInt(int64(sign))), scale), nil
	}
	d := Number{scale: scale}
	for _, c := range digits {
		d.small = d.small*10 + int64(sign)*int64(c-'0')
	}
	return d, nil
}
