package watch

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"
)

type log struct {
	mu        sync.Mutex
	accesses  []Access
	untracked []string
	disturbed bool
}

func (l *log) Access(a Access) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.accesses = append(l.accesses, a)
}

func (l *log) Untracked(act string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.untracked = append(l.untracked, act)
}

func (l *log) Unrepeatable(event string) { l.Untracked(event) }

func needWatching(t *testing.T) {
	t.Helper()
	if err := Available(); err != nil {
		t.Skip("commands cannot be watched:", err)
	}
}

// watchScript runs a shell script in dir, and returns what was seen and what it printed.
func watchScript(t *testing.T, dir, script string) (*log, string) {
	t.Helper()
	out, err := os.Create(filepath.Join(t.TempDir(), "out"))
	if err != nil {
		t.Fatal(err)
	}
	defer out.Close()
	seen := new(log)
	w := New(seen)
	pid, err := w.ForkExec("/bin/sh", []string{"sh", "-c", script}, &syscall.ProcAttr{Dir: dir, Env: os.Environ(), Files: []uintptr{0, out.Fd(), out.Fd()}})
	if err != nil {
		t.Fatal(err)
	}
	process, _ := os.FindProcess(pid)
	if _, err := process.Wait(); err != nil {
		t.Fatal(err)
	}
	w.Close()
	seen.disturbed = w.Disturbed()
	printed, _ := os.ReadFile(out.Name())
	return seen, string(printed)
}

func TestReportsEachUseOfAPath(t *testing.T) {
	needWatching(t)
	dir, _ := filepath.EvalSymlinks(t.TempDir())
	long := strings.Repeat("long/", 300)
	seen, _ := watchScript(t, dir, `mkdir sub; cd sub; echo > made; cat made; test -e absent; echo *; ln -s made link; ./made; mktemp tmp.XXX; test -e `+long)
	sub := dir + "/sub"
	for _, want := range []Access{
		{Op: Create, Path: "sub", Dir: dir},
		{Op: Write, Path: "made", Dir: sub},
		{Op: Read, Path: "made", Dir: sub},
		{Op: Look, Path: "absent", Dir: sub},
		{Op: List, Path: sub, Dir: "/"},
		{Op: Relink, Path: "link", Dir: sub},
		{Op: Run, Path: "./made", Dir: sub},
		{Op: CreateTemp, Path: "tmp.", Dir: sub},
		{Op: Look, Path: long, Dir: sub},
	} {
		if !slices.ContainsFunc(seen.accesses, func(a Access) bool {
			return a.Op == want.Op && a.Dir == want.Dir && strings.HasPrefix(a.Path, want.Path)
		}) {
			t.Errorf("did not see %+v", want)
		}
	}
	if seen.untracked != nil {
		t.Errorf("untracked: %q", seen.untracked)
	}
}

func TestStartFailsAsAnUnwatchedOneDoes(t *testing.T) {
	needWatching(t)
	script := filepath.Join(t.TempDir(), "script")
	if err := os.WriteFile(script, []byte("echo no first line\n"), 0o755); err != nil {
		t.Fatal(err)
	}
	for path, want := range map[string]error{script: syscall.ENOEXEC, script + ".absent": syscall.ENOENT} {
		w := New(new(log))
		if _, err := w.ForkExec(path, []string{"name"}, &syscall.ProcAttr{Files: []uintptr{0, 1, 2}}); !errors.Is(err, want) {
			t.Errorf("%s: got %v, want %v", path, err, want)
		}
		w.Close()
	}
}

// A child's end must not make its parent's next call fail.
func TestChildrenEndWithoutInterruptingTheShell(t *testing.T) {
	needWatching(t)
	seen, printed := watchScript(t, t.TempDir(), `i=0; while [ $i -lt 300 ]; do i=$((i + 1)); : & [ -e /bin/sh ] || echo lost; done; wait`)
	if lost := strings.Count(printed, "lost"); lost > 0 || seen.disturbed {
		t.Errorf("%d calls failed; disturbed is %v", lost, seen.disturbed)
	}
}

// Go's runtime signals itself, and restarts the calls that this withdraws. So does a stop.
// Handlers that only clean up must not make that look harmful, and a trap's must.
func TestOnlyHandlersThatGoOnAreFragile(t *testing.T) {
	needWatching(t)
	if _, err := exec.LookPath("bash"); err != nil {
		t.Skip(err)
	}
	const stopped = `(while kill -STOP $$ && kill -CONT $$; do :; done) 2> /dev/null & for i in {1..3000}; do test -e /; done`
	seen, _ := watchScript(t, "", `bash -c 'trap : EXIT INT TERM; sort /dev/null; `+stopped+`'`)
	if seen.disturbed {
		t.Error("a handler that only cleans up counts as fragile")
	}
	const signalled = `trap : USR1; (while kill -USR1 $$; do :; done) 2> /dev/null & for i in {1..3000}; do test -e / || echo lost; done`
	if seen, printed := watchScript(t, "", `bash -c '`+signalled+`'`); strings.Contains(printed, "lost") && !seen.disturbed {
		t.Error("a call was lost, and the watcher did not notice")
	}
}

// With TZ unset, libc asks about the zone's file for each time that it formats.
func TestLocalTimesAreNotReportedOneByOne(t *testing.T) {
	needWatching(t)
	if _, err := exec.LookPath("perl"); err != nil {
		t.Skip(err)
	}
	seen, _ := watchScript(t, "", `unset TZ; perl -e 'localtime $_ for 1..1000; -e "/etc/localtime"'`)
	var ops []Op
	for _, a := range seen.accesses {
		if a.Path == "/etc/localtime" {
			ops = append(ops, a.Op)
		}
	}
	if len(ops) > 10 || !slices.Contains(ops, Read) || !slices.Contains(ops, Look) {
		t.Errorf("the zone's file was reported %d times: %.20v", len(ops), ops)
	}
}

func TestAProcessThatOutlivesTheWatcherCanOpenFiles(t *testing.T) {
	needWatching(t)
	dir := t.TempDir()
	seen, _ := watchScript(t, dir, `mkfifo started ask answer; { echo > started; cat ask > answer; } & cat started`)
	if !slices.Contains(seen.untracked, "left a process running") {
		t.Errorf("reported %q", seen.untracked)
	}
	// To open both ends of a named pipe never waits.
	ask, err := os.OpenFile(dir+"/ask", os.O_RDWR, 0)
	if err != nil {
		t.Fatal(err)
	}
	defer ask.Close()
	answer, err := os.OpenFile(dir+"/answer", os.O_RDWR, 0)
	if err != nil {
		t.Fatal(err)
	}
	defer answer.Close()
	_, _ = ask.WriteString("x")
	_ = answer.SetReadDeadline(time.Now().Add(time.Minute))
	if _, err := answer.Read(make([]byte, 1)); err != nil {
		t.Error(err)
	}
}

// A collection that begins while a command starts must not wait for the watcher, which waits for it.
func TestStartsDuringGarbageCollection(t *testing.T) {
	needWatching(t)
	done := make(chan struct{})
	defer close(done)
	go func() {
		for {
			select {
			case <-done:
				return
			default:
				runtime.GC()
			}
		}
	}()
	for range 10 {
		if _, printed := watchScript(t, "", "echo started"); printed != "started\n" {
			t.Fatalf("printed %q", printed)
		}
	}
}
