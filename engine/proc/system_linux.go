package proc

import (
	"errors"
	"os"
	"strconv"
	"time"

	"golang.org/x/sys/unix"
)

// WidenPipe asks for a pipe to hold size bytes, so that its two ends take turns
// less often. It returns what the pipe holds; 0 if fd is no pipe.
func WidenPipe(fd uintptr, size int) int {
	if held, err := unix.FcntlInt(fd, unix.F_SETPIPE_SZ, size); err == nil {
		return held
	}
	held, _ := unix.FcntlInt(fd, unix.F_GETPIPE_SZ, 0) // the user's quota is spent
	return max(held, 0)
}

// nap waits for some time, or until the other end hangs up.
func (d descriptor) nap(length time.Duration) {
	_, _ = unix.Ppoll([]unix.PollFd{{Fd: int32(d)}}, new(unix.NsecToTimespec(int64(length))), nil) // an early end does no harm
}

// unreadRequest is the ioctl that tells how much a pipe holds.
const unreadRequest = unix.TIOCINQ

// makePipe makes a pipe that no child inherits.
func makePipe(ends []int) error { return unix.Pipe2(ends, unix.O_CLOEXEC) }

// parkUntilExit waits for a child's exit without holding a thread. Before Linux
// 5.10 it returns at once.
func parkUntilExit(pid int) {
	fd, err := unix.PidfdOpen(pid, unix.PIDFD_NONBLOCK)
	if err != nil {
		return
	}
	file := os.NewFile(uintptr(fd), "process")
	defer file.Close()
	_ = park(file, unix.POLLIN) // the caller's wait4 blocks instead
}

func allProcesses() (pids []int) {
	dir, err := os.Open("/proc")
	if err != nil {
		return nil
	}
	defer dir.Close()
	names, _ := dir.Readdirnames(0)
	for _, name := range names {
		if pid, err := strconv.Atoi(name); err == nil {
			pids = append(pids, pid)
		}
	}
	return pids
}

// environmentOf returns the variables that a process started with, each ended by NUL.
func environmentOf(pid int) []byte {
	variables, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/environ")
	return variables
}

// listTagged is shell code that prints the processes whose tag starts with $1.
const listTagged = `grep -lsF "` + tagVariable + `=$1" /proc/[0-9]*/environ | cut -d/ -f3`

// lendPages puts references to the pages of data in a pipe. Where a sandbox forbids that,
// it copies them.
func lendPages(fd int, data []byte) (int, error) {
	pages := []unix.Iovec{{Base: &data[0]}}
	pages[0].SetLen(len(data))
	n, err := unix.Vmsplice(fd, pages, unix.SPLICE_F_NONBLOCK)
	if err != nil && !errors.Is(err, unix.EAGAIN) {
		return unix.Write(fd, data)
	}
	return n, err
}
