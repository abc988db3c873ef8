package cluster

// This file gets a map task its share of the input.
//
// Most files go whole to one task, which copies the file and reads it as a local job would. A
// large file is shared: each task gets a stretch of its lines. Each task also reads the file's
// top, so all agree on its header, and on whether the file may be cut at any line. If it may
// not, the first task takes the whole file.

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"

	"linemill/engine/input"
	"linemill/engine/record"
)

// topSize is how much of a file is read to learn its syntax.
const topSize = 4 << 20

func (p *Plan) isWorthSharing(f *File) bool {
	return f.Size > p.TaskSize && !input.IsNamedCompressed(f.Name)
}

// An assignment is the input of a map task.
type assignment struct {
	file   *File
	offset int64
	// lines are those of a shared file that start after offset, and no later than the next
	// task's offset. At offset 0 they include the first line, without its byte order mark.
	lines io.Reader
}

// A share is one task's input, on its own disk.
type share struct {
	path string // "" if the task has nothing to do
	// For a stretch of a file, the copy starts with the file's top, and the task's own
	// lines follow at from.
	from     int64
	topLines int64
}

// fetchShare puts the task's share of a file on its disk. It reads a.lines to the end even if
// it has no use for them, since Hadoop fails a task that does not.
func (t *Task) fetchShare(ctx context.Context, source *input.Source, a assignment) (share, error) {
	f := a.file
	if f.IsShared {
		fetched, err := t.fetch(ctx, f, topSize)
		if err != nil {
			return share{}, err
		}
		top, err := readTop(fetched)
		if err != nil {
			return share{}, err
		}
		path := filepath.Join(t.scratch, "stretch")
		if err := os.WriteFile(path, top, 0o600); err != nil {
			return share{}, err
		}
		head, err := headOf(source, f, path)
		if err != nil {
			return share{}, err
		}
		if head != nil && cutsAtAnyLine(head, top) && int64(head.Header.Size) <= min(t.Plan.TaskSize, topSize)/2 {
			return appendStretch(path, top, a.lines, a.offset, head)
		}
	}
	if _, err := io.Copy(io.Discard, a.lines); err != nil || a.offset > 0 {
		return share{}, err
	}
	path, err := t.fetch(ctx, f, f.Size)
	if err != nil {
		return share{}, err
	}
	head, err := headOf(source, f, path)
	if isOnlySplit := !t.Plan.HasText && f.First == 0; head == nil && !isOnlySplit {
		return share{}, err
	}
	return share{path: path}, err
}

// fetch returns a local path for at least the wanted number of a file's first bytes.
func (t *Task) fetch(ctx context.Context, f *File, wanted int64) (string, error) {
	if f.ShippedCopy != "" {
		return f.ShippedCopy, nil
	}
	return t.fs.fetch(ctx, f, t.scratch, wanted)
}

func readTop(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, topSize))
}

// appendStretch adds the task's lines to the copy of their file's top.
func appendStretch(path string, top []byte, lines io.Reader, offset int64, head *input.Head) (share, error) {
	copied, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return share{}, err
	}
	added, err := io.Copy(copied, io.MultiReader(strings.NewReader("\n"), lines))
	if err := errors.Join(err, copied.Close()); err != nil {
		return share{}, err
	}
	stretch := share{path: path, from: int64(len(top)) + 1, topLines: int64(bytes.Count(top, []byte{'\n'})) + 1}
	if offset == 0 { // the header is among the lines
		stretch.from += int64(head.Header.Size)
	}
	if stretch.from >= int64(len(top))+added { // a line from an earlier stretch covers all of this one
		return share{}, nil
	}
	return stretch, nil
}

// headOf returns how a file's copy starts, or nil if it is empty.
func headOf(source *input.Source, f *File, path string) (*input.Head, error) {
	alone := source.Clone()
	alone.Files, alone.Remote = []input.File{input.RemoteFile(f.Name, f.Size)}, input.Remote{Copy: copyAt(path)}
	return alone.Head()
}

// cutsAtAnyLine reports whether cuts at lines, and the newline that Hadoop adds to an unended
// last line, leave the file's records as they are.
func cutsAtAnyLine(head *input.Head, top []byte) bool {
	if head.Decoded || head.Clean == nil || head.KeepsCR || head.Format != record.Lines || head.NewCutter == nil {
		return false
	}
	if _, needsNoContext := head.NewCutter().(input.Jumper); !needsNoContext || head.Boundary == nil {
		return needsNoContext
	}
	// Only the default boundary, which prefers blank lines, accepts an empty window. It cuts at any
	// line if the file has no blank ones.
	_, isGuess := head.Boundary(nil)
	return isGuess && !bytes.Contains(top, []byte("\n\n")) && !bytes.Contains(top, []byte("\n\r\n"))
}
