package e2e

// These tests watch the process from outside: its signals, children and memory.
// Their deadlines only keep a failure from hanging; none judges speed.

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"os"
	"os/exec"
	signals "os/signal"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

// A sandbox is a directory to run linemill in.
type sandbox struct {
	*testing.T
	dir string
}

func newSandbox(t *testing.T) sandbox {
	t.Parallel()
	return newSerialSandbox(t)
}

func newSerialSandbox(t *testing.T) sandbox {
	s := sandbox{t, t.TempDir()}
	s.sh("mkdir spills work; seq 1000 > in")
	return s
}

func (s sandbox) command(name string, args ...string) *exec.Cmd {
	cmd := exec.Command(name, args...)
	cmd.Dir = s.dir
	cmd.Env = append(os.Environ(), "LC_ALL=C", "GORACE=atexit_sleep_ms=0", "TMPDIR="+s.dir+"/spills", "XDG_STATE_HOME="+s.dir+"/state")
	return cmd
}

func (s sandbox) sh(script string) string {
	s.Helper()
	out, err := s.command("sh", "-c", script).CombinedOutput()
	if err != nil {
		s.Fatalf("%s: %v\n%s", script, err, out)
	}
	return strings.TrimSpace(string(out))
}

func (s sandbox) start(cmd *exec.Cmd) *exec.Cmd {
	if err := cmd.Start(); err != nil {
		s.Fatal(err)
	}
	s.Cleanup(func() { _ = cmd.Process.Kill() })
	return cmd
}

func (s sandbox) eventually(what string, holds func() bool) {
	s.Helper()
	for deadline := time.Now().Add(30 * time.Second); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			s.Fatalf("it never happened that %s", what)
		}
	}
}

// state returns the letter by which ps describes a process; "" if it has ended.
func state(pid int) string {
	out, _ := exec.Command("ps", "-o", "stat=", "-p", strconv.Itoa(pid)).Output()
	if out = bytes.TrimSpace(out); len(out) == 0 || out[0] == 'Z' {
		return ""
	}
	return string(out[:1])
}

// startStuckJob returns a job, and its mapper's child, which ignores all but SIGKILL.
func (s sandbox) startStuckJob() (job *exec.Cmd, grandchild int) {
	mapper := `trap "" INT TERM HUP; sleep 600 & echo $! > pid.new; mv pid.new pid; wait`
	if _, err := exec.LookPath("timeout"); err == nil {
		mapper = "cat | (timeout 600 sh -c '" + mapper + "'; true)" // in a process group of its own, too
	}
	job = s.start(s.command("linemill", "run", "-m", mapper, "-r", "cat", "-o", "work/out", "in"))
	s.eventually("the mapper starts", func() bool {
		text, _ := os.ReadFile(filepath.Join(s.dir, "pid"))
		grandchild, _ = strconv.Atoi(strings.TrimSpace(string(text)))
		return grandchild != 0
	})
	return job, grandchild
}

func TestSignalsLeaveNothing(t *testing.T) {
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP} {
		t.Run(signal.String(), func(t *testing.T) {
			if signals.Ignored(signal) {
				t.Skip("this test run ignores the signal, as a background job does, and so would linemill")
			}
			s := newSandbox(t)
			job, grandchild := s.startStuckJob()
			_ = job.Process.Signal(signal)
			_ = job.Wait()
			if status := job.ProcessState.Sys().(syscall.WaitStatus); status.Signal() != signal {
				t.Errorf("the job ended with %v", job.ProcessState)
			}
			s.eventually("the grandchild ends", func() bool { return state(grandchild) == "" })
			if left := s.sh("find work spills -mindepth 1"); left != "" {
				t.Errorf("left behind: %s", left)
			}
		})
	}
}

func TestAfterKill9TheNextRunJustWorks(t *testing.T) {
	s := newSandbox(t)
	job, grandchild := s.startStuckJob()
	if s.sh("linemill run -o work/other in; ls -A work | wc -l") != "2" {
		t.Error("another job removed the staging directory of a live one")
	}
	_ = job.Process.Kill()
	_ = job.Wait()
	s.eventually("the grandchild ends", func() bool { return state(grandchild) == "" })
	if left := s.sh("ls work; ls -A spills"); left != "other" {
		t.Errorf("in view after the kill: %s", left)
	}
	if left := s.sh("linemill run -o work/out in; ls -A work"); left != "other\nout" {
		t.Errorf("after the next run: %s", left)
	}
}

func TestNoChildSurvivesAKill9AsItStarts(t *testing.T) {
	s := newSandbox(t)
	for range 10 {
		job := s.start(s.command("linemill", "run", "-m", `echo $$ > pid; kill -9 $PPID; exec sleep 600`, "in"))
		_ = job.Wait()
		child, err := strconv.Atoi(s.sh("cat pid"))
		if err != nil {
			t.Fatal(err)
		}
		s.eventually("the child ends", func() bool { return state(child) == "" })
	}
}

func TestCtrlZPausesTheWholeJob(t *testing.T) {
	s := newSandbox(t)
	job, grandchild := s.startStuckJob()
	_ = job.Process.Signal(syscall.SIGTSTP)
	s.eventually("both stop", func() bool { return state(grandchild) == "T" && state(job.Process.Pid) == "T" })
	_ = job.Process.Signal(syscall.SIGCONT)
	s.eventually("both go on", func() bool { return state(grandchild) == "S" && state(job.Process.Pid) != "T" })
	_ = job.Process.Signal(syscall.SIGTERM)
	_ = job.Wait()
}

func TestASignalEndsAJobWhoseReaderIsStuck(t *testing.T) {
	s := newSandbox(t)
	s.sh("seq 500000 > in")
	job := s.command("linemill", "sort", "in")
	stdout, _ := job.StdoutPipe()
	s.start(job)
	if _, err := stdout.Read(make([]byte, 1)); err != nil {
		t.Fatal(err)
	}
	_ = job.Process.Signal(syscall.SIGTERM)
	s.eventually("the job ends", func() bool { return state(job.Process.Pid) == "" })
	_ = job.Wait()
}

func TestHeadEndsAJobQuietly(t *testing.T) {
	s := newSandbox(t)
	got := s.sh(`yes | linemill run -m cat | head -n 1; seq 500000 | linemill sort | head -n 1; seq 500000 | linemill run -r cat | head -n 1`)
	if got != "y\n1\n1" {
		t.Errorf("got %q", got)
	}
}

func TestAMapOnlyJobOnASlowPipeShowsOutputAsItComes(t *testing.T) {
	s := newSandbox(t)
	job := s.command("linemill", "run", "-m", "cat")
	stdin, _ := job.StdinPipe()
	stdout, _ := job.StdoutPipe()
	s.start(job)
	defer time.AfterFunc(30*time.Second, func() { _ = job.Process.Kill() }).Stop()
	lines := bufio.NewReader(stdout)
	for _, line := range []string{"a\n", "b\n"} {
		_, _ = io.WriteString(stdin, line)
		if got, err := lines.ReadString('\n'); got != line {
			t.Fatalf("got %q, %v", got, err)
		}
	}
	if err := errors.Join(stdin.Close(), job.Wait()); err != nil {
		t.Error(err)
	}
}
