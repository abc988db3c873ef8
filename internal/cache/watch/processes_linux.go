//go:build amd64 || arm64

package watch

// A wrapper such as `python3 work.py | sort` exits with 0 though work.py was killed.
// So the watcher follows each process from its first call to its call of exit_group.
// A process that ends without that call was killed. The exception is the leader, the
// process that linemill started: the engine judges its exit status.

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"

	"golang.org/x/sys/unix"
)

// maxRunning bounds the descriptors that it takes to follow one command's processes.
const maxRunning = 256

// noteBirth starts to follow a process. It handles exec, and the calls that libc makes in a new process or thread.
func (c *call) noteBirth() {
	c.judgeEnded()
	pid := int(c.thread)
	if _, known := c.running[pid]; known {
		return
	}
	if len(c.running) == maxRunning {
		c.observer.Unrepeatable("had more than " + strconv.Itoa(maxRunning) + " processes at once")
		return
	}
	switch pidfd, err := unix.PidfdOpen(pid, 0); {
	case err == nil:
		c.running[pid] = pidfd
	case !errors.Is(err, unix.EINVAL) && !errors.Is(err, unix.ENOENT): // these two mean that pid is a thread
		c.observer.Unrepeatable("had a process that could not be followed")
	}
}

// optionalLimits are the resources that have no limit unless somebody sets one.
var optionalLimits = []int{unix.RLIMIT_AS, unix.RLIMIT_DATA, unix.RLIMIT_FSIZE, unix.RLIMIT_CPU}

func limitOf(pid, resource int) uint64 {
	var limit unix.Rlimit
	if unix.Prlimit(pid, resource, nil, &limit) != nil {
		return unix.RLIM_INFINITY
	}
	return limit.Cur
}

func (c *call) noteExit() {
	pid := int(c.thread)
	if _, known := c.running[pid]; !known {
		pid = processOf(pid)
	}
	if _, known := c.running[pid]; !known {
		return
	}
	c.forget(pid)
	// A process that hits a limit exits with an ordinary failure, which its wrapper may ignore.
	isLimited := func(resource int) bool { return limitOf(pid, resource) != unix.RLIM_INFINITY }
	if pid != c.leader && uint8(c.args[0]) != 0 && slices.ContainsFunc(optionalLimits, isLimited) {
		c.observer.Unrepeatable("had a process that failed under a resource limit")
	}
}

// processOf returns 0 for a thread that has gone.
func processOf(thread int) (pid int) {
	status, _ := os.ReadFile("/proc/" + strconv.Itoa(thread) + "/status")
	_, rest, _ := bytes.Cut(status, []byte("\nTgid:"))
	_, _ = fmt.Sscan(string(rest), &pid)
	return pid
}

func hasEnded(pidfd int) bool {
	n, _ := unix.Poll([]unix.PollFd{{Fd: int32(pidfd), Events: unix.POLLIN}}, 0) // if it fails, the process counts as running
	return n > 0
}

func (c *call) forget(pid int) {
	_ = unix.Close(c.running[pid]) // a pidfd has nothing to flush
	delete(c.running, pid)
}

// judgeEnded reports the processes that have been killed. SIGPIPE is the ordinary end
// of the first stage of `sort | head`.
func (c *call) judgeEnded() {
	for pid, pidfd := range c.running {
		if !hasEnded(pidfd) {
			continue
		}
		switch status, known := statusOfEnded(pid, pidfd); {
		case pid == c.leader:
			// If a signal withdraws its last call to exit, libc crashes on purpose. No later call
			// follows for checkSequence to see.
			if c.isFragile && (status.Signal() == unix.SIGSEGV || status.Signal() == unix.SIGTRAP) {
				c.disturbed.Store(true)
			}
		case !known || status.Signaled() && status.Signal() != unix.SIGPIPE:
			c.observer.Unrepeatable("had a process that was killed")
		}
		c.forget(pid)
	}
}

// judgeRest reports, at the end of the task, the processes that were killed or still run.
func (c *call) judgeRest() {
	c.judgeEnded()
	for pid := range c.running {
		c.observer.Unrepeatable("left a process running")
		c.forget(pid)
	}
}

// statusOfEnded finds the status in /proc until the process is reaped. From Linux 6.15,
// the pidfd has it afterwards.
func statusOfEnded(pid, pidfd int) (_ unix.WaitStatus, known bool) {
	stat, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat")
	info := unix.PidfdInfo{Mask: unix.PIDFD_INFO_EXIT}
	if unix.IoctlPidfdInfo(pidfd, &info) == nil && info.Mask&unix.PIDFD_INFO_EXIT != 0 {
		return unix.WaitStatus(info.Exit_code), true
	}
	const statusField = 49 // counted from the one after the program's name
	fields := bytes.Fields(stat[bytes.LastIndexByte(stat, ')')+1:])
	if len(fields) <= statusField {
		return 0, false
	}
	status, _ := strconv.Atoi(string(fields[statusField]))
	return unix.WaitStatus(status), status != 0 // 0 is also what a hidden status reads as
}
