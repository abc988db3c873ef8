//go:build amd64 || arm64

package watch

// This file watches a small trial command, to learn whether watching works on this machine.

import (
	"errors"
	"fmt"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"
)

// Available returns the reason why commands cannot be watched here, or nil.
func Available() error { return tried().err }

// Inheritance describes what every command gets from this process, besides its
// environment: the numbers of its extra descriptors, and its resource limits.
func Inheritance() (descriptors, limits string) { return fmt.Sprint(inherited()), tried().limits }

// A trial is the observer of the trial command.
type trial struct {
	err       error
	limits    string // "" if the command was not seen to look for trialName
	shortcuts []shortcut
}

const trialName = "linemill-trial"

var tried = sync.OnceValue(func() *trial {
	t := new(trial)
	w := &Watcher{observer: t, trial: t}
	// To parse a date, libc loads the time zone and then checks it, as for each localtime.
	const script = "test -e " + trialName + "; exec date -d 2000-01-01 > /dev/null 2>&1"
	pid, err := w.ForkExec("/bin/sh", []string{"sh", "-c", script}, &syscall.ProcAttr{Files: []uintptr{0, 1, 2}})
	if err == nil {
		reap(pid)
	}
	w.Close()
	switch { // an old kernel, a sandbox and an outer watcher each fail differently
	case errors.Is(err, unix.EINVAL):
		t.err = errors.New("that takes Linux 5.19")
	case errors.Is(err, unix.EBUSY):
		t.err = errors.New("another program is watching linemill itself")
	case err != nil:
		t.err = fmt.Errorf("the system refuses it: %w", err)
	case t.limits == "":
		t.err = errors.New("the system hides the calls of one process from another")
	}
	return t
})

// Access reads the limits from the command, since Go raises one of this process's own.
func (t *trial) Access(a Access) {
	if a.Path != trialName {
		return
	}
	for _, resource := range append([]int{unix.RLIMIT_STACK, unix.RLIMIT_NOFILE}, optionalLimits...) {
		t.limits += fmt.Sprintln(limitOf(a.Thread, resource))
	}
}

func (*trial) Untracked(string)    {}
func (*trial) Unrepeatable(string) {}
