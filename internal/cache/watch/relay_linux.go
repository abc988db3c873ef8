//go:build amd64 || arm64

package watch

// A filter cannot be taken off, and once its listener is closed, every watched call
// fails. So if a process outlives its task, as gpg's agent does, the listener goes to
// a relay: this program, started again to let each call pass until no process is left.

import (
	"errors"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

const (
	relayName     = "linemill-relay"
	relayListener = 3
)

func init() {
	if len(os.Args) == 1 && os.Args[0] == relayName {
		relay()
		os.Exit(0)
	}
}

// handOver starts a relay, unless all of the listener's processes have ended.
func handOver(listener int) error {
	const patience = 20 // milliseconds, for processes that have just been killed
	if n, _ := unix.Poll([]unix.PollFd{{Fd: int32(listener)}}, patience); n > 0 {
		return nil
	}
	null, err := os.OpenFile(os.DevNull, os.O_RDWR, 0)
	if err != nil {
		return err
	}
	defer null.Close()
	pid, err := syscall.ForkExec("/proc/self/exe", []string{relayName}, &syscall.ProcAttr{
		Dir: "/", Files: []uintptr{null.Fd(), null.Fd(), null.Fd(), uintptr(listener)}, Sys: &syscall.SysProcAttr{Setsid: true},
	})
	if err == nil {
		go reap(pid)
	}
	return err
}

func relay() {
	for _, fd := range inherited() {
		if fd != relayListener {
			_ = unix.Close(fd) // somebody may wait for the end of this pipe, or for this lock
		}
	}
	ready := []unix.PollFd{{Fd: relayListener, Events: unix.POLLIN}}
	for {
		_, err := unix.Poll(ready, -1)
		if errors.Is(err, unix.EINTR) {
			continue
		}
		if err != nil || ready[0].Revents&(unix.POLLHUP|unix.POLLNVAL) != 0 {
			return
		}
		var next notification
		if ioctl(relayListener, unix.SECCOMP_IOCTL_NOTIF_RECV, &next) == nil {
			_ = letPass(relayListener, next.id) // it fails if the process was killed meanwhile
		}
	}
}
