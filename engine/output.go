package engine

// This file is where mappers and reducers write: to a sorter, or to a part of the job's output.

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"sync"

	"linemill/engine/output"
	"linemill/engine/record"
	"linemill/sortx"
)

// An Output takes records in blocks, or as bytes.
type Output struct {
	record.Sink
	format record.Format
	giants *record.Pass // or nil
	bytes  *byteCounter // nil unless bytes may pass unparsed
}

// Behind returns an output whose records pass through a transform, which may be nil.
func (o Output) Behind(transform record.Transform) Output {
	if transform != nil {
		o.Sink, o.bytes = transform(record.WithoutIndexes(o.Sink)), nil
	}
	return o
}

// Take takes the bytes that write makes, which are records in a format; nil is the job's.
// Bytes that go to a part unchanged are not even cut into records.
func (o Output) Take(format record.Format, write func(io.Writer) error) error {
	if o.bytes != nil {
		defer o.bytes.finish()
		return write(o.bytes)
	}
	scanner := record.NewScanner(0, o.giants.Guard(cmp.Or(format, o.format)), record.WithoutIndexes(o.Sink))
	defer scanner.Free()
	if err := write(scanner); err != nil {
		return err
	}
	return scanner.Finish()
}

// toSink returns an output that is to be sorted.
func (a *Attempt) toSink(sink record.Sink) Output {
	o := Output{Sink: sink, format: a.Plan.job.Format}
	if a.Task.Split != nil {
		o.giants, o.Sink = a.Task.Split.Giants, fromFile(a.Task.Split.File.Path, sink)
	}
	return o
}

// fromFile returns a sink that gives blocks a path.
func fromFile(path string, next record.Sink) record.Sink {
	return record.SinkFunc(func(b *sortx.Block) error {
		b.Path = path
		return next.Put(b)
	})
}

// toPart writes a header to a part, and returns the output for the rest.
func (a *Attempt) toPart(part output.Part, header []byte) (Output, error) {
	var w io.Writer = part
	if a.cached != nil {
		w = io.MultiWriter(part, a.cached.newResult())
	}
	w = a.traceBytes(AtJobOutput, w)
	terminator := a.Plan.job.Format.Terminator()
	o := a.toSink(record.Count(&a.Counts.Output, &record.Writer{To: &byteCounter{to: w, counts: &a.Counts}, Terminator: terminator}))
	o.bytes = &byteCounter{to: w, counts: &a.Counts, terminator: terminator}
	return o, writeHeader(part, header)
}

func writeHeader(part output.Part, header []byte) error {
	if len(header) == 0 {
		return nil
	}
	return output.WriteHeader(part, header)
}

// copyPart writes a task's part from bytes that exist already.
func (e *execution) copyPart(ctx context.Context, task Task, header []byte, body io.Reader) error {
	part, err := e.output.Part(ctx, e.partOf(task), false)
	if err != nil {
		return err
	}
	defer part.Abort()
	if err = writeHeader(part, header); err == nil {
		_, err = io.Copy(part, body)
	}
	if err != nil {
		return err
	}
	return part.Commit()
}

// partOf returns the number of the part that a task writes.
func (e *execution) partOf(task Task) int {
	if only := e.job.Only; only != nil && only.Phase == task.Phase {
		return 0
	}
	return task.Number
}

// A byteCounter counts the bytes of output, and the records if it knows their terminator.
type byteCounter struct {
	to         io.Writer
	counts     *Counts
	terminator []byte
	isUnended  bool
}

func (c *byteCounter) Write(p []byte) (int, error) {
	c.counts.OutputBytes += int64(len(p))
	if len(c.terminator) > 0 && len(p) > 0 {
		c.counts.Output += int64(bytes.Count(p, c.terminator))
		c.isUnended = !bytes.HasSuffix(p, c.terminator)
	}
	return c.to.Write(p)
}

const copySize = 128 << 10

var copyBuffers = sync.Pool{New: func() any { return new([copySize]byte) }}

// ReadFrom lets [io.Copy] take more of a pipe at a time.
func (c *byteCounter) ReadFrom(r io.Reader) (int64, error) {
	buffer := copyBuffers.Get().(*[copySize]byte)
	defer copyBuffers.Put(buffer)
	return io.CopyBuffer(struct{ io.Writer }{c}, r, buffer[:])
}

func (c *byteCounter) finish() {
	if c.isUnended {
		c.counts.Output++
	}
}
