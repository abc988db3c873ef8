package table

// This file reads one line of JSON Lines. A single pass both checks all of the line
// and notes where the wanted values lie; nothing is decoded that is not wanted.
// A library that validates and then looks up each path reads the line several times.

import (
	"encoding/binary"
	"math/bits"
	"slices"
)

// A JSONValue is where a value lies in its record; a string's quotes are left out.
type JSONValue struct {
	Start, End uint32
	Kind       JSONKind
}

// A JSONKind says how to read a [JSONValue].
type JSONKind uint8

const (
	Absent  JSONKind = iota
	Literal          // its bytes are its text; null has none
	Escaped          // a string with a backslash in it
)

// maxJSONDepth keeps a line of brackets from exhausting the stack.
const maxJSONDepth = 10_000

// Find checks a record, and returns the value of each path, reusing the given slice.
// An empty line has none of them. Of two members with one name, the last counts.
func (p *Paths) Find(values []JSONValue, record []byte) ([]JSONValue, error) {
	values = slices.Grow(values[:0], p.count)[:p.count]
	clear(values)
	at := skipSpace(record, 0)
	if at == len(record) {
		return values, nil
	}
	s := jsonScanner{text: record, values: values}
	end := s.value(at, &p.root, 0)
	if end >= 0 {
		end = skipSpace(record, end)
	}
	if end == len(record) {
		return values, nil
	}
	if end >= 0 {
		s.fail(end, "text after the value")
	}
	clear(values)
	return values, &JSONError{Problem: s.problem, Byte: s.failedAt + 1, Start: string(record[:min(len(record), sampleSize)])}
}

// A jsonScanner's methods take the start of something, and return its end, or failed.
type jsonScanner struct {
	text     []byte
	values   []JSONValue
	problem  string
	failedAt int
}

const failed = -1

func (s *jsonScanner) fail(at int, problem string) int {
	if at >= len(s.text) {
		at, problem = len(s.text)-1, "the line is cut short"
	}
	s.problem, s.failedAt = problem, at
	return failed
}

// peek returns the byte at an index, or 0 past the end.
func peek(text []byte, at int) byte {
	if uint(at) < uint(len(text)) {
		return text[at]
	}
	return 0
}

func skipSpace(text []byte, at int) int {
	for ; at < len(text); at++ {
		if c := text[at]; c > ' ' || c != ' ' && c != '\t' && c != '\r' && c != '\n' {
			break
		}
	}
	return at
}

// value reads any value. The node is nil where no path leads.
func (s *jsonScanner) value(at int, node *pathNode, depth int) (end int) {
	found := JSONValue{Start: uint32(at), Kind: Literal}
	switch c := peek(s.text, at); c {
	case '"':
		end, found.Kind = s.string(at)
		found.Start, found.End = uint32(at+1), uint32(end-1)
	case '{', '[':
		end = s.container(at, node, depth+1)
		found.End = uint32(end)
	case 'n':
		end, found.End = s.word(at, "null"), found.Start
	case 't':
		end = s.word(at, "true")
		found.End = uint32(end)
	case 'f':
		end = s.word(at, "false")
		found.End = uint32(end)
	case 'N': // this and the infinities are not JSON, but Python and DuckDB write them
		end = s.word(at, "NaN")
		found.End = uint32(end)
	default:
		end = s.number(at)
		found.End = uint32(end)
	}
	if node != nil && node.field > 0 {
		s.values[node.field-1] = found
	}
	return end
}

// container reads an object or an array.
func (s *jsonScanner) container(at int, node *pathNode, depth int) int {
	if depth > maxJSONDepth {
		return s.fail(at, "nesting past the limit of 10,000 levels")
	}
	text := s.text
	closer := text[at] + ('}' - '{') // ] is as far from [
	at = skipSpace(text, at+1)
	if peek(text, at) == closer {
		return at + 1
	}
	for index := 0; ; index++ {
		var child *pathNode
		if closer == '}' {
			child, at = s.memberName(at, node)
		} else if node != nil {
			child = node.item(index)
		}
		if at == failed {
			return failed
		}
		if child != nil && child.children != nil {
			child.forget(s.values) // an earlier member may have had this name
		}
		at = s.value(at, child, depth)
		if at == failed {
			return failed
		}
		at = skipSpace(text, at)
		switch peek(text, at) {
		case ',':
			at = skipSpace(text, at+1)
		case closer:
			return at + 1
		default:
			return s.fail(at, "a comma or a closing bracket is missing")
		}
	}
}

