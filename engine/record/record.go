// Package record turns bytes into blocks of records, and back.
//
// Files and pipes carry bytes; the sorter and the built-ins want records. A
// [Format] says where records end. [Scan] and [Scanner] apply one, and hand the
// blocks to a [Sink], perhaps through a [Transform] or two. A [Writer] is the sink
// that makes bytes again.
package record

import (
	"errors"
	"fmt"

	"linemill/sortx"
)

const (
	// MaxSize is the length of the longest record.
	MaxSize = 256 << 20
	// MaxPerBlock is the most records that a format may put in a block.
	MaxPerBlock = 64 << 10
)

// ErrTooLong reports a record of more than MaxSize bytes.
var ErrTooLong = fmt.Errorf("a line is longer than the limit of %d MiB", MaxSize>>20)

// A Format is a way to mark the ends of records. It holds no state.
type Format interface {
	// Cut appends to spans the whole records at the start of data, up to
	// MaxPerBlock, and says how many bytes they take. If final is set, no more
	// data follows. packed is as in [sortx.Block].
	Cut(spans []sortx.Span, data []byte, final bool) (_ []sortx.Span, used int, packed bool, err error)
	// Terminator returns what is written after each record.
	Terminator() []byte
}

// A FormatError reports that the next record is not in the format, so that the scan can name its line.
type FormatError struct{ Err error }

func (e *FormatError) Error() string { return e.Err.Error() }
func (e *FormatError) Unwrap() error { return e.Err }

// A Sink takes blocks of records. A block is valid only during the call.
type Sink interface {
	Put(*sortx.Block) error
}

// An Error is how a sink blames one record of the block that it was given. The sink
// has taken all records before that one, and none after it. So the caller can tell
// the record's line, and may go on with the rest of the block.
type Error struct {
	Index int
	Err   error
	// IsFatal says that earlier records were misread too, so dropping this one mends nothing.
	IsFatal bool
}

func (e *Error) Error() string { return e.Err.Error() }
func (e *Error) Unwrap() error { return e.Err }

// WithoutIndexes is a transform for after one that drops or adds records. It strips the
// index from an [*Error], since the earlier transforms would take it for another record's.
func WithoutIndexes(next Sink) Sink {
	return SinkFunc(func(b *sortx.Block) error {
		err := next.Put(b)
		if blamed, ok := errors.AsType[*Error](err); ok {
			return blamed.Err
		}
		return err
	})
}

// Reindex makes an error that blames a record of a block blame the one that it was made of.
func Reindex(err error, sources []int) error {
	if blamed, ok := errors.AsType[*Error](err); ok {
		return &Error{Index: sources[blamed.Index], Err: blamed.Err, IsFatal: blamed.IsFatal}
	}
	return err
}

// A SinkFunc is a function that serves as a Sink.
type SinkFunc func(*sortx.Block) error

// Put calls f.
func (f SinkFunc) Put(b *sortx.Block) error { return f(b) }

// Discard is the sink that keeps nothing.
var Discard Sink = SinkFunc(func(*sortx.Block) error { return nil })

// A Transform changes records on their way to a sink. It is called anew for each
// series of records, so the sink that it returns may keep state.
type Transform func(next Sink) Sink

// Into returns a sink that passes records through the transform, which may be nil.
func (s Transform) Into(next Sink) Sink {
	if s == nil {
		return next
	}
	return s(next)
}

// Then returns a transform that applies s and then after. Either may be nil.
func (s Transform) Then(after Transform) Transform {
	if s == nil {
		return after
	}
	return func(next Sink) Sink { return s(after.Into(next)) }
}

// Rewrite returns a transform that replaces each block by what fill appends to an
// empty one.
func Rewrite(fill func(out, in *sortx.Block) error) Transform {
	return func(next Sink) Sink {
		var out sortx.Block
		return SinkFunc(func(in *sortx.Block) error {
			out.Reset()
			if err := fill(&out, in); err != nil {
				return err
			}
			return next.Put(&out)
		})
	}
}

// Keep returns a transform that passes on the records whose indexes are wanted, in place.
func Keep(wanted func(b *sortx.Block, index int) bool) Transform {
	return func(next Sink) Sink {
		var spans []sortx.Span
		var sources []int
		return SinkFunc(func(b *sortx.Block) error {
			spans, sources = spans[:0], sources[:0]
			for i, span := range b.Spans {
				if wanted(b, i) {
					spans, sources = append(spans, span), append(sources, i)
				}
			}
			return Reindex(next.Put(&sortx.Block{Data: b.Data, Spans: spans, Offset: b.Offset}), sources)
		})
	}
}

// Count returns a sink that adds to n the records that it passes on.
func Count(n *int64, next Sink) Sink {
	return SinkFunc(func(b *sortx.Block) error {
		err := next.Put(b)
		if blamed, ok := errors.AsType[*Error](err); ok {
			*n += int64(blamed.Index)
		} else {
			*n += int64(len(b.Spans))
		}
		return err
	})
}
