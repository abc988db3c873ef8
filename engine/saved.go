package engine

// A saved result is a body, then the rest of the task's output, then the body's size
// in eight bytes. The body is the task's runs, or the bytes of its part after any header.
// It comes first because a part is saved while it is written.

import (
	"encoding/binary"
	"encoding/gob"
	"errors"
	"io"

	"linemill/engine/input"
)

// savedOutput is a mapOutput without its runs. A skipped record is saved by its place
// in its split, since the same split may turn up elsewhere.
type savedOutput struct {
	Output  mapOutput
	Skipped []savedRecord
}

type savedRecord struct {
	File int // in the split's batch
	Line int64
	Text []byte
	Why  string
}

type countingWriter struct {
	to      io.Writer
	written int64
}

func (c *countingWriter) Write(p []byte) (int, error) {
	n, err := c.to.Write(p)
	c.written += int64(n)
	return n, err
}

// finishResult writes all that follows the body.
func finishResult(w *countingWriter, output *mapOutput, split *input.Split) error {
	bodySize, saved := w.written, savedOutput{Output: *output}
	firstLine := firstLineIf(len(output.skipped) > 0, split)
	for _, bad := range output.skipped {
		r := savedRecord{Line: bad.Line - firstLine, Text: bad.Text}
		for r.File < len(split.Batch)-1 && split.Batch[r.File].Path != bad.File.Path {
			r.File++
		}
		if bad.Err != nil {
			r.Why = bad.Err.Error()
		}
		saved.Skipped = append(saved.Skipped, r)
	}
	if err := gob.NewEncoder(w).Encode(saved); err != nil {
		return err
	}
	return binary.Write(w, binary.LittleEndian, bodySize)
}

// openResult returns a nil output if result is nil, or cannot be read.
func openResult(result *io.SectionReader, split *input.Split) (output *mapOutput, body io.Reader) {
	if result == nil {
		return nil, nil
	}
	var bodySize int64
	var saved savedOutput
	end := result.Size() - 8
	if binary.Read(io.NewSectionReader(result, end, 8), binary.LittleEndian, &bodySize) != nil ||
		gob.NewDecoder(io.NewSectionReader(result, bodySize, end-bodySize)).Decode(&saved) != nil {
		return nil, nil
	}
	output = &saved.Output
	firstLine := firstLineIf(len(saved.Skipped) > 0, split)
	for _, s := range saved.Skipped {
		bad := input.BadRecord{File: split.File, Line: s.Line + firstLine, Text: s.Text}
		if s.File < len(split.Batch) {
			bad.File = split.Batch[s.File]
		}
		if s.Why != "" {
			bad.Err = errors.New(s.Why)
		}
		output.skipped = append(output.skipped, bad)
	}
	return output, io.NewSectionReader(result, 0, bodySize)
}

// firstLineIf spares the count of all lines before a split, where it is not needed.
func firstLineIf(isNeeded bool, split *input.Split) int64 {
	if !isNeeded {
		return 0
	}
	return split.Place().FirstLine
}
