package table

// This file reads lines of JSON that are shaped like an earlier one.
//
// A program writes each of its lines with the same names in the same order. All that
// stands between two values is then known, and one comparison checks it:
//
//	line    {"id":17,"user":{"name":"Ann"},"paid":3.5}
//	shape   {"id":__,"user":{"name":_____},"paid":___}
//
// No name is scanned or looked up, which spares two fifths of the time of a sum. A line of
// any other shape, or with a mistake, is left to [Paths.Find].

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"slices"
)

const (
	// maxShaped is the longest line whose shape is learnt.
	maxShaped = 16 << 10
	// A shape gains a point for each line that fits it, up to maxScore, and loses one for
	// each that does not. Below 0 it is dropped, and at minScore another is learnt. So a
	// file with no usual shape loses little.
	minScore, firstScore, maxScore = -512, 2, 64
)

// A jsonShape is the shape of recent lines, for one goroutine.
type jsonShape struct {
	steps []shapeStep // the last has no value
	score int
	// entersArrays says that the lengths of arrays are part of the shape. That saves a fifth
	// where they never change, so every other shape tries it.
	entersArrays bool
}

// A shapeStep is some fixed text and the value after it.
type shapeStep struct {
	text        []byte
	words, mask [2]uint64 // the first 16 bytes of text
	node        *pathNode
	depth       int
}

// find is [Paths.Find] for the first size bytes of data. It may look at the rest.
func (s *jsonShape) find(paths *Paths, values []JSONValue, data []byte, size int) ([]JSONValue, error) {
	if s.score > 0 && s.match(values, data, size) {
		s.score = min(s.score+1, maxScore)
		return values, nil
	}
	values, err := paths.Find(values, data[:size])
	if s.score--; err == nil && (s.score < minScore || s.steps == nil) {
		s.learn(paths, data[:size])
	}
	return values, err
}

// match sets the values if the line has the shape, is well formed, and has 32 bytes after it.
func (s *jsonShape) match(values []JSONValue, data []byte, size int) bool {
	clear(values)
	at := 0
	for i := range s.steps {
		step := &s.steps[i]
		start := at + len(step.text)
		if start+32 > len(data) {
			return false
		}
		next := (*[16]byte)(data[at:])
		if (word(next[:])^step.words[0])&step.mask[0]|(word(next[8:])^step.words[1])&step.mask[1] != 0 ||
			len(step.text) > 16 && !bytes.Equal(data[at:start], step.text) {
			return false
		}
		if i == len(s.steps)-1 {
			return start == size
		}
		text := (*[32]byte)(data[start:])
		// Short strings and numbers are read here, to spare two calls.
		found, isPlain := JSONValue{Start: uint32(start), Kind: Literal}, false
		if text[0] == '"' {
			n := firstOf(specialBytes(word(text[1:])), specialBytes(word(text[9:])))
			isPlain, at = text[(n+1)&31] == '"', start+n+2
			found.Start, found.End = uint32(start+1), uint32(at-1)
		} else if text[0]-'1' < 9 {
			low, high := nonDigits(word(text[:])), nonDigits(word(text[8:]))
			n := firstOf(low, high)
			if isPlain = true; text[n&31] == '.' {
				whole := n
				if low == 0 {
					high &= high - 1
				}
				n = firstOf(low&(low-1), high)
				isPlain = n > whole+1
			}
			isPlain, at = isPlain && n < 16 && text[n&31]|0x20 != 'e', start+n
			found.End = uint32(at)
		}
		if !isPlain {
			scanner := jsonScanner{text: data[:size], values: values}
			if at = scanner.value(start, step.node, step.depth); at == failed {
				return false
			}
		} else if step.node != nil && step.node.field > 0 {
			values[step.node.field-1] = found
		}
	}
	return false
}

func word(text []byte) uint64 { return binary.LittleEndian.Uint64(text) }

// firstOf returns the index of the first byte of two words that has a bit set, or 16.
func firstOf(low, high uint64) int {
	n := bits.TrailingZeros64(low)
	return (n + bits.TrailingZeros64(high)&-(n>>6)) >> 3 // a branch would often be mispredicted
}

// learn takes the shape of a well-formed line.
func (s *jsonShape) learn(paths *Paths, line []byte) {
	s.steps, s.score, s.entersArrays = []shapeStep{}, 0, !s.entersArrays
	at := skipSpace(line, 0)
	if at == len(line) || len(line) > maxShaped {
		return
	}
	l := shapeLearner{jsonScanner: jsonScanner{text: bytes.Clone(line), values: make([]JSONValue, paths.count)}, shape: s}
	l.walk(at, &paths.root, 0)
	l.addStep(len(line), nil, 0)
	if !l.repeatsName {
		s.score = firstScore
	}
}

type shapeLearner struct {
	jsonScanner
	shape       *jsonShape
	lastEnd     int // of a value
	seen        []*pathNode
	repeatsName bool // so a later value must undo an earlier one, which match does not do
}

// walk adds the steps of a value, and returns its end.
func (l *shapeLearner) walk(at int, node *pathNode, depth int) int {
	if node != nil {
		l.repeatsName, l.seen = l.repeatsName || slices.Contains(l.seen, node), append(l.seen, node)
	}
	opener := l.text[at]
	if isEntered := opener == '{' || opener == '[' && l.shape.entersArrays; !isEntered || node != nil && node.field > 0 {
		l.addStep(at, node, depth)
		l.lastEnd = l.value(at, node, depth)
		return l.lastEnd
	}
	at = skipSpace(l.text, at+1)
	for index := 0; l.text[at] != opener+('}'-'{'); index++ {
		var child *pathNode
		if opener == '{' {
			child, at = l.memberName(at, node)
		} else if node != nil {
			child = node.item(index)
		}
		if at = skipSpace(l.text, l.walk(at, child, depth+1)); l.text[at] == ',' {
			at = skipSpace(l.text, at+1)
		}
	}
	return at + 1
}

func (l *shapeLearner) addStep(at int, node *pathNode, depth int) {
	step := shapeStep{text: l.text[l.lastEnd:at], node: node, depth: depth}
	for i, c := range step.text[:min(len(step.text), 16)] {
		step.words[i/8] |= uint64(c) << (i % 8 * 8)
		step.mask[i/8] |= 0xff << (i % 8 * 8)
	}
	l.shape.steps = append(l.shape.steps, step)
}
