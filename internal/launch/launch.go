// Package launch runs a job in a process that does nothing else meanwhile. It sees to the
// process-wide matters, such as signals, that a library must leave alone.
package launch

import (
	"cmp"
	"context"
	"os"
	"os/signal"
	"sync"
	"syscall"
	"time"

	"linemill/engine"
	"linemill/engine/proc"
)

// stopGrace is how long a job may take to wind up after a signal. It may be
// stuck in a write to a pipe that nobody reads; its commands are killed at once.
const stopGrace = 500 * time.Millisecond

// Busy is read-locked by whoever has something to clean up after a signal, and
// so must not be cut short.
var Busy sync.RWMutex

// Run is [engine.Run] for a process that does nothing else meanwhile.
func Run(ctx context.Context, job engine.Job) (*engine.Result, error) {
	Busy.RLock()
	defer Busy.RUnlock()
	job.Workers = cmp.Or(job.Workers, cores)
	if job.Memory == 0 {
		job.Memory = engine.DefaultMemory()
	}
	tuneRuntime(job.Workers, min(job.Memory, engine.RoomLeft().Memory()), job.FileListMemory())

	job.Supervisor = new(proc.Supervisor)
	defer pauseWithTerminal(job.Supervisor)()

	type outcome struct {
		result *engine.Result
		err    error
	}
	done := make(chan outcome, 1)
	go func() {
		result, err := engine.Run(ctx, job)
		done <- outcome{result, err}
	}()
	overdue := make(chan struct{})
	defer context.AfterFunc(ctx, func() {
		time.Sleep(stopGrace)
		close(overdue)
	})()
	select {
	case o := <-done:
		return o.result, o.err
	case <-overdue:
		job.Output.Discard()
		return nil, context.Cause(ctx)
	}
}

// pauseWithTerminal makes Ctrl-Z stop the job's commands along with this process.
func pauseWithTerminal(commands *proc.Supervisor) (stop func()) {
	stops, resumes, done := make(chan os.Signal, 1), make(chan os.Signal, 1), make(chan struct{})
	signal.Notify(stops, syscall.SIGTSTP)
	go func() {
		for {
			select {
			case <-stops:
				commands.Pause()
				signal.Notify(resumes, syscall.SIGCONT)
				_ = syscall.Kill(os.Getpid(), syscall.SIGSTOP) // a process may always signal itself
				<-resumes
				signal.Stop(resumes)
				commands.Resume()
			case <-done:
				return
			}
		}
	}()
	return func() {
		signal.Stop(stops)
		close(done)
	}
}
