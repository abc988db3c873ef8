package depend

import (
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"linemill/internal/cache/watch"
)

// A place is a working directory and a temporary one, in which commands are recorded.
type place struct {
	*testing.T
	dir, temp string
}

func newPlace(t *testing.T, needs string) *place {
	if err := watch.Available(); err != nil {
		t.Skip("commands cannot be watched:", err)
	}
	root, _ := filepath.EvalSymlinks(t.TempDir())
	p := &place{t, root + "/work", root + "/temp"}
	for _, dir := range []string{p.dir, p.temp} {
		if err := os.Mkdir(dir, 0o755); err != nil {
			t.Fatal(err)
		}
	}
	if _, err := exec.LookPath("python3"); err != nil && strings.Contains(needs, "python3") {
		t.Skip("no python3")
	}
	return p
}

func (p *place) env() []string {
	return []string{"PATH=/usr/bin:/bin:" + os.Getenv("PATH"), "TMPDIR=" + p.temp, "LC_ALL=C"}
}

func (p *place) files() *Files { return &Files{Dir: p.dir, TempDirs: []string{p.temp}} }

func (p *place) sh(script string) {
	p.Helper()
	cmd := exec.Command("/bin/sh", "-ec", script)
	cmd.Dir, cmd.Env = p.dir, p.env()
	if out, err := cmd.CombinedOutput(); err != nil {
		p.Fatalf("%s: %v\n%s", script, err, out)
	}
}

// record runs a command under watch. If during is not empty, it runs before the recorder finishes.
func (p *place) record(command, during string) (Set, error) {
	p.Helper()
	null, err := os.OpenFile(os.DevNull, os.O_RDWR, 0)
	if err != nil {
		p.Fatal(err)
	}
	defer null.Close()
	recorder := p.files().NewRecorder(command)
	watcher := watch.New(recorder)
	attr := &syscall.ProcAttr{Dir: p.dir, Env: p.env(), Files: []uintptr{null.Fd(), null.Fd(), null.Fd()}}
	pid, err := watcher.ForkExec("/bin/sh", []string{"sh", "-c", command}, attr)
	if err != nil {
		p.Fatal(err)
	}
	process, _ := os.FindProcess(pid)
	if state, err := process.Wait(); err != nil || !state.Success() {
		p.Fatalf("%s: %v, %v", command, state, err)
	}
	watcher.Close()
	if during != "" {
		p.sh(during)
	}
	return recorder.Finish()
}

const (
	importsHelper  = `echo 'import helper' > map.py; echo 'x = 1' > helper.py; touch -t 202001010000 helper.py`
	sameSizeEdit   = `echo 'x = 2' > helper.py; touch -t 202001010000 helper.py`
	listingChanged = "the names in the current directory changed"
)

// globs makes a script with the given code, and an installed package whose glob asks
// about the current directory just as an import would.
func globs(code string) string {
	return `mkdir -p ../lib/python3; touch helper.py; touch -t 202001010000 .
		echo 'import os; glob = lambda d=os.getcwd(): ([os.stat(d) for _ in range(3)], os.listdir(d))' > ../lib/python3/tables.py
		echo "import sys; sys.path.append('$PWD/../lib/python3'); import tables; ` + code + `" > map.py`
}

