package cluster

// This file is what map and reduce tasks have in common, as processes that a cluster starts.

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"os"
	"path/filepath"

	"linemill/engine"
	"linemill/engine/output"
	"linemill/internal/message"
)

const (
	defaultTaskMemory = 128 << 20
	pipeBuffer        = 128 << 10
)

// A Task is an attempt that the cluster has started.
type Task struct {
	Plan     *Plan
	PlanPath string
	// Args are from Spark's driver. Hadoop gives none, and describes the task in the environment.
	Args  []string
	Build Builder
	// WithHints adds to an error what to try.
	WithHints func(error) error

	Stdin          io.Reader
	Stdout, Stderr io.Writer

	scratch string
	fs      fileSystem
	// destination is the attempt's own directory for parts.
	destination destination
}

// Run does the task's work. It explains a failure on stderr, and to the client.
func (t Task) Run(ctx context.Context) (err error) {
	scratch, err := makeScratch("linemill-task-")
	if err != nil {
		return err
	}
	defer func() { _ = scratch.Remove() }() // what stays is stale, and the next task tries again
	t.scratch = scratch.Path

	run, tellClient := t.runOnHadoop, t.leaveFailure
	if len(t.Args) > 0 {
		run, tellClient = t.runOnSpark, t.sendFailure
	}
	if err = run(ctx); err == nil || ctx.Err() != nil {
		return err
	}
	var said bytes.Buffer
	message.Explain(&said, t.WithHints(err))
	_, _ = t.Stderr.Write(said.Bytes()) // there is nowhere to report this
	if err := tellClient(ctx, said.Bytes()); err != nil {
		message.Say(t.Stderr, "warning", "the client cannot be told: %v", err)
	}
	return message.ErrSaid
}

// setTaskTuning keeps a task to its container, where a local job would take the machine.
func setTaskTuning(job *engine.Job) {
	job.Workers, job.Memory = cmp.Or(job.Workers, 1), cmp.Or(job.Memory, defaultTaskMemory)
}

// localOutput is where the engine writes the task's parts.
func (t *Task) localOutput() *output.Dir {
	return &output.Dir{Path: filepath.Join(t.scratch, "output"), Codec: t.Plan.Codec, NoMarker: true}
}

// nameParts gives the i'th of the engine's parts its name in the whole job, and returns their paths.
func (t *Task) nameParts(count int, name func(i int) string) (paths []string, err error) {
	packed := t.Plan.Codec.Suffix()
	for i := range count {
		paths = append(paths, filepath.Join(t.scratch, name(i)+t.Plan.Suffix+packed))
		if err := os.Rename(filepath.Join(t.localOutput().Path, partName(i)+packed), paths[i]); err != nil {
			return nil, err
		}
	}
	return paths, nil
}

func (t *Task) deliver(ctx context.Context, paths []string) error {
	return t.fs.put(ctx, paths, t.destination, t.scratch)
}

func (t *Task) receiptFor(parts []string, counts engine.Counts) receipt {
	done := newReceipt(counts)
	for _, path := range parts {
		done.Parts = append(done.Parts, t.destination.of(filepath.Base(path)))
	}
	return done
}
