package e2e

// These tests put a job on an unfriendly machine. Those that need root to make
// one skip without it.

import (
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"syscall"
	"testing"
)

func (s sandbox) expect(script string, wanted ...string) {
	s.Helper()
	out := s.sh(script)
	for _, want := range wanted {
		if !strings.Contains(out, want) {
			s.Errorf("%s\ngave %q, without %q", script, out, want)
		}
	}
}

func TestFullDisksAndMountPoints(t *testing.T) {
	s := newSandbox(t)
	if s.command("unshare", "--mount", "mount", "-t", "tmpfs", "none", "work").Run() != nil {
		t.Skip("may not mount a file system")
	}
	s.sh("mkdir small; seq 3000000 > big")
	mounted := func(script string) string {
		return "unshare --mount sh -c 'mount -t tmpfs -o size=1m none small; " + script + "; echo status $? left $(ls -A small).'"
	}
	s.expect(mounted("linemill run -o small in"), "status 0 left _SUCCESS part-00000.")
	s.expect(mounted("linemill run -n 2 -o small in; linemill run -o small --overwrite in"), "status 0 left _SUCCESS part-00000.")
	s.expect(mounted("linemill run -o small/out big"), "writing small/out: no space left", "--output", "status 1 left .")
	s.expect(mounted("linemill sort -S 16M -T small big"), "temporary file in small: no space left", "--temp-dir", "status 2 left .")
	s.expect(mounted("seq 9 > small/a; ln small/a small/b; linemill sort -o small/a big; wc -l small/b"), "no space left", "9 small/b")
}

func TestAsAUserWhoIsNotRoot(t *testing.T) {
	s := newSandbox(t)
	binary, _ := exec.LookPath("linemill")
	s.sh(fmt.Sprintf(`cp %q .; chmod 755 .. . linemill; mkdir -p closed/out; chmod 777 spills work closed/out; chmod 555 closed
		seq 200000 > big; echo secret > private; chmod 0 private`, binary))
	defer s.sh("chmod 755 closed")
	job := s.command("sh", "-c", `./linemill run -j 64 -m cat -r cat -n 64 --split-size 20K -o closed/out big && cat closed/out/* | wc -l
		./linemill run -o work/out in private; ls -A work`)
	if os.Geteuid() == 0 {
		const nobody = 65534
		job.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	}
	out, err := job.CombinedOutput()
	if want := "200000\nlinemill: error: private: permission denied"; err != nil || strings.TrimSpace(string(out)) != want {
		t.Errorf("got %q, %v; want %q", out, err, want)
	}
}

func TestSpillFilesArePrivateAndHaveNoName(t *testing.T) {
	s := newSandbox(t)
	if _, err := os.Stat("/proc/self/fd"); err != nil {
		t.Skip("needs /proc to see a process's files")
	}
	look := `for fd in /proc/$PPID/fd/*; do case $(readlink $fd) in */spills/*) stat -L -c "mode %a links %h" $fd;; esac; done`
	s.expect("seq 2000000 | linemill run -S 16M -r '"+look+"'", "mode 600 links 0")
}

func TestTheDefaultMemoryFitsACgroup(t *testing.T) {
	s := newSandbox(t)
	skipUnderRace(t)
	// The new group lies within our own, under either version of the interface.
	own, _ := os.ReadFile("/proc/self/cgroup")
	parent, limit := "/no/cgroup", ""
	if m := regexp.MustCompile(`(?m):memory:(.*)`).FindSubmatch(own); m != nil {
		parent, limit = "/sys/fs/cgroup/memory"+string(m[1]), "memory.limit_in_bytes"
	} else if m := regexp.MustCompile(`(?m)^0::(.*)`).FindSubmatch(own); m != nil {
		parent, limit = "/sys/fs/cgroup"+string(m[1]), "memory.max"
	}
	group, err := os.MkdirTemp(parent, "linemill-test-")
	if err != nil {
		t.Skip("may not make a cgroup")
	}
	defer os.Remove(group)
	if os.WriteFile(group+"/"+limit, []byte("100M"), 0) != nil {
		t.Skip("may not limit a cgroup's memory")
	}
	s.expect(fmt.Sprintf(`seq -f %%0100.0f 2000000 | rev | sh -c 'echo $$ > "$0"; exec linemill sort' %q | wc -l`, group+"/cgroup.procs"), "2000000")
}
