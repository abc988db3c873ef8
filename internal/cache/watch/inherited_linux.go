//go:build amd64 || arm64

package watch

// After `linemill run ... 3< side.txt`, a command can read side.txt without naming
// it. So the use of such a descriptor is watched too.

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"sync"

	"golang.org/x/sys/unix"
)

// inherited returns the descriptors past stderr that this process passes on to every child.
var inherited = sync.OnceValue(func() (descriptors []int) {
	entries, _ := os.ReadDir("/proc/self/fd") // without /proc, Available fails
	for _, entry := range entries {
		fd, _ := strconv.Atoi(entry.Name())
		flags, err := unix.FcntlInt(uintptr(fd), unix.F_GETFD, 0)
		if fd > 2 && err == nil && flags&unix.FD_CLOEXEC == 0 {
			descriptors = append(descriptors, fd)
		}
	}
	return descriptors
})

// descriptorArguments returns the arguments of a call that may be descriptors. Unless
// the call is known to differ, that is the first: a wrong guess only costs a rerun.
func descriptorArguments(number uint32) []int {
	if arguments, differs := unusualCalls()[number]; differs {
		return arguments
	}
	return []int{0}
}

var unusualCalls = sync.OnceValue(func() map[uint32][]int {
	calls := map[uint32][]int{
		unix.SYS_MMAP: {4}, unix.SYS_SENDFILE: {0, 1}, unix.SYS_TEE: {0, 1}, unix.SYS_SPLICE: {0, 2},
		unix.SYS_COPY_FILE_RANGE: {0, 2}, unix.SYS_EPOLL_CTL: {0, 2},
		unix.SYS_CLOSE: nil, unix.SYS_CLOSE_RANGE: nil, // closing a descriptor reads nothing
	}
	// These common calls take no descriptor, but their first register often holds a small number.
	for _, number := range append([]uint32{
		unix.SYS_EXIT, unix.SYS_EXIT_GROUP, unix.SYS_RT_SIGACTION, unix.SYS_RT_SIGRETURN, unix.SYS_SOCKET, unix.SYS_UMASK,
		unix.SYS_PRCTL, unix.SYS_GETRLIMIT, unix.SYS_CLOCK_GETTIME, unix.SYS_CLOCK_GETRES, unix.SYS_SCHED_YIELD, unix.SYS_SETSID,
		unix.SYS_GETPID, unix.SYS_GETPPID, unix.SYS_GETTID, unix.SYS_GETUID, unix.SYS_GETEUID, unix.SYS_GETGID, unix.SYS_GETEGID,
	}, oldCallsWithoutDescriptor...) {
		calls[number] = nil
	}
	return calls
})

// checkDescriptors reports the call's use of an inherited descriptor.
func (c *call) checkDescriptors() {
	const closeOnExec = 0x5451 // FIOCLEX
	request := uint32(c.args[1])
	if c.number == unix.SYS_FCNTL && (request == unix.F_GETFD || request == unix.F_SETFD) || c.number == unix.SYS_IOCTL && request == closeOnExec {
		return // runtimes do this to every descriptor, to keep it from their children
	}
	for _, i := range descriptorArguments(c.number) {
		c.checkDescriptor(c.descriptor(i))
	}
}

func (c *call) checkDescriptor(fd int) {
	if slices.Contains(inherited(), fd) && IsInherited(c.procPath("fd/"+strconv.Itoa(fd))) {
		c.observer.Untracked(fmt.Sprintf("used descriptor %d, which linemill was started with", fd))
	}
}

// IsInherited reports whether a link such as /proc/12/fd/3 is still the descriptor
// of that number which this process was started with.
func IsInherited(link string) bool {
	number := filepath.Base(link)
	if fd, _ := strconv.Atoi(number); !slices.Contains(inherited(), fd) {
		return false
	}
	ours, _ := os.Stat("/proc/self/fd/" + number) // nil is the same as no file
	theirs, _ := os.Stat(link)
	return os.SameFile(ours, theirs)
}
