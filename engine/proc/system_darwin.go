package proc

import (
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// WidenPipe returns what a pipe holds; macOS does not let that be changed.
func WidenPipe(uintptr, int) int { return 64 << 10 }

// nap returns at once: no pipe on macOS is wide enough for naps.
func (descriptor) nap(time.Duration) {}

// unreadRequest is FIONREAD, the ioctl that tells how much a pipe holds.
const unreadRequest = 0x4004667f

// makePipe makes a pipe that no child inherits.
func makePipe(ends []int) error {
	syscall.ForkLock.RLock() // macOS needs two steps, and no fork may come between
	defer syscall.ForkLock.RUnlock()
	if err := unix.Pipe(ends); err != nil {
		return err
	}
	unix.CloseOnExec(ends[0])
	unix.CloseOnExec(ends[1])
	return nil
}

// parkUntilExit returns at once: macOS has no descriptor for a process.
func parkUntilExit(int) {}

func allProcesses() (pids []int) {
	processes, _ := unix.SysctlKinfoProcSlice("kern.proc.all")
	for i := range processes {
		pids = append(pids, int(processes[i].Proc.P_pid))
	}
	return pids
}

// environmentOf returns the arguments and variables that a process started with,
// each ended by NUL.
func environmentOf(pid int) []byte {
	variables, _ := unix.SysctlRaw("kern.procargs2", pid)
	return variables
}

// listTagged is shell code that prints the processes whose tag starts with $1.
const listTagged = `ps -axEww -o pid= -o command= | awk -v tag="$1" 'index($0, "` + tagVariable + `=" tag) { print $1 }'`

// lendPages copies data: macOS has no way to put a reference in a pipe.
func lendPages(fd int, data []byte) (int, error) { return unix.Write(fd, data) }