// memberName reads a name and its colon, and returns the node of that member, if any.
func (s *jsonScanner) memberName(at int, parent *pathNode) (child *pathNode, end int) {
	text := s.text
	if at+16 <= len(text) { // most names are short and plain, and have no space before their colon
		start := (*[16]byte)(text[at:])
		size := bits.TrailingZeros64(specialBytes(binary.LittleEndian.Uint64(start[1:]))) / 8 & 15
		if start[0] == '"' && start[(size+1)&15] == '"' && start[(size+2)&15] == ':' {
			if parent != nil {
				child = parent.member(start[1 : size+1])
			}
			return child, skipSpace(text, at+size+3)
		}
	}
	if peek(text, at) != '"' {
		return nil, s.fail(at, "a name in double quotes is missing")
	}
	end, kind := s.string(at)
	if end == failed {
		return nil, failed
	}
	if parent != nil {
		name := text[at+1 : end-1]
		if kind == Escaped {
			name = appendUnescaped(nil, name)
		}
		child = parent.member(name)
	}
	end = skipSpace(text, end)
	if peek(text, end) != ':' {
		return nil, s.fail(end, "a colon is missing")
	}
	return child, skipSpace(text, end+1)
}

const ones, tops = 0x0101010101010101, 0x8080808080808080

// specialBytes has the top bit set of the first quote, backslash or control character among
// eight bytes, and none before that.
func specialBytes(word uint64) uint64 {
	return (((word ^ '"'*ones) - ones) | ((word ^ '\\'*ones) - ones) | (word - ' '*ones)) &^ word & tops
}

func (s *jsonScanner) string(at int) (end int, kind JSONKind) {
	text, kind := s.text, Literal
	for at++; ; {
		for ; at+8 <= len(text); at += 8 {
			if special := specialBytes(binary.LittleEndian.Uint64(text[at:])); special != 0 {
				at += bits.TrailingZeros64(special) / 8
				break
			}
		}
		switch c := peek(text, at); {
		case c == '"':
			return at + 1, kind
		case c == '\\':
			size := escapeSize(text[at:])
			if size == 0 {
				return s.fail(at+1, "a bad escape"), kind
			}
			at, kind = at+size, Escaped
		case c < ' ':
			return s.fail(at, "a control character in a string"), kind
		default:
			at++
		}
	}
}

func (s *jsonScanner) word(at int, word string) int {
	if end := at + len(word); end <= len(s.text) && string(s.text[at:end]) == word {
		return end
	}
	return s.fail(at, "no JSON value")
}

func (s *jsonScanner) number(start int) int {
	text, at := s.text, start
	if peek(text, at) == '-' {
		at++
	}
	if peek(text, at) == 'I' {
		return s.word(at, "Infinity")
	}
	end := skipDigits(text, at)
	isValid := end == at+1 || end > at && text[at] != '0'
	if peek(text, end) == '.' {
		at = end + 1
		end = skipDigits(text, at)
		isValid = isValid && end > at
	}
	if peek(text, end)|0x20 == 'e' {
		at = end + 1
		if sign := peek(text, at); sign == '+' || sign == '-' {
			at++
		}
		end = skipDigits(text, at)
		isValid = isValid && end > at
	}
	if !isValid {
		return s.fail(start, "no JSON value")
	}
	return end
}

// nonDigits has the top bit set of each of eight bytes that is no digit, up to the first
// that is not ASCII.
func nonDigits(word uint64) uint64 {
	word ^= '0' * ones
	return (word | (word + 0x76*ones)) & tops
}

func skipDigits(text []byte, at int) int {
	for ; at+8 <= len(text); at += 8 {
		if others := nonDigits(word(text[at:])); others != 0 {
			return at + bits.TrailingZeros64(others)/8
		}
	}
	for at < len(text) && text[at]-'0' < 10 {
		at++
	}
	return at
}

func (n *pathNode) member(name []byte) *pathNode {
	for _, child := range n.children {
		if child.name == string(name) && child.index < 0 {
			return child
		}
	}
	return nil
}

func (n *pathNode) item(index int) *pathNode {
	for _, child := range n.children {
		if child.index == index {
			return child
		}
	}
	return nil
}

// forget clears the values that were found below a node.
func (n *pathNode) forget(values []JSONValue) {
	for _, child := range n.children {
		if child.field > 0 {
			values[child.field-1] = JSONValue{}
		}
		child.forget(values)
	}
}
