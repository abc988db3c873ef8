package decimal

import (
	"bytes"
	"math/big"
)

// Parse reads a number such as 12, -.5 or 1.5e3, with any blanks around it.
func Parse(text []byte) (Number, error) {
	text = bytes.Trim(text, " \t")
	if len(text) > 3*maxDigits {
		return Number{}, errTooLong
	}
	sign, rest := cutSign(text)
	whole, rest := cutDigits(rest)
	var fraction []byte
	if len(rest) > 0 && rest[0] == '.' {
		fraction, rest = cutDigits(rest[1:])
	}
	exponent, rest := cutExponent(rest)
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

func cutSign(text []byte) (sign int, rest []byte) {
	if rest, ok := bytes.CutPrefix(text, []byte("-")); ok {
		return -1, rest
	}
	return 1, bytes.TrimPrefix(text, []byte("+"))
}

func cutDigits(text []byte) (digits, rest []byte) {
	n := 0
	for n < len(text) && text[n]-'0' < 10 {
		n++
	}
	return text[:n], text[n:]
}

// cutExponent leaves the text as it is, unless it starts with a whole exponent.
func cutExponent(text []byte) (exponent int, rest []byte) {
	if len(text) == 0 || text[0]|0x20 != 'e' {
		return 0, text
	}
	sign, rest := cutSign(text[1:])
	digits, rest := cutDigits(rest)
	if len(digits) == 0 {
		return 0, text
	}
	for _, c := range digits {
		exponent = min(exponent*10+int(c-'0'), 10*maxDigits)
	}
	return sign * exponent, rest
}
