//go:build amd64 || arm64

package watch

// The launcher is this program, started again to put a filter on itself and then
// become the command.
//
// To start the command from a filtered thread would save two milliseconds, but can
// deadlock. Go's fork holds its thread, unpreemptible, until the child's exec; the
// exec waits for the watcher; and the watcher waits for any garbage collection that
// is trying to stop that thread.

import (
	"errors"
	"os"
	"runtime"
	"slices"
	"strconv"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"
)

// The launcher's arguments are this name, its socket's descriptor, the filter's
// shortcuts, the path of the command, and the command's own arguments.
const launcherName = "linemill-launcher"

func init() {
	if len(os.Args) < 5 || os.Args[0] != launcherName {
		return
	}
	socket, _ := strconv.Atoi(os.Args[1])
	errno, _ := errors.AsType[syscall.Errno](launch(socket, parseShortcuts(os.Args[2]), os.Args[3], os.Args[4:]))
	unfiltered(func() {
		_, _ = unix.Write(socket, []byte{byte(errno)}) // if the watcher has gone, nobody is left to tell
		os.Exit(127)
	})
}

// unfiltered makes calls on another thread. The filtered thread's own would wait for the
// watcher, which may have no listener yet, or may have been killed.
func unfiltered(calls func()) {
	var done sync.WaitGroup
	done.Go(calls)
	done.Wait()
}

// startLauncher starts a launcher in the command's place, and gives it the lowest descriptor
// that the command would not inherit.
func startLauncher(path string, argv []string, attr syscall.ProcAttr, socket int, shortcuts []shortcut) (pid int, err error) {
	attr.Files = slices.Clone(attr.Files)
	for slices.Contains(inherited(), len(attr.Files)) {
		attr.Files = append(attr.Files, uintptr(len(attr.Files)))
	}
	argv = append([]string{launcherName, strconv.Itoa(len(attr.Files)), formatShortcuts(shortcuts), path}, argv...)
	attr.Files = append(attr.Files, uintptr(socket))
	return syscall.ForkExec("/proc/self/exe", argv, &attr)
}

// launch returns only if it fails.
func launch(socket int, shortcuts []shortcut, path string, args []string) error {
	runtime.LockOSThread() // a filter belongs to a thread
	unix.CloseOnExec(socket)
	listener, err := installFilter(shortcuts)
	if err != nil {
		return err
	}
	unfiltered(func() {
		err = unix.Sendmsg(socket, []byte{0}, unix.UnixRights(listener), nil, 0)
		_ = unix.Close(listener) // or exec would wait for ever, if the watcher were killed
	})
	if err != nil {
		return err
	}
	return syscall.Exec(path, args, os.Environ())
}

// receive returns the launcher's next message: a listener, an error, or -1 at the end.
func receive(socket int) (listener int, err error) {
	errno, control := make([]byte, 1), make([]byte, unix.CmsgSpace(4))
	n, controlSize := 0, 0
	for err = unix.EINTR; errors.Is(err, unix.EINTR); {
		n, controlSize, _, _, err = unix.Recvmsg(socket, errno, control, unix.MSG_CMSG_CLOEXEC)
	}
	switch {
	case err != nil || n == 0:
		return -1, err
	case errno[0] != 0:
		return -1, syscall.Errno(errno[0])
	case controlSize == 0: // the kernel found no descriptor for it
		return -1, unix.EMFILE
	}
	messages, err := unix.ParseSocketControlMessage(control[:controlSize])
	if err != nil {
		return -1, err
	}
	descriptors, err := unix.ParseUnixRights(&messages[0])
	if err != nil {
		return -1, err
	}
	return descriptors[0], nil
}
