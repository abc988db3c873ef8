package input

import "linemill/engine/record"

// A Syntax says where a file's records end, and where the file may be cut. Package table
// decides that for most commands.
type Syntax struct {
	Format record.Format
	// Clean, if not nil, changes records in their places, as by dropping the CR of a CRLF.
	Clean record.Transform
	// KeepsCR gives an unended last record the CR that the first has.
	KeepsCR bool
	// Rows, if not nil, is the last transform. It may blame a record with a [*record.Error].
	Rows record.Transform

	// NewCutter says where the file may be cut; if it is nil, nowhere.
	NewCutter func() Cutter
	// Boundary, if not nil, moves each cut on to the start of a record of many lines.
	Boundary Boundary
	// Kind is the reason why the file is not cut, if that was not asked for.
	Kind Kind

	Header Header
}

// Lines is the syntax of text in which each line is a record, and all bytes are data.
var Lines = Syntax{Format: record.Lines, NewCutter: AtLines}

// A Header is all that stands before a file's first record.
type Header struct {
	// Text is the line of column names, or a block such as a VCF's. Each of its lines
	// is ended. It is nil if there is no header.
	Text  []byte
	Names []string
	// Size and Lines are what the text takes of the file, with any title above it.
	Size, Lines int
}

// Text is a file's decoded text, which can be looked at without being consumed.
type Text interface {
	// Peek returns the first n bytes or more; fewer only if there are no more.
	Peek(n int) ([]byte, error)
	// Take appends the first n bytes, which were peeked, to dst, and consumes them.
	Take(dst []byte, n int) []byte
	// TakeIfEqual consumes the start of the text if that is known, without holding a copy.
	TakeIfEqual(known []byte) (bool, error)
	// HasBOM reports whether a byte order mark stood before the text.
	HasBOM() bool
}