func TestChanges(t *testing.T) {
	for _, c := range []struct{ name, setup, command, edit, want string }{
		{"nothing", "echo a > f", "cat f", "touch f; echo > other", ""},
		{"same content, new file", "echo a > f", "cat f", "cp f g; mv g f", ""},
		{"content", "echo a > f; touch -t 202001010000 f", "cat f", "echo b > f; touch -t 202001010000 f", "f changed"},
		{"permissions", "echo a > f", "test -x f || :", "chmod +x f", "f changed"},
		{"only the size is asked", "echo a > f", "test -s f", ": > f", "f changed"},
		{"a file that is only asked about is not read", "echo a > f; touch -t 202001010000 f", "test -e f", "echo b > f; touch -t 202001010000 f", ""},
		{"only the time is asked", "echo a > f; echo a > g; touch -t 202001010000 f g", "test f -nt g || :", "touch f", "f changed"},
		{"asked about, then read", "echo a > f; touch -t 202001010000 f", "test -e f; cat f", "echo b > f; touch -t 202001010000 f", "f changed"},
		{"removal", "echo a > f", "cat f", "rm f", "f is gone"},
		{"absence", ":", "test -e sub/f || :", "mkdir sub", "sub is new"},
		{"a grandchild, elsewhere", "mkdir sub; echo a > sub/f", `sh -c 'cd sub; cat ../sub/./f'`, "echo b > sub/f", "sub/f changed"},
		{"a link on the way", "mkdir 1 2; echo a > 1/f; echo b > 2/f; ln -s 1 now", "cd now; cat f", "rm now; ln -s 2 now", "now changed"},
		{"a link's target", "echo a > f; ln -s f link", "cat link", "echo b > f", "f changed"},
		{"dots after a link", "mkdir -p a/b; echo a > a/f; ln -s a/b link", "cat link/../f", "echo b > a/f", "a/f changed"},
		{"a loop of links", "ln -s loop loop", "cat loop || :", "rm loop", "loop is gone"},
		{"through /proc", "echo a > f", "cat /proc/self/cwd/f", "echo b > f", "f changed"},
		{"the kernel's files", ":", "cat /proc/self/stat /proc/uptime /dev/null /dev/stdin > /dev/stderr", ":", ""},
		{"a listing", "mkdir sub", "ls sub", "echo > sub/f", "the names in sub changed"},
		{"an earlier program on PATH", "mkdir bin", "PATH=bin:$PATH; cat", "echo > bin/cat", "bin/cat is new"},
		{"an interpreter", "cp /bin/sh mysh; echo '#!./mysh' > s; chmod +x s", "./s", "echo >> mysh", "mysh changed"},
		{"a file in the temporary directory", "echo a > $TMPDIR/f", "cat $TMPDIR/f", "echo b > $TMPDIR/f", "/temp/f changed"},
		{"through a link of the task's own", "echo a > f", `d=$(mktemp -d); ln -s "$PWD/f" $d/link; cat $d/link; rm -r $d`, "echo b > f", "f changed"},
		{"a socket that was not there", ":", `python3 -c "import socket; socket.socket(socket.AF_UNIX).connect_ex('server')"`, "echo > server", "server is new"},

		{"a module", importsHelper, "python3 map.py", "echo 'x = 22' > helper.py", "helper.py changed"},
		{"a module with bytecode", importsHelper + "; python3 map.py", "python3 map.py", sameSizeEdit, "helper.py changed"},
		{"bytecode goes", importsHelper + "; python3 map.py", "python3 map.py", "rm -r __pycache__", ""},
		{"a module is touched", importsHelper, "python3 map.py", "touch helper.py; python3 map.py", ""},
		{"outdated bytecode is no longer believed", importsHelper + "; python3 map.py; " + sameSizeEdit, "python3 map.py", "touch helper.py", ".pyc changed"},
		{"results beside the scripts", importsHelper, "python3 map.py", "echo > notes.txt; mkdir out; echo > out/_SUCCESS", ""},
		{"results beside a one-liner", ":", "python3 -c 'import json'", "echo > notes.txt", ""},
		{"a module beside the scripts", importsHelper, "python3 map.py", "echo > other.py", "other.py is new"},
		{"a package that only importlib can name", importsHelper, "python3 map.py", "mkdir my-rules", "my-rules is new"},
		{"a module that goes", importsHelper + "; touch other.py", "python3 map.py", "rm other.py", "other.py is gone"},
		{"results beside scripts whose bytecode was just written", importsHelper + "; echo 'import json' >> map.py", "python3 -u map.py", "echo > notes.txt", ""},
		{"results beside a module that is run by name", importsHelper, "python3 -m map", "echo > notes.txt", ""},
		{"results beside scripts that have a path of their own", "mkdir lib; touch lib/own.py; echo 'import own' > map.py", "PYTHONPATH=lib python3 map.py", "touch notes.txt lib/notes.txt", ""},
		{"a library's glob after bytecode was written", globs("import helper; tables.glob()"), "python3 map.py", "echo > 2.csv", listingChanged},
		{"the same, before an import", globs("import helper; tables.glob(); import csv"), "python3 map.py", "echo > 2.csv", listingChanged},
		{"the same, before an import from a package", globs("import helper; tables.glob(); import encodings.cp437"), "python3 map.py", "echo > 2.csv", listingChanged},
		{"a library's glob where no import looks", globs("tables.glob(); import csv"), "python3 -I map.py", "echo > 2.csv", listingChanged},
		{"a library's glob outside the script's directory", globs("tables.glob(); import csv") + "; mkdir src; mv map.py src", "python3 src/map.py", "echo > 2.csv", listingChanged},
		{"a script that lists another directory", importsHelper + "; mkdir sub; echo 'import json, os; os.listdir(\"sub\")' >> map.py", "python3 map.py", "echo > notes.txt", ""},
		{"a script that lists as an import would", "echo 'import pathlib; p = pathlib.Path.cwd(); p.exists(), p.is_dir(), p.is_dir(), list(p.iterdir())' > map.py", "python3 map.py", "echo > notes.txt", listingChanged},
		{"the same, with no import", "echo 'import os; d = os.getcwd(); [os.stat(d) for _ in range(3)], os.listdir(d)' > map.py", "python3 map.py", "echo > notes.txt", listingChanged},
		{"a glob in a directory that is not on Python's path", "mkdir src; printf 'from pathlib import Path\\np = Path.cwd(); p.exists(), p.is_dir(), list(p.glob(\"*.stop\"))\\nimport csv\\n' > src/map.py", "python3 src/map.py", "echo > 2.stop", listingChanged},
		{"a rare import over several lines", "mkdir pkg; touch pkg/__init__.py pkg/base.py; printf 'import pkg.base\\nif 0: from pkg import (\\n rare,\\n)\\n' > map.py", "python3 map.py", "echo > pkg/rare.py", "rare.py is new"},
		{"a rare import in the user's own lib/python", "mkdir -p lib/python; echo 'if 0: import rare' > lib/python/own.py; echo 'import own' > map.py", "PYTHONPATH=lib/python python3 map.py", "echo > rare.py", "rare.py is new"},
		{"bytecode that is run by itself", importsHelper + "; python3 map.py", "python3 __pycache__/helper.*.pyc", "echo 'x = 22' > helper.py; python3 map.py", ".pyc changed"},
		{"a script that lists", "echo 'import os, json; os.listdir()' > map.py", "python3 map.py", "echo > notes.txt", listingChanged},
		{"a library that lists", "echo 'import os, json; getattr(os, \"list\" + \"dir\")()' > map.py", "python3 map.py", "echo > notes.txt", listingChanged},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			p := newPlace(t, c.command)
			p.sh(c.setup)
			set, err := p.record(c.command, "")
			if err != nil {
				t.Fatal(err)
			}
			if set, err = Decode(set.Encode()); err != nil {
				t.Fatal(err)
			}
			if change := p.files().Check(set); change != "" {
				t.Fatalf("before the edit: %s", change)
			}
			p.sh(c.edit)
			got := p.files().Check(set)
			if !strings.HasSuffix(got, c.want) || c.want == "" && got != "" {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestWhatIsUnfit(t *testing.T) {
	for _, c := range []struct{ name, setup, command, during, want string }{
		{"a new file", ":", "echo > f", "", "a task wrote f"},
		{"an append", "echo > f", "echo >> f", "", "a task wrote f"},
		{"a file that is removed again", ":", "echo > f; rm f", "", "a task wrote f"},
		{"a removal", "echo > f", "rm f", "", "a task wrote f"},
		{"a directory", ":", "mkdir d", "", "a task wrote d"},
		{"a directory that is there", "mkdir d", "mkdir -p d", "", ""},
		{"opened for both, and only read", "echo a > f", "cat <> f", "", ""},
		{"opened for both, and written", "echo a > f", "echo b 1<> f", "", "f changed while a task ran"},
		{"mktemp", ":", `f=$(mktemp); d=$(mktemp -d); echo > $f; cp $f $d/f; cat $d/f`, "", ""},
		{"scratch that is removed", ":", `echo > $TMPDIR/f; cat $TMPDIR/f; rm $TMPDIR/f`, "", ""},
		{"scratch in a folder there", "mkdir $TMPDIR/d", `echo > $TMPDIR/d/f; rm $TMPDIR/d/f`, "", ""},
		{"a private file that stays in such a folder", "mkdir $TMPDIR/d", `mktemp $TMPDIR/d/f.XXX > /dev/null; mv $TMPDIR/d/f.* $TMPDIR/d/f`, "", "/temp/d/f"},
		{"the files of other JVMs", "mkdir $TMPDIR/hsperfdata_u; touch $TMPDIR/hsperfdata_u/1", `rm $TMPDIR/hsperfdata_u/*`, "touch $TMPDIR/hsperfdata_u/2", ""},
		{"date", ":", "echo $(date +%F)", "", "a task ran date"},
		{"date under another name", "ln -s $(command -v date) today", "./today || :", "", "a task ran date"},
		{"a child that is killed", ":", `sh -c 'kill -9 $$' | cat`, "", "was killed"},
		{"a fork that is killed before it names a file", ":", `python3 -c 'import os; os.wait() if os.fork() else os.abort()'`, "", "was killed"},
		{"a child that fails", ":", "grep absent /dev/null | cat", "", ""},
		{"a child that fails under a limit", ":", `(ulimit -v 500000; python3 -c 'bytearray(1 << 30)') | cat`, "", "failed under a resource limit"},
		{"a child that ends well under a limit", ":", `(ulimit -v 500000; cat) | cat`, "", ""},
		{"a log in the temporary directory", ":", `echo >> $TMPDIR/log`, "", "/temp/log"},
		{"a move out of the temporary directory", ":", `mv $(mktemp) f`, "", "a task wrote f"},
		{"a write through a link of the task's own", "echo > f", `d=$(mktemp -d); ln -s "$PWD/f" $d/link; echo > $d/link`, "", "a task wrote f"},
		{"a named pipe", "mkfifo pipe", ": <> pipe", "", "a task read pipe, which is a pipe or a device"},
		{"an edit meanwhile", "echo a > f", "cat f", "echo b > f", "f changed while a task ran"},
		{"an edit that is undone", "echo a > f", "cat f", "mv f g; echo b > f; rm f; cp g f", "f changed while a task ran"},
		{"a new name meanwhile", "mkdir d", "ls d", "echo > d/f", "the names in d changed while a task ran"},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			p := newPlace(t, c.command)
			p.sh(c.setup)
			_, err := p.record(c.command, c.during)
			if (err == nil) != (c.want == "") || err != nil && !strings.HasSuffix(err.Error(), c.want) {
				t.Errorf("got %v, want %q", err, c.want)
			}
		})
	}
}

func TestServersMakeATaskUnfit(t *testing.T) {
	p := newPlace(t, "python3")
	local, err := net.Listen("unix", p.dir+"/server")
	if err != nil {
		t.Fatal(err)
	}
	defer local.Close()
	network, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		t.Fatal(err)
	}
	defer network.Close()
	address := "('127.0.0.1', " + strconv.Itoa(network.Addr().(*net.TCPAddr).Port) + ")"
	for code, want := range map[string]string{
		"socket(AF_UNIX).connect('server')": "a task talked to the server at server",
		"socket().connect(" + address + ")": "a task used the network",
	} {
		if _, err := p.record(`python3 -c "from socket import *; `+code+`"`, ""); err == nil || err.Error() != want {
			t.Errorf("%s: got %v, want %q", code, err, want)
		}
	}
}

