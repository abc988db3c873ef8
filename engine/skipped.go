package engine

// This file keeps the records that a job skips, which may be most of its input.

import (
	"fmt"
	"io"
	"sync"

	"linemill/spill"
)

const (
	// maxHeldSkipped is how much a task holds of its skipped records before it logs them.
	maxHeldSkipped = 256 << 10
	// skippedOverhead is about what one takes besides its text, with its error.
	skippedOverhead = 512
)

// Skipped is the bad records that a job has dropped.
type Skipped struct {
	Count int

	log     *skipLog
	entries []spill.Extent // in input order
}

// WriteTo writes a line for each record: its file, line number and text, with tabs between.
func (s Skipped) WriteTo(w io.Writer) (written int64, err error) {
	for _, entry := range s.entries {
		lines, err := s.log.spool.ReadExtent(entry)
		if err != nil {
			return written, err
		}
		n, err := w.Write(lines)
		written += int64(n)
		if err != nil {
			return written, err
		}
	}
	return written, nil
}

// A skipLog holds the skipped records of all attempts, in the order in which they came.
type skipLog struct {
	mu    sync.Mutex
	spool spill.Spool
}

// take moves the skipped records that a task's output holds into the log.
func (l *skipLog) take(output *mapOutput) error {
	if len(output.skipped) == 0 {
		return nil
	}
	var lines []byte
	for _, bad := range output.skipped {
		lines = fmt.Appendf(lines, "%s\t%d\t%s\n", bad.File.Path, bad.Line, bad.Text)
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	entry, err := l.spool.Append(lines)
	output.skipped, output.logged = nil, append(output.logged, entry)
	return err
}

func (l *skipLog) free() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.spool.Free()
}

// tooManyBadRecords adds to a bad record's error that no more may be skipped.
func tooManyBadRecords(err error, limit int) error {
	if limit == 0 {
		return err
	}
	return fmt.Errorf("%w, on more bad lines than the %d that may be skipped", err, limit)
}
