package history

// This file ties a job's file to its process, as the package comment explains.

import (
	"errors"
	"fmt"
	"io"
	"os"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"linemill/internal/observe/profile"
)

// killWait is several times what a job needs to wind up.
const killWait = 5 * time.Second

// lock marks a job as running, until the file is closed.
func lock(file *os.File) error {
	return unix.FcntlFlock(file.Fd(), unix.F_SETLK, &unix.Flock_t{Type: unix.F_WRLCK, Whence: io.SeekStart})
}

// holder returns the process that runs a job. Its id is not positive if it lives
// in another container. A process must not ask about its own job, since closing
// any descriptor of a file drops the lock.
func (s Store) holder(id string) (pid int, isRunning bool) {
	file, err := os.Open(s.path(id))
	if err != nil {
		return 0, false
	}
	defer file.Close()
	held := unix.Flock_t{Type: unix.F_RDLCK, Whence: io.SeekStart}
	err = unix.FcntlFlock(file.Fd(), unix.F_GETLK, &held)
	return int(held.Pid), err == nil && held.Type != unix.F_UNLCK
}

// Kill stops a running job as SIGTERM does, and waits for its end.
func (s Store) Kill(job *Job) error {
	pid, isRunning := s.holder(job.ID)
	if host, _ := os.Hostname(); isRunning && (pid <= 0 || host != job.Host) {
		return fmt.Errorf("job %s runs on %q or in another container; kill it there", job.ID, job.Host)
	}
	if !isRunning || job.State != profile.Running {
		return fmt.Errorf("job %s is not running; its state is %s", job.ID, job.State)
	}
	// On Linux, FindProcess returns a handle on the process itself. If the same pid still holds
	// the lock afterwards, the signal cannot reach another process that has reused the pid.
	process, err := os.FindProcess(pid)
	if err != nil {
		return err
	}
	if again, isRunning := s.holder(job.ID); isRunning && again == pid {
		if err := process.Signal(syscall.SIGTERM); err != nil && !errors.Is(err, os.ErrProcessDone) {
			return fmt.Errorf("stopping job %s: %w", job.ID, err)
		}
		_ = process.Signal(syscall.SIGCONT) // in case Ctrl-Z has paused it; else it may be gone
	}
	for start := time.Now(); time.Since(start) < killWait; time.Sleep(10 * time.Millisecond) {
		if _, isRunning := s.holder(job.ID); !isRunning {
			return nil
		}
	}
	return fmt.Errorf("job %s (process %d) was told to stop, and still runs after %v", job.ID, pid, killWait)
}
