// Package command makes a mapper, a reducer or a partitioner of a process, which reads
// records on its standard input and writes others. Package proc does the running.
package command

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"strconv"
	"strings"

	"linemill/engine"
	"linemill/engine/proc"
	"linemill/engine/record"
)

// run runs a command for an attempt. feed writes its input, and drain reads its output.
func run(ctx context.Context, a *engine.Attempt, command *proc.Command, feed func(context.Context, io.Writer) error, drain func(io.Reader) error) (proc.Outcome, error) {
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	outcome, err := a.Run(ctx, proc.Task{Command: command, Feed: feed, Drain: drain, Stderr: func(line []byte) bool {
		isMessage, err := takeStderrLine(a, line)
		if err != nil {
			fail(err)
		}
		return isMessage
	}})
	if outcome.LeftChild && err == nil {
		a.Tell(engine.Warning{Task: a.Task, Text: fmt.Sprintf("the %s left a background process that kept its output open; it was stopped", a.Role)})
	}
	return outcome, err
}

// takeStderrLine reports whether a line is a message: anything but a well-formed
// counter or status, in Hadoop's syntax.
func takeStderrLine(a *engine.Attempt, line []byte) (isMessage bool, err error) {
	if report, ok := bytes.CutPrefix(line, []byte(cmp.Or(a.Plan.Job().Reporter, "reporter:"))); ok {
		if text, ok := bytes.CutPrefix(report, []byte("status:")); ok {
			a.Tell(engine.Status{Task: a.Task, Text: string(bytes.TrimSpace(text))})
			return false, nil
		}
		if text, ok := bytes.CutPrefix(report, []byte("counter:")); ok {
			if counter, n, ok := parseCounter(text); ok {
				return false, a.Counts.AddTo(counter, n)
			}
		}
	}
	a.Tell(engine.Message{Task: a.Task, Line: line})
	return true, nil
}

// parseCounter reads a counter's line of stderr, after its prefix: GROUP,NAME,N.
func parseCounter(text []byte) (_ engine.Counter, n int64, ok bool) {
	parts := strings.Split(string(bytes.TrimSpace(text)), ",")
	if len(parts) != 3 {
		return engine.Counter{}, 0, false
	}
	n, err := strconv.ParseInt(parts[2], 10, 64)
	return engine.Counter{Group: parts[0], Name: parts[1]}, n, err == nil
}

// pour hands an output all that a command writes.
func pour(out engine.Output, format record.Format, written io.Reader) error {
	return out.Take(format, func(w io.Writer) error {
		_, err := io.Copy(w, written)
		return err
	})
}

func discard(r io.Reader) error {
	_, err := io.Copy(io.Discard, r)
	return err
}
