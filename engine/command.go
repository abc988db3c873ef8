package engine

// This file runs a step of any phase: bytes go in, and records or a part of the
// output come out.

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"sync"

	"linemill/engine/output"
	"linemill/engine/proc"
	"linemill/engine/record"
)

// A feed writes a step's input, and a drain reads its output.
type (
	feed  func(context.Context, io.Writer) error
	drain func(io.Reader) error
)

func (a *attempt) runCommand(ctx context.Context, role Role, command *proc.Command, in feed, out drain) (proc.Outcome, error) {
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	var forkExec proc.ForkExec
	if a.keeping != nil {
		forkExec = a.keeping.ForkExec
	}
	outcome, err := a.supervisor.Run(ctx, proc.Task{
		Command: command, Env: a.env, Feed: in, Drain: out, Timeout: a.plan.job.Timeout, PipeSize: a.plan.budget.Pipe,
		ForkExec: forkExec,
		Stderr: func(line []byte) bool {
			isMessage, err := a.handleStderrLine(line)
			if err != nil {
				fail(err)
			}
			return isMessage
		},
	})
	if a.keeping != nil {
		err = cmp.Or(a.keeping.Disturbance(), err)
	}
	if _, failed := errors.AsType[*proc.Failure](err); failed {
		a.failedStep = role
	}
	if outcome.LeftChild && err == nil {
		a.events.emit(Warning{a.task, fmt.Sprintf("the %s left a background process that kept its output open; it was stopped", role)})
	}
	return outcome, err
}

// handleStderrLine reports whether a line is a message: anything but a well-formed
// counter or status, in Hadoop's syntax.
func (a *attempt) handleStderrLine(line []byte) (isMessage bool, err error) {
	if report, ok := bytes.CutPrefix(line, []byte(a.plan.job.Reporter)); ok {
		if text, ok := bytes.CutPrefix(report, []byte("status:")); ok {
			a.events.emit(Status{a.task, string(bytes.TrimSpace(text))})
			return false, nil
		}
		if text, ok := bytes.CutPrefix(report, []byte("counter:")); ok {
			if counter, n, ok := parseCounter(text); ok {
				return false, a.counts.addTo(counter, n)
			}
		}
	}
	a.events.emit(Message{a.task, line})
	return true, nil
}

// runStep hands the bytes that in writes to out, through the step's command if it has one.
func (a *attempt) runStep(ctx context.Context, role Role, step *Step, in feed, out stepOutput) error {
	if step.Command != nil {
		_, err := a.runCommand(ctx, role, step.Command, in, out.drain)
		return err
	}
	return out.take(ctx, in)
}

// A stepOutput is where the bytes go that a step's command or fold writes.
type stepOutput interface {
	drain(io.Reader) error
	take(context.Context, feed) error
}

// toRecords returns the output that cuts a step's bytes into records for sink.
func (a *attempt) toRecords(step *Step, sink record.Sink) stepOutput {
	format := cmp.Or(step.Format, a.plan.job.Format)
	if split := a.task.Split; split != nil {
		format = split.Giants.Guard(format)
	}
	return recordOutput{format, step.After.Into(record.WithoutIndexes(sink))}
}

type recordOutput struct {
	format record.Format
	sink   record.Sink
}

func (o recordOutput) drain(r io.Reader) error { return record.ScanReader(r, 0, o.format, o.sink) }

func (o recordOutput) take(ctx context.Context, in feed) error {
	scanner := record.NewScanner(0, o.format, o.sink)
	defer scanner.Free()
	if err := in(ctx, scanner); err != nil {
		return err
	}
	return scanner.Finish()
}

// toPart is toRecords for a job's last step. Bytes that need no change are not even
// cut into records.
func (a *attempt) toPart(step *Step, part io.Writer) stepOutput {
	if step.After != nil {
		return a.toRecords(step, a.partSink(step, part))
	}
	counter := &outputCounter{to: part, counts: &a.counts}
	if step.Command != nil || step.Fold != nil || step.Aggregate != nil { // else the merge counts the records
		counter.terminator = a.plan.job.Format.Terminator()
	}
	return counter
}

// partSink returns a sink that writes a last step's records.
func (a *attempt) partSink(step *Step, part io.Writer) record.Sink {
	terminator := step.Terminator
	if terminator == nil {
		terminator = a.plan.job.Format.Terminator()
	}
	return record.Count(&a.counts.Output, &record.Writer{To: &outputCounter{to: part, counts: &a.counts}, Terminator: terminator})
}

// An outputCounter counts the bytes of output, and the records if it knows their terminator.
type outputCounter struct {
	to         io.Writer
	counts     *Counts
	terminator []byte
	unended    bool
}

func (c *outputCounter) Write(p []byte) (int, error) {
	c.counts.OutputBytes += int64(len(p))
	if len(c.terminator) > 0 && len(p) > 0 {
		c.counts.Output += int64(bytes.Count(p, c.terminator))
		c.unended = !bytes.HasSuffix(p, c.terminator)
	}
	return c.to.Write(p)
}

func (c *outputCounter) drain(r io.Reader) error {
	buffer := copyBuffers.Get().(*[copySize]byte)
	defer copyBuffers.Put(buffer)
	_, err := io.CopyBuffer(c, r, buffer[:])
	if c.unended {
		c.counts.Output++
	}
	return err
}

func (c *outputCounter) take(ctx context.Context, in feed) error {
	err := in(ctx, c)
	if c.terminator == nil {
		c.counts.Output = c.counts.ReduceInput
	}
	return err
}

const copySize = 128 << 10

var copyBuffers = sync.Pool{New: func() any { return new([copySize]byte) }}

// A partTarget is one part of the job's output.
type partTarget struct {
	output output.Target
	number int
}

// write calls write with the part, and commits it if all goes well. A tentative part
// is held back until then.
func (t partTarget) write(ctx context.Context, tentative bool, write func(output.Part) error) error {
	part, err := t.output.Part(ctx, t.number, tentative)
	if err != nil {
		return err
	}
	defer part.Abort()
	if err := write(part); err != nil {
		return err
	}
	return part.Commit()
}

// awaitRoom returns once the part can be started without waiting for earlier ones.
func (t partTarget) awaitRoom(ctx context.Context) error {
	if stream, ok := t.output.(interface {
		AwaitRoom(context.Context, int) error
	}); ok {
		return stream.AwaitRoom(ctx, t.number)
	}
	return nil
}

// replay writes a part that was saved, under those of the headers that are not empty.
func (t partTarget) replay(ctx context.Context, body io.Reader, headers ...[]byte) error {
	return t.write(ctx, false, func(part output.Part) error {
		for _, header := range headers {
			if len(header) == 0 {
				continue
			}
			if err := output.WriteHeader(part, header); err != nil {
				return err
			}
		}
		_, err := io.Copy(part, body)
		return err
	})
}

func discard(r io.Reader) error {
	_, err := io.Copy(io.Discard, r)
	return err
}
