package table

// This file decodes the escapes of JSON strings, so that strings compare by value.

import (
	"bytes"
	"encoding/hex"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

const escapeLetters, escapedBytes = `"\/bfnrt`, "\"\\/\b\f\n\r\t"

// AppendTo appends the text of a value of the given record.
func (v JSONValue) AppendTo(dst, record []byte) []byte {
	if v.Kind == Escaped {
		return appendUnescaped(dst, record[v.Start:v.End])
	}
	return append(dst, record[v.Start:v.End]...)
}

// escapeSize returns the length of the escape that text starts with; 0 if it is bad.
func escapeSize(text []byte) int {
	if _, ok := codeUnit(text); ok {
		return len(`\u0000`)
	}
	if strings.IndexByte(escapeLetters, peek(text, 1)) >= 0 {
		return 2
	}
	return 0
}

// codeUnit reads \uXXXX.
func codeUnit(text []byte) (unit rune, ok bool) {
	if len(text) < len(`\u0000`) || text[0] != '\\' || text[1] != 'u' {
		return 0, false
	}
	var decoded [2]byte
	_, err := hex.Decode(decoded[:], text[2:6])
	return rune(decoded[0])<<8 | rune(decoded[1]), err == nil
}

// appendUnescaped decodes a string whose escapes are known to be good.
func appendUnescaped(dst, text []byte) []byte {
	for {
		i := bytes.IndexByte(text, '\\')
		if i < 0 {
			return append(dst, text...)
		}
		dst, text = append(dst, text[:i]...), text[i:]
		r, isUnit := codeUnit(text)
		if !isUnit {
			dst, text = append(dst, escapedBytes[strings.IndexByte(escapeLetters, text[1])]), text[2:]
			continue
		}
		text = text[6:]
		if low, ok := codeUnit(text); ok && utf16.DecodeRune(r, low) != utf8.RuneError {
			r, text = utf16.DecodeRune(r, low), text[6:]
		}
		if utf16.IsSurrogate(r) { // half a pair: U+FFFD would make different strings equal
			dst = append(dst, 0xe0|byte(r>>12), 0x80|byte(r>>6)&0x3f, 0x80|byte(r)&0x3f)
		} else {
			dst = utf8.AppendRune(dst, r)
		}
	}
}
