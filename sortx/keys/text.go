package keys

import (
	"bytes"
	"encoding/binary"
	"slices"
)

func isDigit(c byte) bool  { return c-'0' < 10 }
func isLetter(c byte) bool { return (c|0x20)-'a' < 26 }

// keptBy holds, for each byte, those of the flags -d and -i that do not drop it.
var keptBy = func() (flags [256]Flags) {
	for i := range flags {
		c := byte(i)
		if isLetter(c) || isDigit(c) || IsBlank(c) {
			flags[c] |= Dictionary
		}
		if ' ' <= c && c <= '~' {
			flags[c] |= Printable
		}
	}
	return flags
}()

// appendFiltered applies -d or -i. Given both, -d overrules -i. It writes every byte and then
// steps past those that stay: a branch on each would cost as much as the rest of the sort.
func appendFiltered(dst, text []byte, flags Flags) []byte {
	filter := Printable
	if flags.Has(Dictionary) {
		filter = Dictionary
	}
	end := len(dst)
	dst = slices.Grow(dst, len(text))[:end+len(text)]
	for _, c := range text {
		dst[end] = c
		end += int(-uint64(keptBy[c]&filter) >> 63)
	}
	return dst[:end]
}

// appendFolded applies -f.
func appendFolded(dst, text []byte) []byte {
	for _, c := range text {
		if c-'a' < 26 {
			c -= 'a' - 'A'
		}
		dst = append(dst, c)
	}
	return dst
}

// appendMonth writes the number of the month that text starts with, or 0.
func appendMonth(dst, text []byte) []byte {
	const months = "janfebmaraprmayjunjulaugsepoctnovdec"
	if text = text[PastBlanks(text, 0):]; len(text) >= 3 {
		name := [3]byte{text[0] | 0x20, text[1] | 0x20, text[2] | 0x20}
		for m := range byte(12) {
			if months[3*m:3*m+3] == string(name[:]) {
				return append(dst, m+1)
			}
		}
	}
	return append(dst, 0)
}

// appendVersion writes the order of -V. The empty name, ".", ".." and hidden
// names come first, in that order. Names then compare without their extensions,
// and only if that ties, with them.
func appendVersion(dst, name []byte) []byte {
	switch {
	case len(name) <= 2 && len(bytes.Trim(name, ".")) == 0:
		return append(dst, byte(len(name)))
	case name[0] == '.':
		dst = append(dst, 3)
	default:
		dst = append(dst, 4)
	}
	return appendVersionParts(appendVersionParts(dst, withoutExtensions(name)), name)
}

// withoutExtensions cuts off every final ".ext" that starts with a letter or a
// tilde, and goes on with those or digits. A hidden name's first dot starts none.
func withoutExtensions(name []byte) []byte {
	for {
		i := len(name)
		for i > 0 && (isLetter(name[i-1]) || isDigit(name[i-1]) || name[i-1] == '~') {
			i--
		}
		if i <= 1 || i == len(name) || name[i-1] != '.' || isDigit(name[i]) {
			return name
		}
		name = name[:i-1]
	}
}

// endOfText ranks above a tilde and below all else, so 1.0~rc precedes 1.0.
const endOfText = 2

// versionRanks orders the bytes that are no digits: tilde, letters, the rest.
var versionRanks = func() (ranks [256]byte) {
	next := byte(endOfText)
	for _, letters := range []bool{true, false} {
		for i := range ranks {
			if c := byte(i); isLetter(c) == letters && !isDigit(c) && c != '~' {
				next++
				ranks[c] = next
			}
		}
	}
	ranks['~'] = endOfText - 1
	return ranks
}()

// appendVersionParts writes a name as text and numbers in turn.
func appendVersionParts(dst, name []byte) []byte {
	for {
		for ; len(name) > 0 && !isDigit(name[0]); name = name[1:] {
			dst = append(dst, versionRanks[name[0]])
		}
		dst = append(dst, endOfText)
		var digits []byte
		digits, name = takeDigits(name)
		if digits = bytes.TrimLeft(digits, "0"); len(digits) < 0xff {
			dst = append(dst, byte(len(digits)))
		} else {
			dst = binary.BigEndian.AppendUint32(append(dst, 0xff), uint32(len(digits)))
		}
		dst = append(dst, digits...)
		if len(name) == 0 {
			return append(dst, endOfText)
		}
	}
}
