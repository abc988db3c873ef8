package proc

import (
	"crypto/rand"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
)

// A Supervisor runs commands and sees that none outlives it. The zero value is
// ready, and is safe for concurrent use.
type Supervisor struct {
	// Any number of starts share pausing. Pause holds it alone, until Resume.
	pausing sync.RWMutex

	mu       sync.Mutex
	watchdog *watchdog    // nil until the first task
	groups   map[int]bool // one for each running stage
	jobTag   string       // the start of every task's tag
	tasks    int          // how many have started
	environ  []string     // of this process

	running sync.Map // its keys are the *running tasks
}

// Pause stops all commands until [Supervisor.Resume]. They are in process groups
// of their own, which the terminal's Ctrl-Z does not reach.
func (s *Supervisor) Pause() {
	s.pausing.Lock()
	s.signalAll(syscall.SIGSTOP)
}

// Resume must follow each [Supervisor.Pause].
func (s *Supervisor) Resume() {
	s.signalAll(syscall.SIGCONT)
	s.pausing.Unlock()
}

// Unread returns how many bytes the running commands were fed, and have yet to read.
func (s *Supervisor) Unread() (unread int64) {
	for task := range s.running.Range {
		unread += task.(*running).unread()
	}
	return unread
}

// Close kills what tasks have left in the background, and ends the watchdog. No
// task may be running.
func (s *Supervisor) Close() {
	s.signalAll(syscall.SIGKILL)
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.watchdog != nil {
		s.watchdog.dismiss()
		s.watchdog = nil
	}
}

func (s *Supervisor) signalAll(signal syscall.Signal) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.watchdog == nil {
		return
	}
	for group := range s.groups {
		_ = syscall.Kill(-group, signal) // it may have just ended
	}
	signalTagged(s.jobTag, signal)
}

// newTask returns a tag for a task, and the environment that it inherits.
func (s *Supervisor) newTask() (tag string, environ []string, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.watchdog == nil {
		s.jobTag, s.environ, s.groups = rand.Text(), os.Environ(), map[int]bool{}
		if s.watchdog, err = startWatchdog(s.jobTag); err != nil {
			return "", nil, fmt.Errorf("starting the watchdog: %w", err)
		}
	}
	s.tasks++
	return s.jobTag + "." + strconv.Itoa(s.tasks) + ".", s.environ, nil // the last dot keeps 1 from matching 12
}

// overlay returns the variables of base and added. Of two with one name, the later wins.
func overlay(base, added []string) []string {
	all := make([]string, 0, len(base)+len(added))
	isSet := make(map[string]bool, len(added))
	for _, variable := range slices.Backward(added) {
		if name, _, _ := strings.Cut(variable, "="); !isSet[name] {
			all, isSet[name] = append(all, variable), true
		}
	}
	for _, variable := range slices.Backward(base) {
		if name, _, _ := strings.Cut(variable, "="); !isSet[name] {
			all = append(all, variable)
		}
	}
	slices.Reverse(all)
	return all
}

// start starts a process as the leader of a new group.
func (s *Supervisor) start(forkExec ForkExec, path string, argv []string, attr syscall.ProcAttr) (pid int, err error) {
	if forkExec == nil {
		forkExec = syscall.ForkExec
	}
	s.pausing.RLock()
	defer s.pausing.RUnlock()
	attr.Sys = &syscall.SysProcAttr{Setpgid: true}
	if pid, err = forkExec(path, argv, &attr); err != nil {
		return 0, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.groups[pid] = true
	s.watchdog.setGroups(s.groups)
	return pid, nil
}

// forget drops a group that is empty or killed: its number may go to a stranger.
func (s *Supervisor) forget(group int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.groups, group)
	s.watchdog.setGroups(s.groups)
}
