package input

import (
	"bytes"
	"regexp"
)

// BoundaryWindow is how much text a [Boundary] is shown at a time.
const BoundaryWindow = 64 << 10

// A Boundary finds where a record of many lines starts. It is shown the text from the
// start of some line on: BoundaryWindow bytes, or all that is left. It returns the
// start of the line before which to cut; or else how many bytes hold no such place.
type Boundary func(window []byte) (at int, found bool)

// BeforeLines returns the boundary before each line that matches.
func BeforeLines(matches func(line []byte) bool) Boundary {
	return func(window []byte) (at int, found bool) {
		for line := range bytes.Lines(window) {
			if isCutOff := at+len(line) == BoundaryWindow; isCutOff && at > 0 {
				break // the next window starts with this line
			}
			if matches(bytes.TrimRight(line, "\r\n")) {
				return at, true
			}
			at += len(line)
		}
		return at, false
	}
}

// BeforeMatch returns the boundary before each line that a pattern matches.
func BeforeMatch(pattern *regexp.Regexp) Boundary { return BeforeLines(pattern.Match) }

// BeforeFASTAName is the boundary before each sequence.
var BeforeFASTAName = BeforeLines(func(line []byte) bool { return bytes.HasPrefix(line, []byte(">")) })

// BetweenParagraphs is the boundary after a run of blank lines.
func BetweenParagraphs(window []byte) (at int, found bool) {
	afterBlank, lastStart := false, 0
	for line := range bytes.Lines(window) {
		isBlank := len(bytes.TrimRight(line, "\r\n")) == 0
		if afterBlank && !isBlank {
			return at, true
		}
		afterBlank, lastStart, at = isBlank, at, at+len(line)
	}
	if afterBlank && lastStart > 0 {
		return lastStart, false // the next window must see a blank line too
	}
	return at, false
}

// NearBlankLine is BetweenParagraphs if the window has such a place, and else any line.
func NearBlankLine(window []byte) (at int, found bool) {
	if at, found := BetweenParagraphs(window); found {
		return at, true
	}
	return 0, true
}
