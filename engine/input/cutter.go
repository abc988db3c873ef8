package input

import (
	"bytes"
)

// A Cutter finds the places where a file may be cut.
type Cutter interface {
	// Find is shown the file piece by piece. It returns the first place after
	// index from, and is next shown what follows that; or it returns -1.
	Find(data []byte, from int) int
}

// A Jumper is a Cutter that needs no context, so the bytes of a regular file up
// to the wanted place are never read.
type Jumper interface {
	Cutter
	NeedsNoContext()
}

// AfterByte cuts after any such byte.
type AfterByte byte

// NeedsNoContext implements [Jumper].
func (AfterByte) NeedsNoContext() {}

// Find implements [Cutter].
func (b AfterByte) Find(data []byte, from int) int {
	if from < len(data) {
		if i := bytes.IndexByte(data[from:], byte(b)); i >= 0 {
			return from + i + 1
		}
	}
	return -1
}

// AtLines is a [Syntax.NewCutter] for cuts at the end of any line.
func AtLines() Cutter { return AfterByte('\n') }

// AtMultiplesOfLines returns a [Syntax.NewCutter] for records of n lines.
func AtMultiplesOfLines(n int64) func() Cutter {
	return func() Cutter { return &lineCounter{every: n} }
}

type lineCounter struct{ every, seen int64 }

func (c *lineCounter) Find(data []byte, from int) int {
	at := min(from, len(data))
	c.seen += int64(bytes.Count(data[:at], []byte{'\n'}))
	for {
		if at = AfterByte('\n').Find(data, at); at < 0 {
			return -1
		}
		c.seen++
		if c.seen%c.every == 0 {
			return at
		}
	}
}
