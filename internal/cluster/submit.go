package cluster

// This file gets a job ready on the client, in a temporary directory. What lies in the inner
// directory is shipped to every task:
//
//	linemill-job-N/
//	    linemill-job-N/linemill, plan, and perhaps a copy of the first file

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"

	"linemill/codec"
	"linemill/engine/input"
	"linemill/engine/private"
	"linemill/internal/launch"
	"linemill/internal/message"
)

const (
	// TaskCommand is the hidden subcommand that the cluster runs, with the path of the plan.
	TaskCommand = "cluster-task"

	binaryName, planName = "linemill", "plan"

	// defaultTaskSize is enough work to pay for starting a task's JVMs.
	defaultTaskSize = 256 << 20
	// commandMemory is what a container allows for each worker's commands.
	commandMemory = 256 << 20
)

// A Request is a job for the cluster.
type Request struct {
	// Master is Spark's; "" sends the job to Hadoop.
	Master string
	// Options are the cluster's own settings, each as NAME=VALUE.
	Options []string

	// Flags go to the tasks, and Build is what they will make of them.
	Flags []string
	Build Builder

	Inputs []string
	Output string
	Codec  codec.Codec
	Suffix string
	Name   string
	Ship   []string
	// Binary is the linemill to ship; "" is this one.
	Binary string
	// TaskSize is the size above which tasks share a file; 0 is the default.
	TaskSize int64
	// DryRun prints the command that would run the job.
	DryRun bool

	Stdout, Stderr io.Writer
}

type submission struct {
	Request
	fs   fileSystem
	dir  string
	plan Plan

	reducers, workers int
	// taskMiB is the memory of a task's linemill and its commands.
	taskMiB int
	// toRemove lists the locations that must go once the job has ended.
	toRemove []string
}

// Submit runs a job, and waits for its end.
func Submit(ctx context.Context, request Request) (err error) {
	launch.Busy.RLock()
	defer launch.Busy.RUnlock()
	s := &submission{Request: request}
	s.plan = Plan{Flags: s.Flags, Codec: s.Codec, Suffix: s.Suffix, Options: s.Options, TaskSize: cmp.Or(s.TaskSize, defaultTaskSize)}
	scratch, err := makeScratch("linemill-job-")
	if err != nil {
		return err
	}
	s.dir, s.toRemove = scratch.Path, []string{localScheme + scratch.Path}
	defer func() { // a dry run removes nothing, and leaves its directory to the user
		if err := errors.Join(scratch.Disown(), s.fs.remove(context.WithoutCancel(ctx), s.toRemove...)); err != nil {
			message.Say(s.Stderr, "warning", "%v", err)
		}
	}()
	if err := os.Mkdir(s.shippedDir(), 0o755); err != nil {
		return err
	}
	if s.Master != "" {
		return s.onSpark(ctx)
	}
	return s.onHadoop(ctx)
}

// makeScratch returns an absolute path, since commands may change their directory.
func makeScratch(prefix string) (*private.Dir, error) {
	temp, err := input.Abs(os.TempDir())
	if err != nil {
		return nil, err
	}
	return private.Make(temp, prefix)
}

func (s *submission) shippedDir() string { return filepath.Join(s.dir, filepath.Base(s.dir)) }

// shipped returns the path of one of linemill's files in a task's working directory.
func (s *submission) shipped(name string) string { return filepath.Base(s.dir) + "/" + name }

// besideOutput names a directory for the job in the one place that the user can surely write.
func (s *submission) besideOutput() string { return parentOf(s.Output) + "." + filepath.Base(s.dir) }

// prepare fills the shipped directory. A wrong column or an unreadable first file is refused
// here, before anything is sent. share marks the files that several tasks are to share.
func (s *submission) prepare(ctx context.Context, binary string, share func(*Plan)) (err error) {
	plan := &s.plan
	if plan.Files, err = s.fs.list(ctx, s.Inputs, s.Stderr); err != nil {
		return err
	}
	job, err := s.Build(plan.inputFiles(), input.Remote{Copy: s.topFetcher(ctx)})
	if err != nil {
		return err
	}
	setTaskTuning(&job)
	s.reducers, s.workers, s.taskMiB = job.First().Reducers, job.Workers, (job.Memory+job.Workers*commandMemory)>>20
	source := job.First().Inputs[0].Source.Clone()
	if err := plan.noteFirst(source); err != nil {
		return err
	}
	share(plan)
	plan.reserveNumbers(source)
	return errors.Join(os.Symlink(binary, filepath.Join(s.shippedDir(), binaryName)), plan.write(filepath.Join(s.shippedDir(), planName)))
}

// topFetcher returns a function that gives the path of a file's top. The first copy that
// holds a whole file is shipped, which spares that file's task a JVM.
func (s *submission) topFetcher(ctx context.Context) func(input.File) (string, error) {
	byName, tops, hasShipped := map[string]*File{}, map[string]string{}, false
	for i, f := range s.plan.Files {
		byName[f.Name] = &s.plan.Files[i]
	}
	return func(wanted input.File) (_ string, err error) {
		f := byName[wanted.Path]
		if f.Size == 0 {
			return os.DevNull, nil
		}
		if tops[f.Name] != "" {
			return tops[f.Name], nil
		}
		top, err := s.fs.fetch(ctx, f, s.dir, topSize)
		if err != nil {
			return "", err
		}
		tops[f.Name] = top
		if _, isLocal := s.fs.localPath(f.Location); !isLocal && f.Size <= topSize && !hasShipped {
			hasShipped, f.ShippedCopy = true, s.shipped("input")
			err = os.Symlink(top, filepath.Join(s.dir, f.ShippedCopy))
		}
		return top, err
	}
}
