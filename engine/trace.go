package engine

import (
	"io"

	"linemill/engine/record"
	"linemill/sortx"
)

// A Point is a place on the way of a record.
type Point uint8

const (
	AtMapInput Point = iota // as read, before the mapper
	AtMapOutput
	AtCombineOutput
	AtReduceInput // as the reducer's fold wrote it
	AtJobOutput
)

// RecordsTraced shows a block of records at one of the first three points, if the
// job traces. Other tasks wait while it is observed, so look at few of them.
type RecordsTraced struct {
	Task  Task
	Point Point
	Block *sortx.Block
}

// BytesTraced is RecordsTraced for the bytes at the last two, which may stop in
// the middle of a record.
type BytesTraced struct {
	Task  Task
	Point Point
	Bytes []byte
}

func (RecordsTraced) event() {}
func (BytesTraced) event()   {}

func (a *Attempt) traceRecords(point Point, next record.Sink) record.Sink {
	if a.Plan.job.Trace == 0 {
		return next
	}
	return record.SinkFunc(func(b *sortx.Block) error {
		a.events.emit(RecordsTraced{a.Task, point, b})
		return next.Put(b)
	})
}

func (a *Attempt) traceBytes(point Point, next io.Writer) io.Writer {
	if a.Plan.job.Trace == 0 {
		return next
	}
	return tracedWriter{a, point, next}
}

type tracedWriter struct {
	attempt *Attempt
	point   Point
	next    io.Writer
}

func (w tracedWriter) Write(p []byte) (int, error) {
	w.attempt.events.emit(BytesTraced{w.attempt.Task, w.point, p})
	return w.next.Write(p)
}
