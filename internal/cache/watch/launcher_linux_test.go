//go:build amd64 || arm64

package watch

import (
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

// A killed watcher's descriptors are closed, whether it has the listener by then or not.
func TestLauncherEndsWithoutItsWatcher(t *testing.T) {
	needWatching(t)
	for _, takesListener := range []bool{false, true} {
		pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_SEQPACKET|unix.SOCK_CLOEXEC, 0)
		if err != nil {
			t.Fatal(err)
		}
		pid, err := startLauncher("/bin/sh", []string{"sh", "-c", ":"}, syscall.ProcAttr{Files: []uintptr{0, 1, 2}}, pair[1], nil)
		if err != nil {
			t.Fatal(err)
		}
		_ = unix.Close(pair[1])
		if takesListener {
			listener, err := receive(pair[0])
			if err != nil {
				t.Fatal(err)
			}
			_ = unix.Close(listener)
		}
		_ = unix.Close(pair[0])

		deadline := time.AfterFunc(20*time.Second, func() { _ = unix.Kill(pid, unix.SIGKILL) })
		if reap(pid); !deadline.Stop() {
			t.Errorf("the launcher hung; its listener was taken: %v", takesListener)
		}
	}
}