func TestVolatileVariablesCountWhereTheyMayBeNamed(t *testing.T) {
	p := newPlace(t, "")
	p.sh(`echo 'echo $SSH_TTY' > names.sh; { head -c 262140 /dev/zero; echo LINEMILL_TASK; } > binary
		echo text | gzip > text.gz; printf '#!/bin/sh\nexit\n' | cat - text.gz > unpacks; printf 'PK\5\6' | cat binary - > jar
		cp /bin/true named; printf SSH_TTY >> named; cat /bin/true binary > carries`)
	all := slices.Sorted(slices.Values(volatile))
	for command, want := range map[string][]string{
		"cat":                  nil,
		"test -e names.sh":     nil,
		"echo $LINEMILL_INPUT": {InputVariable},
		"echo $LINEMILL_TASK":  {numberVariable},
		"echo LINEMILL":        {InputVariable, numberVariable},
		"sh names.sh":          {"SSH_TTY"},
		"cat binary":           {numberVariable},
		"cat named":            {"SSH_TTY"},
		"env A=1 cat":          nil,
		"env | cat":            all,
		"printenv":             all,
		"cat text.gz":          all,
		"cat jar":              all,
		"cat unpacks":          all,
		"cat carries":          all,
	} {
		set, err := p.record(command, "")
		if got := set.Paths(Variable); err != nil || !slices.Equal(got, want) {
			t.Errorf("%s: got %q and %v, want %q", command, got, err, want)
		}
	}
}

