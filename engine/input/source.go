package input

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"linemill/codec"
	"linemill/engine/record"
	"linemill/engine/syntax"
)

// A Source is some files, and the way to read and cut them. It is cut or scanned once.
type Source struct {
	Files    []File
	Decoding Decoding
	// Syntax decides how a file is read, once it is decoded; nil is [syntax.Lines].
	Syntax func(File, syntax.Text) (syntax.Syntax, error)
	// SplitSize, if not nil, returns the size of a file's next split, given the file's size
	// or UnknownSize, and the size that the split would usually have.
	SplitSize func(fileSize, usual int64) int64
	// Splits, if not 0, is into how many equal shares the input is cut, however small it is.
	Splits int
	// EmptySplits gives an empty file a split, too.
	EmptySplits bool
	// Batch says which files may share a split.
	Batch Batch
	// HasHeaders says that Syntax may set headers aside.
	HasHeaders bool
	// SameHeader makes an error of a header that differs from the first file's.
	SameHeader bool
	// Remote is for files that lie on another machine.
	Remote Remote

	opened   []*opened // by Head
	progress atomic.Int64

	sizing     sync.Once
	textSize   int64
	expansions map[codec.Codec]float64 // bytes of text for each byte of a file so named

	mu    sync.Mutex
	first *Head
}

// Decoding says what is taken off a file's bytes to get at its text.
type Decoding struct {
	// CodecBySuffix knows a compressed file by its name and not by its content.
	CodecBySuffix bool
	// RefuseBinary makes an error of a file that is surely no text, such as a zip;
	// unless it is a binary table, and AllowTables is set.
	RefuseBinary, AllowTables bool
	// Unicode drops a byte order mark, and turns UTF-16 that has one into UTF-8.
	Unicode bool
	// MacLines turns CR into LF, in a file whose lines all end in CR alone.
	MacLines bool
}

// Clone returns a source of the same input, which can be cut once more.
func (s *Source) Clone() *Source {
	return &Source{
		Files: s.Files, Decoding: s.Decoding, Syntax: s.Syntax, SplitSize: s.SplitSize, Splits: s.Splits,
		EmptySplits: s.EmptySplits, Batch: s.Batch, HasHeaders: s.HasHeaders, SameHeader: s.SameHeader, Remote: s.Remote,
	}
}

// A Head is how the first file that is not empty starts. All others must have its Fields.
type Head struct {
	File File
	BOM  bool
	// Decoded says that the file's text is not its own bytes, as if it is compressed.
	Decoded bool
	syntax.Syntax
}

// Top returns all that stands before the file's first record.
func (h *Head) Top() []byte {
	if h.BOM {
		return slices.Concat([]byte(BOM), h.Header.Preamble, h.Header.Text)
	}
	return slices.Concat(h.Header.Preamble, h.Header.Text)
}

// Head returns nil if all files are empty. Call it at most once, before Cut.
func (s *Source) Head() (*Head, error) {
	if s.Remote.Head != nil {
		return s.Remote.Head, nil
	}
	for i := range s.Files {
		o, err := s.open(i, Decoders{})
		if err != nil {
			return nil, err
		}
		isEmpty := o.isEmpty()
		if o.Info.Mode().IsRegular() && o.Path != Stdin { // it can be opened again, and there may be thousands
			o.release()
			o = nil
		}
		s.opened = append(s.opened, o)
		if !isEmpty {
			break
		}
	}
	return s.first, nil
}

// Size returns the bytes of all files as stored, or UnknownSize.
func (s *Source) Size() (size int64) {
	for _, f := range s.Files {
		if !f.Info.Mode().IsRegular() {
			return UnknownSize
		}
		size += f.Info.Size()
	}
	return size
}

// Progress returns how many bytes of text the tasks have taken, of [Source.TextSize].
func (s *Source) Progress() int64 { return s.progress.Load() }

// ScanFile reads the i'th file on the caller's goroutine, for work that needs no splits.
func (s *Source) ScanFile(ctx context.Context, i int, giants *record.Pass, sink record.Sink) error {
	o, err := s.open(i, Decoders{})
	if err != nil {
		return err
	}
	defer o.release()
	return o.scanWhole(ctx, scanRequest{sink: sink, giants: giants, onRead: func(size int) { s.progress.Add(int64(size)) }})
}

func (s *Source) open(i int, decoders Decoders) (*opened, error) {
	if i < len(s.opened) && s.opened[i] != nil {
		return s.opened[i], nil
	}
	o, err := s.openUnchecked(s.Files[i], decoders)
	if err != nil {
		return nil, err
	}
	if err := s.checkAgainstFirst(o); err != nil {
		o.release()
		return nil, err
	}
	return o, nil
}

// checkAgainstFirst refuses a file whose fields are not those that the job expects.
func (s *Source) checkAgainstFirst(o *opened) error {
	if o.isEmpty() {
		return nil
	}
	s.mu.Lock()
	if s.first == nil {
		s.first = cmp.Or(s.Remote.Head, &Head{o.File, o.hadBOM, o.decoded, o.syntax})
	}
	first := s.first
	s.mu.Unlock()

	want, got := first.Header, o.syntax.Header
	wantText, gotText := bytes.TrimRight(want.Text, "\r\n\x00"), bytes.TrimRight(got.Text, "\r\n\x00")
	isOneLine := !bytes.ContainsRune(wantText, '\n') && !bytes.ContainsRune(gotText, '\n')
	sameNames := isOneLine && first.Fields.IsTable() && slices.Equal(want.Columns, got.Columns) // however they are quoted
	if s.SameHeader && !sameNames && !bytes.Equal(wantText, gotText) {
		return o.blame(fmt.Errorf("its header %.200q differs from that of %s, %.200q", gotText, first.File.Name(), wantText))
	}
	if first.Fields != o.syntax.Fields {
		return o.blame(fmt.Errorf("its fields end at %q, but those of %s at %q", o.syntax.Fields.Separator, first.File.Name(), first.Fields.Separator))
	}
	return nil
}
