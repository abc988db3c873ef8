package record

import (
	"cmp"
	"encoding/binary"
	"sort"

	"linemill/sortx"
	"linemill/spill"
)

// A Log is a sink that keeps its records, so that any stretch of them can be read again.
type Log struct {
	spool  spill.Spool
	blocks []loggedBlock
	length int64
	spans  []byte
}

type loggedBlock struct {
	first, offset int64 // the number of its first record, and its place in its file
	size          int
	data, spans   spill.Extent
}

// NewLog returns a log that moves to the disk once it takes the given memory. It must be freed.
func NewLog(disk spill.Disk, memory int) *Log {
	return &Log{spool: spill.Spool{Disk: disk, Memory: memory}}
}

// Free gives back the log's memory and file.
func (l *Log) Free() { l.spool.Free() }

// Len returns the number of records.
func (l *Log) Len() int64 { return l.length }

// Put implements [Sink].
func (l *Log) Put(b *sortx.Block) (err error) {
	logged := loggedBlock{first: l.length, offset: b.Offset, size: len(b.Data)}
	l.spans = l.spans[:0]
	for _, span := range b.Spans {
		l.spans = binary.LittleEndian.AppendUint64(l.spans, uint64(span.End)<<32|uint64(span.Start))
	}
	if logged.data, err = l.spool.Append(b.Data); err == nil {
		logged.spans, err = l.spool.Append(l.spans)
	}
	l.blocks, l.length = append(l.blocks, logged), l.length+int64(len(b.Spans))
	return err
}

// blockOf returns the index of the block that holds a record.
func (l *Log) blockOf(record int64) int {
	return sort.Search(len(l.blocks), func(i int) bool { return l.blocks[i].first > record }) - 1
}

// Before returns a record that lies at least so many bytes before another, or else the first.
func (l *Log) Before(record int64, bytes int) int64 {
	for i := l.blockOf(record) - 1; i >= 0; i-- {
		if bytes -= l.blocks[i].size; bytes <= 0 {
			return l.blocks[i].first
		}
	}
	return 0
}

// Read hands sink the records from one up to another.
func (l *Log) Read(from, to int64, sink Sink) error {
	var b sortx.Block
	for i := l.blockOf(from); from < to; i++ {
		logged := l.blocks[i]
		data, dataErr := l.spool.ReadExtent(logged.data)
		spans, spansErr := l.spool.ReadExtent(logged.spans)
		if err := cmp.Or(dataErr, spansErr); err != nil {
			return err
		}
		b = sortx.Block{Data: data, Spans: b.Spans[:0], Offset: logged.offset}
		for spans = spans[8*(from-logged.first):]; len(spans) > 0 && from < to; spans, from = spans[8:], from+1 {
			b.Spans = append(b.Spans, sortx.Span{Start: binary.LittleEndian.Uint32(spans), End: binary.LittleEndian.Uint32(spans[4:])})
		}
		if err := sink.Put(&b); err != nil {
			return err
		}
	}
	return nil
}
