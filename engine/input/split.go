package input

import (
	"context"
	"sync/atomic"

	"linemill/engine/record"
)

// A Split is the input of one map task: whole records, in order.
type Split struct {
	File File // the first, if it spans several
	// Batch is all files, if it spans several.
	Batch []File

	// Offset and Length place the split in its file, after any decompression.
	// Length may be UnknownSize.
	Offset, Length int64
	// Whole says that the split is known to be all of its file; and Kind why, if the
	// file's name or content decided that.
	Whole bool
	Kind  Kind
	// Header is the file's, if the syntax sets one aside. Scan leaves it out.
	Header Header

	// Giants, if not nil, is what Scan waits for before it reads a giant record.
	Giants *record.Pass

	content content
	// Of its bytes, so many were seen by any scan, and so many are in the source's progress.
	seen, counted int64
	progress      *atomic.Int64
}

// content is one of the ways in which a split's bytes are had.
type content interface {
	scan(context.Context, scanRequest) error
	verify() error
	place() Place
	close()
}

// A Place says where a split lies, for people.
type Place struct {
	// Lines count from 1, and are 0 where not known.
	FirstLine, LastLine int64
}

// Scan hands the split's records to sink. A record that is blamed with a
// [*record.Error] goes to skip, or if that is nil, ends the scan as a [*BadRecord].
//
// Scan may be called again, unless the split is from a stream and
// [CutOptions.Rereads] is unset.
func (s *Split) Scan(ctx context.Context, sink record.Sink, skip SkipFunc) error {
	return s.scan(ctx, sink, skip, true)
}

// Survey is a Scan that is no work on the split, and so no progress.
func (s *Split) Survey(ctx context.Context, sink record.Sink, skip SkipFunc) error {
	return s.scan(ctx, sink, skip, false)
}

func (s *Split) scan(ctx context.Context, sink record.Sink, skip SkipFunc, isProgress bool) error {
	var read int64
	return s.content.scan(ctx, scanRequest{sink: sink, skip: skip, giants: s.Giants, onRead: func(size int) {
		read += int64(size)
		if s.seen = max(s.seen, read); isProgress {
			s.countUpTo(read)
		}
	}})
}

func (s *Split) countUpTo(read int64) {
	if read > s.counted {
		s.progress.Add(read - s.counted)
		s.counted = read
	}
}

// Verify returns an error if the file has changed under what Scan handed out.
// After [ErrLastLineGrew], the next Scan is right.
func (s *Split) Verify() error { return s.content.verify() }

// CheckUnread looks for damage in a compressed file that Scan has left half read.
// Only the checksum at its end shows whether what was handed out was right.
func (s *Split) CheckUnread(ctx context.Context) error {
	if w, ok := s.content.(*wholeFiles); ok && !w.isRead {
		return s.Survey(ctx, record.Discard, nil)
	}
	return nil // all of a stream is read as it is cut
}

// MayGrow reports whether Verify could return [ErrLastLineGrew].
func (s *Split) MayGrow() bool {
	m, ok := s.content.(*mapped)
	return ok && m.hasOpenEnd()
}

// Place returns where the split lies. It may read the file up to there.
func (s *Split) Place() Place { return s.content.place() }

// Close releases the split.
func (s *Split) Close() {
	s.countUpTo(s.seen)
	s.content.close()
}
