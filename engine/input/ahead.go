package input

// This file decompresses several files at once.
//
// Splits are numbered in input order, so compressed files must be cut one after
// another. But cutting is quick, and decompressing is not. So while one file is being
// cut, the next few are decompressed into spools, from which they are cut in their turn.

import (
	"bytes"
	"context"
	"io"
	"sync/atomic"

	"linemill/spill"
)

// ReadAhead is the room for files that are decompressed before their turn.
type ReadAhead struct {
	Files  int // at once
	Memory int // for all of them; the rest goes to the disk
}

// maxReadAhead bounds what one file takes of the disk.
const maxReadAhead = 1 << 30

// A lookahead is the files that are being read ahead.
type lookahead struct {
	files map[int]*earlyFile // by index
	next  int                // the first index that has not been considered
}

type earlyFile struct {
	stop atomic.Bool
	done chan struct{}
	file *opened
	err  error
}

// open returns the i'th file, with as much of its text as was read ahead.
func (c *splitter) open(i int) (*opened, error) {
	early := c.ahead.files[i]
	if early == nil {
		return c.source.open(i, c.options.Decoders)
	}
	delete(c.ahead.files, i)
	return early.take()
}

// startReadingAhead starts on the next compressed files, from an index on.
func (c *splitter) startReadingAhead(ctx context.Context, from int) {
	room, ahead := c.options.ReadAhead, &c.ahead
	for ahead.next = max(ahead.next, from); ahead.next < len(c.source.Files) && len(ahead.files) < room.Files; ahead.next++ {
		f := c.source.Files[ahead.next]
		if !f.Info.Mode().IsRegular() || !IsNamedCompressed(f.Path) || c.isBatched(f) || c.needsNoCut(f, c.likelySplits(f)) {
			continue
		}
		if ahead.files == nil {
			ahead.files = map[int]*earlyFile{}
		}
		early := &earlyFile{done: make(chan struct{})}
		ahead.files[ahead.next] = early
		go func() {
			defer close(early.done)
			early.file, early.err = c.source.openFile(f, c.options.Decoders)
			if o := early.file; early.err == nil && o.decoded && !o.isHeavy && o.syntax.NewCutter != nil {
				early.spool(ctx, &spill.Spool{Disk: c.options.Disk, Memory: room.Memory / room.Files})
			}
		}()
	}
}

// likelySplits returns how many splits will be planned for a file, going by its name.
func (c *splitter) likelySplits(f File) int {
	if !c.cutsShares() {
		return 0
	}
	c.source.knownTextSize()
	return int(c.pieces(c.source.estimate(f)))
}

// spool decompresses the file until its turn comes. If the disk fails, the file merely
// waits for its turn.
func (e *earlyFile) spool(ctx context.Context, spool *spill.Spool) {
	o, buffer := e.file, make([]byte, 256<<10)
	var unspooled []byte
	for !e.stop.Load() && ctx.Err() == nil && spool.Size() < maxReadAhead {
		n, readErr := o.body.Read(buffer) // the body gives any error again
		written, err := spool.Write(buffer[:n])
		if err != nil || readErr != nil {
			unspooled = buffer[written:n]
			break
		}
	}
	o.body, o.spool = &peeker{from: io.MultiReader(spool.Reader(), bytes.NewReader(unspooled), o.body)}, spool
}

func (e *earlyFile) take() (*opened, error) {
	e.stop.Store(true)
	<-e.done
	return e.file, e.err
}

// discard closes the files whose turn has not come.
func (l *lookahead) discard() {
	for _, early := range l.files {
		if o, err := early.take(); err == nil {
			o.release()
		}
	}
}