func TestNamesThatAUserMayChooseAreNotVolatile(t *testing.T) {
	for _, name := range strings.Fields("WINDOW TERM LINES COLUMNS DISPLAY STY INVOCATION_ID SESSION_MANAGER") {
		if IsVolatile(name) {
			t.Errorf("%s counts only where it is named", name)
		}
	}
}

func TestFinderSeesAcrossWrites(t *testing.T) {
	padding := strings.Repeat(" ", 40)
	for _, name := range volatile {
		text := padding + name + padding
		for size := 1; size <= len(text); size++ {
			finder := Finder{searchesAll: true}
			for piece := range slices.Chunk([]byte(text), size) {
				_, _ = finder.Write(piece)
			}
			found := finder.Names()
			if !slices.Contains(found, name) || slices.Contains(taskVariables, name) && len(found) > 1 {
				t.Errorf("%s in writes of %d: found %q", name, size, found)
			}
		}
	}
}

func TestCaveats(t *testing.T) {
	for want, scripts := range map[string][]string{
		"the clock": {
			"time.time()", "datetime.now(UTC)", "date.today()", "print systime()", "my $t = time;", "print scalar localtime;", "new Date()",
			"Date.now()", "System.currentTimeMillis()", "Time.now", "$EPOCHSECONDS", "Sys.time()", "from time import time_ns; time_ns()",
			"print if $_ < time - 86400", "scalar(localtime)", "print strftime()", "jq -R now",
		},
		"randomness":     {"import random", "uuid.uuid4()", "int(rand() * 6)", "$RANDOM", "shuf -n 1", "new SecureRandom()", "os.urandom(4)", "df.sample(5)"},
		"a file's times": {"key=os.path.getmtime", "s.st_mtime_ns", "[ a -nt b ]", "ls -t models", "find . -mtime 1", "file.lastModified()", "find . -printf %T@"},
		"":               {"# one line at a time", "brand, operand = row", "datetime.strptime(text, form)", "print scalar(localtime $_)", "sort -r"},
	} {
		for _, script := range scripts {
			if got := caveatIn([]byte(script)); got != want {
				t.Errorf("%s: got %q, want %q", script, got, want)
			}
		}
	}
}
