package input

import (
	"context"
	"io"
	"sync"
	"sync/atomic"

	"linemill/codec"
	"linemill/engine/record"
)

// A Source is some files, and the way to read and cut them. It is cut or scanned once.
type Source struct {
	Files    []File
	Decoding Decoding
	// Syntax decides how a file is read, once it is decoded; nil is [Lines].
	Syntax func(File, Text) (Syntax, error)
	// SplitSize, if not nil, returns the size of a file's next split, given the file's size
	// or UnknownSize, and the size that the split would usually have.
	SplitSize func(fileSize, usual int64) int64
	// Splits, if not 0, is into how many equal shares the input is cut, however small it is.
	Splits int
	// EmptySplits gives an empty file a split, too.
	EmptySplits bool
	// Batch says which files may share a split.
	Batch Batch
	// PathsMatter says that the job reads each record's path, so files share no split unasked.
	PathsMatter bool
	// FeedsHeaders says that a command is given the header, so the files of a batch must have the same.
	FeedsHeaders bool
	// HeaderMemory is what the first file's header takes for the whole job. Files that start
	// with the same long header share it.
	HeaderMemory int
	// Remote is for files that lie on another machine.
	Remote Remote

	opened   []*opened // by Head
	progress atomic.Int64

	sizing     sync.Once
	textSize   int64
	expansions map[codec.Codec]float64 // bytes of text for each byte of a file so named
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
	// LineEnds, if not nil, looks at the text, and may return a decoder of its line ends.
	LineEnds func(Text) (func(io.Reader) io.Reader, error)
}

// Clone returns a source of the same input, which can be cut once more.
func (s *Source) Clone() *Source {
	return &Source{
		Files: s.Files, Decoding: s.Decoding, Syntax: s.Syntax, SplitSize: s.SplitSize, Splits: s.Splits,
		EmptySplits: s.EmptySplits, Batch: s.Batch, PathsMatter: s.PathsMatter, FeedsHeaders: s.FeedsHeaders, HeaderMemory: s.HeaderMemory, Remote: s.Remote,
	}
}

// A Head is how the first file that is not empty starts.
type Head struct {
	File File
	// Decoded says that the file's text is not its own bytes, as if it is compressed.
	Decoded bool
	Syntax
}

// Head returns nil if all files are empty. Call it at most once, before Cut.
func (s *Source) Head() (head *Head, err error) {
	for i := 0; i < len(s.Files) && head == nil; i++ {
		o, err := s.open(i, Decoders{})
		if err != nil {
			return nil, err
		}
		if !o.isEmpty() {
			head = &Head{o.File, o.decoded, o.syntax}
		}
		if o.Info.Mode().IsRegular() && o.Path != Stdin { // it can be opened again, and there may be thousands
			o.release()
			o = nil
		}
		s.opened = append(s.opened, o)
	}
	return head, nil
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
	return s.openFile(s.Files[i], decoders)
}
