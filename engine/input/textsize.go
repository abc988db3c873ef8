package input

import (
	"bytes"
	"cmp"
	"io"

	"linemill/codec"
	"linemill/spill"
)

// This file tells how much text a source holds, which for compressed files is an estimate.

const (
	// sampleSize is how much of a compressed file is decoded for an estimate: a whole
	// block of bzip2, unless that hardly shrank.
	sampleSize = 512 << 10
	// maxSampleText ends the sample of a file that shrank a hundredfold.
	maxSampleText = 64 << 20
	// usualExpansion stands in where the sample gives no text.
	usualExpansion = 4
)

// TextSize returns about how many bytes the files hold once they are decompressed, or
// UnknownSize if one is a pipe.
func (s *Source) TextSize() int64 {
	if s.Size() == UnknownSize {
		return UnknownSize
	}
	return s.knownTextSize()
}

// knownTextSize is TextSize without the pipes.
func (s *Source) knownTextSize() int64 {
	s.sizing.Do(func() {
		largest := map[codec.Codec]File{} // a small file's header would skew its sample
		for _, f := range s.Files {
			if c := codec.ByName(f.Path); c != codec.None && f.Info.Mode().IsRegular() && f.Info.Size() > largest[c].Info.Size() {
				largest[c] = f
			}
		}
		s.expansions = map[codec.Codec]float64{}
		for c, f := range largest {
			if handle, err := s.Remote.open(&f); err == nil { // else the job reports it
				s.expansions[c] = expansion(io.NewSectionReader(handle, 0, f.Info.Size()))
				_ = handle.Close() // it was only read
			}
		}
		for _, f := range s.Files {
			s.textSize += s.estimate(f)
		}
	})
	return s.textSize
}

// estimate returns about the size of a file's text, by its name; 0 for a pipe.
// knownTextSize must have been called.
func (s *Source) estimate(f File) int64 {
	if !f.Info.Mode().IsRegular() {
		return 0
	}
	return int64(float64(f.Info.Size()) * cmp.Or(s.expansions[codec.ByName(f.Path)], 1))
}

// textSizeOf returns the size of an opened file's text, an estimate of it, or UnknownSize.
func (s *Source) textSizeOf(o *opened) int64 {
	s.knownTextSize()
	switch {
	case o.snapshot == nil && o.spool != nil: // see [opened.spoolWhole]
		return o.skipped + o.spool.Size()
	case o.snapshot == nil:
		return UnknownSize
	case o.codec == codec.None:
		return o.snapshot.size()
	case codec.ByName(o.Path) != codec.None:
		return s.estimate(o.File)
	}
	return int64(float64(o.snapshot.size()) * expansion(o.snapshot.reader()))
}

// expansion returns how many bytes of text each byte at the start of a file holds.
func expansion(file *io.SectionReader) float64 {
	sample := make([]byte, min(file.Size(), sampleSize))
	n, _ := file.ReadAt(sample, 0) // a task meets any error again
	packed := bytes.NewReader(sample[:n])
	c := codec.Sniff(sample[:n])
	if c == codec.None {
		return 1
	}
	decoder, err := c.NewReader(packed)
	if err != nil {
		return usualExpansion
	}
	text, _ := io.CopyN(io.Discard, decoder, maxSampleText) // the sample ends too soon, by design
	_ = decoder.Close()
	if text == 0 {
		return usualExpansion
	}
	return float64(text) / float64(n)
}

// spoolWhole reads a pipe to its end, to learn its size.
func (o *opened) spoolWhole(spool *spill.Spool) error {
	o.spool = spool
	_, err := io.Copy(spool, o.body)
	o.body = &peeker{from: spool.Reader()}
	return err
}
