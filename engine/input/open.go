package input

import (
	"bytes"
	"io"
	"os"
	"sync/atomic"

	"linemill/codec"
	"linemill/engine/proc"
	"linemill/spill"
)

// An opened file has had its start read, and knows how to read the rest.
type opened struct {
	File
	decoding Decoding
	syntax   Syntax
	handle   *os.File
	users    atomic.Int32
	snapshot *snapshot // nil unless it is a regular file

	body     *peeker // the decoded bytes after the header
	decoder  io.Closer
	spool    *spill.Spool // holds the start of body, if that was read ahead
	decoders Decoders
	codec    codec.Codec
	isHeavy  bool  // whether its decoder is too large to have one for each worker
	decoded  bool  // whether body is other than the file's own bytes
	skipped  int64 // the bytes before body: byte order mark and header
	hadBOM   bool
	hasText  bool
	endsCR   bool // whether the first line does

	headerLines int64
	lines       lineIndex
}

func (s *Source) openFile(f File, decoders Decoders) (_ *opened, err error) {
	o := &opened{File: f, decoding: s.Decoding, syntax: Lines, handle: os.Stdin, decoders: decoders}
	if f.Path != Stdin {
		if o.handle, err = s.Remote.open(&o.File); err != nil {
			return nil, f.blame(err)
		}
	}
	o.users.Store(1)
	err = o.decode()
	if err == nil {
		err = o.takeHeader(s.Syntax)
	}
	if err != nil {
		o.release()
		return nil, f.blame(err)
	}
	return o, nil
}

func (o *opened) release() {
	if o.users.Add(-1) > 0 {
		return
	}
	if o.decoder != nil {
		_ = o.decoder.Close() // its errors have come from Read
	}
	if o.body != nil {
		o.body.region.Free()
	}
	if o.spool != nil {
		o.spool.Free()
	}
	if o.Path != Stdin {
		_ = o.handle.Close() // it was only read
	}
}

// decode makes body the file's text.
func (o *opened) decode() (err error) {
	if o.snapshot, err = takeSnapshot(o.File, o.handle); err != nil {
		return err
	}
	if o.snapshot != nil {
		o.body = o.snapshot.newPeeker()
	} else {
		proc.WidenPipe(o.handle.Fd(), 1<<20)
		o.body = &peeker{from: o.handle}
	}
	if err := o.decompress(); err != nil {
		return err
	}
	head, err := o.body.firstLine()
	if err != nil {
		return err
	}
	if o.decoding.RefuseBinary {
		if err := refuseBinary(o.Path, head, o.decoding.AllowTables); err != nil {
			return err
		}
	}
	if o.decoding.Unicode {
		if err := o.decodeUnicode(head); err != nil {
			return err
		}
	}
	if o.decoding.LineEnds == nil {
		return nil
	}
	decode, err := o.decoding.LineEnds(o.text())
	if decode != nil {
		o.body = &peeker{from: decode(o.encoded())}
	}
	return err
}

// takeHeader decides the file's syntax, which leaves body at the first record.
func (o *opened) takeHeader(detect func(File, Text) (Syntax, error)) error {
	text, err := o.body.Peek(1)
	line, _, _ := bytes.Cut(text, []byte{'\n'})
	o.hasText, o.endsCR = len(text) > 0, bytes.HasSuffix(line, []byte{'\r'})
	if detect == nil || err != nil {
		return err
	}
	if o.syntax, err = detect(o.File, o.text()); err != nil {
		return err
	}
	o.headerLines, o.skipped = int64(o.syntax.Header.Lines), o.skipped+int64(o.syntax.Header.Size)
	o.endsCR = o.endsCR || bytes.HasSuffix(o.syntax.Header.Text, []byte("\r\n"))
	return nil
}

func (o *opened) text() Text { return fileText{o.body, o.hadBOM} }

type fileText struct {
	*peeker
	hasBOM bool
}

func (t fileText) HasBOM() bool { return t.hasBOM }

func (o *opened) isEmpty() bool { return !o.hasText }

func (o *opened) verify() (err error) {
	if o.snapshot != nil {
		_, err = o.snapshot.verify()
	}
	return o.blame(err)
}
