package cluster

// This file serves a job that has no reducers, and whose mappers write a header. Its output
// is one part, with the header once. So the map tasks' parts go through the shuffle, in
// pieces whose key is their task's number, and the one reduce task joins them.

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"io"
	"math"
	"os"
	"path/filepath"

	"linemill/engine"
	"linemill/engine/output"
	"linemill/sortx"
)

func taskKey(task int) []byte { return binary.BigEndian.AppendUint32(nil, uint32(task)) }

// sendPart sends the directory's one part, without the header that it starts with.
func sendPart(s *sender, dir *output.Dir, header []byte) error {
	file, err := os.Open(filepath.Join(dir.Path, partName(0)))
	if err != nil {
		return err
	}
	defer file.Close()
	part := io.NewSectionReader(file, int64(len(header)), math.MaxInt64)
	for piece := make([]byte, pipeBuffer); ; {
		n, err := part.Read(piece)
		if n == 0 && errors.Is(err, io.EOF) {
			return nil
		}
		if n > 0 {
			err = s.sendItem(0, &sortx.Item{Key: taskKey(s.task), Value: piece[:n], Count: 1})
		}
		if err != nil {
			return err
		}
	}
}

// joinParts writes what the tasks have sent to the job's output.
func joinParts(ctx context.Context, job engine.Job, reports []report, r *receiver) error {
	joined := output.InOnePart(job.Output, job.Format.Terminator())
	defer joined.Discard()
	if _, err := joined.Open(output.Resources{Workers: job.Workers, Writers: 1, Memory: job.Memory / 2, Disk: job.Disk}); err != nil {
		return err
	}
	piece, readErr := r.readItem()
	for i, report := range reports {
		part, err := joined.Part(ctx, i, false)
		if err != nil {
			return err
		}
		err = output.WriteHeader(part, report.Header())
		for ; err == nil && readErr == nil && bytes.Equal(piece.Key, taskKey(report.Task)); piece, readErr = r.readItem() {
			_, err = part.Write(piece.Value)
		}
		if err == nil {
			err = part.Commit()
		}
		part.Abort()
		if err != nil {
			return err
		}
	}
	if !errors.Is(readErr, io.EOF) {
		return cmp.Or(readErr, errGarbled)
	}
	return joined.Publish(0)
}
