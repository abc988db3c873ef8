package proc

import (
	"context"
	"errors"
	"io"
	"path/filepath"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
)

// A Task is one run of a command.
type Task struct {
	Command *Command
	Env     []string // added to the caller's

	// Feed writes the command's input, and Drain reads all its output. They run
	// at the same time. Drain sees the end only if the command has succeeded.
	Feed  func(context.Context, io.Writer) error
	Drain func(io.Reader) error
	// Stderr is given each line, without its newline. It reports whether the
	// line is a message, which an error should show.
	Stderr func(line []byte) (isMessage bool)

	// Timeout, if not 0, is how long the command may neither read nor write. Time
	// in which it waits for Feed, Drain or Stderr does not count.
	Timeout time.Duration
	// PipeSize is how much the pipes should hold.
	PipeSize int
	// ForkExec, if not nil, starts each stage in place of [syscall.ForkExec].
	ForkExec ForkExec
}

// A ForkExec starts a process, as [syscall.ForkExec] does.
type ForkExec func(path string, argv []string, attr *syscall.ProcAttr) (pid int, err error)

// An Outcome is what a command did, besides its output.
type Outcome struct {
	Read, Written int64 // bytes of stdin and stdout
	// LeftChild says that a background process kept stdout open, and was killed.
	LeftChild bool
}

// A running task. The first thing to go wrong cancels ctx, with itself as cause.
type running struct {
	Task
	supervisor *Supervisor
	ctx        context.Context
	fail       context.CancelCauseFunc

	tag                   string
	stdin, stdout, stderr *pipe
	processes             []*process
	tail                  stderrTail

	inputMu   sync.Mutex // guards the first process's input, and outcome.Read
	outcome   Outcome
	fed       atomic.Bool
	succeeded chan struct{}
	stopping  sync.Once
}

// Run runs a task to its end, and leaves none of its processes behind. If the
// command itself is to blame, the error is a [*Failure]. The processes are started
// from the calling goroutine.
func (s *Supervisor) Run(ctx context.Context, task Task) (Outcome, error) {
	r := &running{Task: task, supervisor: s, succeeded: make(chan struct{})}
	r.ctx, r.fail = context.WithCancelCause(ctx)
	defer r.fail(nil)
	defer r.closeAll()
	if err := r.start(); err != nil {
		r.fail(err)
		r.stop()
		for _, p := range r.processes {
			_, _ = p.wait() // it was killed
		}
		return Outcome{}, err
	}
	defer context.AfterFunc(r.ctx, r.stop)()
	s.running.Store(r, nil)
	defer s.running.Delete(r)

	var streams sync.WaitGroup
	feedCtx, stopFeed := context.WithCancel(r.ctx)
	defer stopFeed()
	streams.Go(r.drain)
	streams.Go(func() { r.tail.follow(r.stderr, r.Stderr) })
	streams.Go(func() { r.feed(feedCtx) })

	r.awaitStages()
	r.awaitBackground()
	if r.ctx.Err() == nil {
		close(r.succeeded)
	}
	r.stop()
	stopFeed()
	streams.Wait()

	r.outcome.Written = r.stdout.moved.Load()
	err := context.Cause(r.ctx)
	if failure, ok := errors.AsType[*Failure](err); ok && failure.task == r {
		failure.Stderr = r.tail.lines
	}
	return r.outcome, err
}

// start makes the pipes, and starts each stage.
func (r *running) start() error {
	if err := r.Command.checkByteOrderMarks(); err != nil {
		return r.startFailure(stage{}, err)
	}
	env, err := r.environment()
	if err != nil {
		return err
	}
	input, stdout, stderr := closed, closed, closed
	defer input.close()
	defer stdout.close()
	defer stderr.close()
	if r.stdin, input, err = newPipe(true, r.PipeSize); err != nil {
		return err
	}
	if r.stdout, stdout, err = newPipe(false, r.PipeSize); err != nil {
		return err
	}
	if r.stderr, stderr, err = newPipe(false, 0); err != nil {
		return err
	}
	for i, stage := range r.Command.stages {
		var nextInput, output descriptor
		if i == len(r.Command.stages)-1 {
			nextInput, output, stdout = closed, stdout, closed
		} else if nextInput, output, err = openPipe(); err != nil {
			return err
		}
		p := &process{stage: stage, supervisor: r.supervisor, forkExec: r.ForkExec, input: input}
		err = p.start(r.Command.Dir, env, output, stderr)
		output.close()
		if err != nil {
			nextInput.close()
			return r.startFailure(stage, err)
		}
		r.processes, input = append(r.processes, p), nextInput
	}
	return nil
}

// environment gives the task its tag, and returns all its variables.
func (r *running) environment() (env []string, err error) {
	if r.tag, env, err = r.supervisor.newTask(); err != nil {
		return nil, err
	}
	var added []string
	if r.Command.Dir != "" {
		dir, err := filepath.Abs(r.Command.Dir)
		if err != nil {
			return nil, err
		}
		added = append(added, "PWD="+dir)
	}
	added = append(added, r.Env...)
	return overlay(env, append(added, tagVariable+"="+r.tag)), nil
}

// stop kills what is left of the command, and ends every wait on a pipe.
func (r *running) stop() {
	r.stopping.Do(func() {
		if len(r.processes) == 0 {
			return
		}
		endedCleanly := r.ctx.Err() == nil && !r.stdout.hasWriters() && !r.stderr.hasWriters()
		for _, p := range r.processes {
			p.killGroup()
		}
		if !endedCleanly {
			signalTagged(r.tag, syscall.SIGKILL)
		}
		r.stdin.stop()
		r.stdout.stop()
		r.stderr.stop()
	})
}

func (r *running) closeAll() {
	for _, p := range []*pipe{r.stdin, r.stdout, r.stderr} {
		if p != nil {
			p.close()
		}
	}
	r.inputMu.Lock()
	defer r.inputMu.Unlock()
	for _, p := range r.processes {
		p.input.close()
	}
}

// feed closes the command's input only when all is written, so that the command
// never takes a part for the whole.
func (r *running) feed(ctx context.Context) {
	switch err := r.Feed(ctx, r.stdin); {
	case err == nil:
		r.stdin.close()
	case errors.Is(err, errStoppedReading), ctx.Err() != nil && errors.Is(err, context.Canceled):
	default:
		r.fail(err)
	}
	r.fed.Store(true)
}

func (r *running) drain() {
	if err := r.Drain(r); err != nil {
		r.fail(err)
	}
}

// Read reads the command's output, and holds back its end until the verdict.
func (r *running) Read(p []byte) (int, error) {
	if r.ctx.Err() != nil {
		return 0, context.Cause(r.ctx)
	}
	n, err := r.stdout.Read(p)
	if errors.Is(err, io.EOF) {
		select {
		case <-r.succeeded:
		case <-r.ctx.Done():
			err = context.Cause(r.ctx)
		}
	}
	return n, err
}
