//go:build amd64 || arm64

package watch

// Until the watcher has received a call, a signal withdraws it. If the signal's handler
// has SA_RESTART, the kernel makes the call again. If not, as with Python's and Perl's
// handlers, a stat fails with EINTR, which it never does unwatched, and the script takes
// the file for absent. The watcher cannot prevent that, but it notices: see [Watcher.Disturbed].

import (
	"encoding/binary"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
)

const restartFlag = 0x10000000 // SA_RESTART

// sigaction notes a handler under which a withdrawn call fails.
func (c *call) sigaction() {
	signal, address := unix.Signal(c.args[0]), c.args[1]
	if address == 0 || signal == unix.SIGINT || signal == unix.SIGTERM { // many programs catch these, in order to end
		return
	}
	action := c.words(address, 4)
	if action == nil {
		return
	}
	const ignore = 1 // SIG_IGN
	handler, flags, blocked := action[0], action[1], action[3]
	if handler <= ignore || flags&restartFlag != 0 {
		return
	}
	program, _ := os.Readlink(c.procPath("exe")) // an unknown program is fragile
	switch name := filepath.Base(program); {
	case name == "sort", name == "bash" && blocked&(1<<(unix.SIGILL-1)) != 0:
		// These catch every fatal signal, only to clean up and end. A trap's handler blocks no others.
	case signal == unix.SIGCHLD && (name == "dash" || name == "busybox") && c.store(address+8, flags|restartFlag):
		// In `sleep 0 & test -f side`, the end of sleep would withdraw the stat. These shells
		// repeat any other call that a child's end interrupts, so the flag changes nothing else.
	default:
		c.isFragile = true
	}
}

// store writes a word to the caller's memory, and reports whether it could.
func (c *call) store(address, word uint64) bool {
	data := binary.NativeEndian.AppendUint64(nil, word)
	local := []unix.Iovec{{Base: &data[0], Len: uint64(len(data))}}
	n, _ := unix.ProcessVMWritev(int(c.thread), local, []unix.RemoteIovec{{Base: uintptr(address), Len: len(data)}}, 0)
	return n == len(data)
}

// checkSequence notices a withdrawn call, as a gap in the ids that the kernel gives in order.
func (c *call) checkSequence(previous uint64) {
	if c.isFragile && c.id != previous+1 {
		c.disturbed.Store(true)
	}
}
