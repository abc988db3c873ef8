package input

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"

	"linemill/engine/record"
	"linemill/sortx"
)

// A BadRecord is a record of the input that a job cannot take.
type BadRecord struct {
	File File
	Line int64 // from 1
	Text []byte
	// Err is what is wrong with the record; nil if only a command's failure tells.
	Err error
}

func (b *BadRecord) Error() string {
	if b.Err == nil {
		return fmt.Sprintf("%s:%d: the mapper fails on this line", b.File.Name(), b.Line)
	}
	return fmt.Sprintf("%s:%d: %v", b.File.Name(), b.Line, b.Err)
}

func (b *BadRecord) Unwrap() error { return b.Err }

// A SkipFunc is told of a record that a check or the sink has blamed with a
// [*record.Error]. It returns nil to go on without the record, or else the scan's error.
type SkipFunc func(*BadRecord) error

// A scanRequest says where records go.
type scanRequest struct {
	sink   record.Sink
	skip   SkipFunc       // or nil
	giants *record.Pass   // or nil
	onRead func(size int) // is told of each block
}

// A fileScan applies a file's syntax to its blocks, and keeps count of their lines.
type fileScan struct {
	scanRequest
	ctx       context.Context
	file      *opened
	firstLine func() int64
	lines     int64 // before the present block
	sinkErr   error
}

// scanWith calls scan with a sink that applies the file's syntax and then hands on
// to sink. Errors name the file, unless they are the sink's.
func (o *opened) scanWith(ctx context.Context, firstLine func() int64, request scanRequest, scan func(record.Sink) error) error {
	s := &fileScan{ctx: ctx, file: o, scanRequest: request, firstLine: firstLine}
	s.sink = o.syntax.Rows.Into(s.sink)
	cleaned := o.syntax.Clean.Into(record.SinkFunc(s.deliver))
	err := scan(record.SinkFunc(func(b *sortx.Block) error { return s.put(b, cleaned) }))
	if changed := o.verify(); changed != nil {
		return changed // it explains any other error
	}
	if s.sinkErr != nil {
		return s.sinkErr
	}
	if _, isMalformed := errors.AsType[*record.FormatError](err); isMalformed {
		return &Error{File: o.File, Line: firstLine() + s.lines, Err: err}
	}
	return o.blame(err)
}

func (s *fileScan) put(b *sortx.Block, next record.Sink) error {
	o := s.file
	s.onRead(len(b.Data))
	if unended := !b.Packed; unended && o.syntax.KeepsCR && o.endsCR && !bytes.HasSuffix(b.Data, []byte("\r")) {
		b = &sortx.Block{Data: slices.Concat(b.Data, []byte("\r")), Offset: b.Offset}
		b.End(0)
	}
	s.sinkErr = s.ctx.Err()
	if s.sinkErr == nil {
		s.sinkErr = next.Put(b)
	}
	if _, isLines := o.syntax.Format.(record.Terminated); isLines {
		s.lines += int64(len(b.Spans))
	} else {
		s.lines += int64(bytes.Count(b.Data, []byte{'\n'}))
	}
	return s.sinkErr
}

// deliver hands a block to the sink, without the bad records that may be skipped. A sink
// may look at all that it is given before it blames one record. So after a bad record it
// gets a few at a time, or a block of many would take quadratic time.
func (s *fileScan) deliver(block *sortx.Block) error {
	for from, step := 0, len(block.Spans); from < len(block.Spans); {
		some := block
		if from > 0 {
			some = new(block.Narrow(from, min(from+step, len(block.Spans))))
		}
		err := s.sink.Put(some)
		blamed, isBlamed := errors.AsType[*record.Error](err)
		if !isBlamed && err != nil {
			return err
		} else if !isBlamed {
			from, step = from+step, 2*step
			continue
		}
		index := from + blamed.Index
		bad := &BadRecord{File: s.file.File, Line: s.lineOf(block, index), Text: bytes.Clone(block.Record(index)), Err: blamed.Err}
		if s.skip == nil || blamed.IsFatal {
			return bad
		}
		if err := s.skip(bad); err != nil {
			return err
		}
		from, step = index+1, 4
	}
	return nil
}

func (s *fileScan) lineOf(block *sortx.Block, index int) int64 {
	before := index
	if _, isLines := s.file.syntax.Format.(record.Terminated); !isLines {
		before = bytes.Count(block.Data[:block.Spans[index].Start], []byte{'\n'})
	}
	return s.firstLine() + s.lines + int64(before)
}

// scanWhole reads all of the file's records.
func (o *opened) scanWhole(ctx context.Context, request scanRequest) error {
	return o.scanWith(ctx, func() int64 { return o.headerLines + 1 }, request, func(sink record.Sink) error {
		if o.decoded || o.snapshot == nil || o.snapshot.size() > maxBatched {
			return record.ScanReader(o.body, o.skipped, request.giants.Guard(o.syntax.Format), sink)
		}
		text, err := o.body.Peek(int(o.snapshot.size()-o.skipped) + 1)
		if terminator := o.syntax.Format.Terminator(); err == nil && o.snapshot.endsMidLine(terminator) {
			var grew bool
			if grew, err = o.snapshot.verify(); grew { // the last line is still being written
				text = wholeLines(text, terminator)
			}
		}
		if err != nil {
			return err
		}
		return record.Scan(text, o.skipped, o.syntax.Format, sink)
	})
}
