package table

// This file reads files whose lines end in CR alone, as old Macs and Excel's
// "CSV (Macintosh)" save them.

import (
	"bytes"
	"errors"
	"io"
	"strings"

	"linemill/engine/input"
)

// macSample is how much text must have no other line end than CR.
const macSample = 1 << 20

var errMixedLineEnds = errors.New(`its first lines end in CR alone, and later ones in LF: to end a line at each, convert it with tr '\r' '\n'`)

// findMacLines returns a decoder that turns CR into LF, if the first line that ends does so
// in CR alone and no other is seen to end in LF.
func findMacLines(start input.Text) (func(io.Reader) io.Reader, error) {
	var trial macLines
	seen, atEnd := 0, false
	for seen < macSample && !atEnd {
		text, err := start.Peek(seen + 1)
		if err != nil {
			return nil, err
		}
		text, atEnd = text[seen:min(len(text), macSample)], len(text) == seen
		// Most files are ruled out by their first line.
		if end := bytes.IndexAny(text, "\r\n"); trial.lines == 0 && end >= 0 && text[end] == '\n' && !trial.inQuotes && !bytes.ContainsRune(text[:end], '"') {
			return nil, nil
		}
		if _, err := trial.translate(bytes.Clone(text)); err != nil || trial.hasEnded && trial.lines == 1 {
			return nil, nil
		}
		seen += len(text)
	}
	// A quote that stays open has hidden the LFs of ordinary text.
	endsInQuotes := atEnd && trial.inQuotes
	if trial.lines > 0 && !endsInQuotes && (trial.quotedLFs == 0 || trial.lines > 1) {
		return func(r io.Reader) io.Reader { return &macLines{from: r} }, nil
	}
	return nil, nil
}

// A macLines reader ends lines at CR. An LF may stand in a quoted field of CSV, and
// at the very end, where an editor has added it.
type macLines struct {
	from             io.Reader
	lines, quotedLFs int

	inQuotes, inField, afterCR, hasEnded bool
}

func (m *macLines) Read(p []byte) (int, error) {
	n, readErr := m.from.Read(p)
	n, err := m.translate(p[:n])
	if err != nil {
		return 0, err
	}
	return n, readErr
}

// translate changes text in place, and returns its new length.
func (m *macLines) translate(text []byte) (int, error) {
	for i, c := range text {
		afterCR := m.afterCR
		m.afterCR = false
		switch {
		case m.hasEnded:
			return 0, errMixedLineEnds
		case c == '\r':
			text[i], m.afterCR, m.inField = '\n', true, false
			if !m.inQuotes {
				m.lines++
			}
		case c == '"' && (m.inQuotes || !m.inField):
			m.inQuotes, m.inField = !m.inQuotes, false
		case c == '\n' && !m.inQuotes:
			if !afterCR && m.lines < 2 {
				return 0, errMixedLineEnds
			}
			m.hasEnded = true
		case c == '\n':
			m.quotedLFs++
		default:
			m.inField = strings.IndexByte(UsualSeparators, c) < 0
		}
	}
	if m.hasEnded && len(text) > 0 {
		return len(text) - 1, nil
	}
	return len(text), nil
}
