package input

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"runtime/debug"

	"github.com/edsrzf/mmap-go"
	"golang.org/x/sys/unix"

	"linemill/engine/record"
	"linemill/sortx"
	"linemill/sortx/offheap"
)

// ErrLastLineGrew reports that a file's unended last line, which was handed out,
// has turned out to be only the start of a line.
var ErrLastLineGrew = errors.New("its last line was still being written while the job read it")

// evictStep is how often pages that were read are dropped. They stay in the
// system's cache, but no longer count as this process's memory.
const evictStep = 1 << 20

// mapped is a stretch of a regular file, which is read in place if it can be.
type mapped struct {
	file       *opened
	start, end int64
	maxMapped  int64 // the longest stretch that address space allows
	tookTail   bool  // whether the last scan handed out an unended last line
}

func (m *mapped) hasOpenEnd() bool {
	s := m.file.snapshot
	return m.end == s.size() && s.endsMidLine(m.file.syntax.Format.Terminator())
}

func (m *mapped) scan(ctx context.Context, request scanRequest) error {
	return m.file.scanWith(ctx, m.firstLine, request, func(sink record.Sink) error {
		end, err := m.endOfSettledLines()
		if err != nil || end == m.start {
			return err
		}
		s, format := m.file.snapshot, request.giants.Guard(m.file.syntax.Format)
		from := s.origin + m.start
		lead := from % int64(os.Getpagesize())
		if size := end - m.start; size > smallFile && size <= m.maxMapped {
			if memory, err := mapFile(s.handle, int(lead+end-m.start), mmap.RDONLY, 0, from-lead); err == nil {
				return errors.Join(scanMemory(memory, int(lead), m.start, format, sink), memory.Unmap())
			}
		}
		// A few pages are quicker to copy. FUSE with direct_io maps no file, and ulimit -v no large one.
		return record.ScanReader(io.NewSectionReader(s.reader(), m.start, end-m.start), m.start, format, sink)
	})
}

// mapFile is a variable so that tests can make it fail.
var mapFile = mmap.MapRegion

// scanMemory reads the records after the first lead bytes of a mapping, which lie at an
// offset in their file.
func scanMemory(memory []byte, lead int, offset int64, format record.Format, sink record.Sink) (err error) {
	// Touching a page that the file no longer has raises SIGBUS.
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if p := recover(); p != nil {
			if _, isFault := p.(interface{ Addr() uintptr }); !isFault {
				panic(p)
			}
			err = unix.EIO
		}
	}()

	_ = unix.Madvise(memory, unix.MADV_SEQUENTIAL) // advice only
	evicted := 0
	return record.Scan(memory[lead:], offset, format, record.SinkFunc(func(b *sortx.Block) error {
		b.IsMapped = true
		err := sink.Put(b)
		if done := (lead + int(b.Offset-offset) + len(b.Data)) &^ (evictStep - 1); done > evicted {
			offheap.Evict(memory[evicted:done])
			evicted = done
		}
		return err
	}))
}

// endOfSettledLines leaves out an unended last line if the file has grown since: then
// the line does not lack its newline, but is still being written.
func (m *mapped) endOfSettledLines() (int64, error) {
	m.tookTail = m.hasOpenEnd()
	if !m.tookTail {
		return m.end, nil
	}
	s, terminator := m.file.snapshot, m.file.syntax.Format.Terminator()
	if grew, err := s.verify(); !grew {
		return m.end, err
	}
	m.tookTail = false
	const step = 64 << 10
	buffer := make([]byte, step+len(terminator))
	for to := m.end; to > m.start; to -= step {
		from := max(to-int64(len(buffer)), m.start)
		text, err := readAt(s.reader(), buffer[:to-from], from)
		if lines := wholeLines(text, terminator); err != nil || len(lines) > 0 {
			return from + int64(len(lines)), err
		}
	}
	return m.start, nil
}

func wholeLines(data, terminator []byte) []byte {
	if i := bytes.LastIndex(data, terminator); i >= 0 {
		return data[:i+len(terminator)]
	}
	return nil
}

func (m *mapped) verify() error {
	grew, err := m.file.snapshot.verify()
	if err == nil && grew && m.tookTail {
		err = ErrLastLineGrew
	}
	return m.file.blame(err)
}

func (m *mapped) firstLine() int64 { return m.file.lines.lineAt(m.file.snapshot, m.start) }

func (m *mapped) place() Place {
	first, next := m.firstLine(), m.file.lines.lineAt(m.file.snapshot, m.end)
	switch {
	case first == 0 || next == 0:
		return Place{0, 0}
	case m.hasOpenEnd():
		return Place{first, next}
	}
	return Place{first, next - 1}
}

func (m *mapped) close() { m.file.release() }
