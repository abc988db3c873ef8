//go:build amd64 || arm64

package watch

import (
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"syscall"

	"golang.org/x/sys/unix"
)

// A Watcher watches the processes of one task.
type Watcher struct {
	observer  Observer
	shortcuts []shortcut
	trial     *trial // nil unless this watcher is the one that learns the shortcuts
	disturbed atomic.Bool

	serving sync.WaitGroup
	stop    []int // a pipe, whose closing ends the goroutines that serve; nil until there is one
}

// New returns a watcher that reports to observer.
func New(observer Observer) *Watcher {
	w := &Watcher{observer: observer, shortcuts: tried().shortcuts}
	if w.shortcuts != nil {
		observer.Access(Access{Op: Read, Path: zoneFile, Dir: "/"})
	}
	return w
}

// Disturbed reports whether a signal may have made a watched call fail, so that nothing
// the processes wrote can be trusted. Each is then killed at its next watched call.
// The answer is final after [Watcher.Close].
func (w *Watcher) Disturbed() bool { return w.disturbed.Load() }

// ForkExec is [syscall.ForkExec] for a watched process, whose attr has three files.
// It must not be called from two goroutines at once.
func (w *Watcher) ForkExec(path string, argv []string, attr *syscall.ProcAttr) (pid int, err error) {
	pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_SEQPACKET|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return 0, err
	}
	ours, theirs := pair[0], pair[1]
	defer unix.Close(ours)
	pid, err = startLauncher(path, argv, *attr, theirs, w.shortcuts)
	_ = unix.Close(theirs) // the launcher has a copy
	if err != nil {
		return 0, err
	}

	listener, err := receive(ours)
	if err == nil && listener < 0 {
		err = errors.New("its launcher ended early")
	}
	if err == nil {
		err = w.listen(listener, pid)
	}
	if err == nil {
		_, err = receive(ours) // the socket closes if the command starts
	}
	if err != nil {
		_ = unix.Kill(pid, unix.SIGKILL) // it may have ended already
		reap(pid)
		return 0, err
	}
	return pid, nil
}

func reap(pid int) {
	for err := error(unix.EINTR); errors.Is(err, unix.EINTR); {
		_, err = unix.Wait4(pid, nil, 0, nil)
	}
}

// listen answers the calls that come to a listener, which it owns, until Close.
func (w *Watcher) listen(listener, leader int) error {
	if w.stop == nil {
		stop := make([]int, 2)
		if err := unix.Pipe2(stop, unix.O_CLOEXEC); err != nil {
			return errors.Join(err, unix.Close(listener))
		}
		w.stop = stop
	}
	w.serving.Go(func() {
		defer unix.Close(listener)
		if err := errors.Join(w.serve(listener, leader), handOver(listener)); err != nil {
			w.observer.Untracked(fmt.Sprintf("could not be watched to its end (%v)", err))
		}
	})
	return nil
}

// Close ends the reports. A process that is still alive goes on unobserved. The
// watcher may then start others.
func (w *Watcher) Close() {
	if w.stop != nil {
		_ = unix.Close(w.stop[1]) // nothing is ever written to the pipe
		w.serving.Wait()
		_ = unix.Close(w.stop[0])
		w.stop = nil
	}
}
