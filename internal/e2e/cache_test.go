package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"linemill/internal/cache/watch"
)

var cannotWatch = sync.OnceValue(watch.Available)

func needWatching(t *testing.T) {
	if err := cannotWatch(); err != nil {
		t.Skip("commands cannot be watched:", err)
	}
}

// TestCacheTable runs each row of the table in docs/cache.md, in each language. A
// script finds the language's files and three files of input in its directory.
func TestCacheTable(t *testing.T) {
	needWatching(t)
	for _, l := range []struct{ name, ext, mapper, reducer string }{
		{"python", "py", "python3 map.py", "python3 reduce.py"},
		{"awk", "awk", "awk -f helper.awk -f map.awk", "awk -f reduce.awk"},
		{"sh", "sh", "sh map.sh", "sh reduce.sh"},
	} {
		t.Run(l.name, func(t *testing.T) {
			t.Parallel()
			if _, err := exec.LookPath(strings.Fields(l.mapper)[0]); err != nil {
				t.Skip(err)
			}
			params := cacheScripts("testdata/cache/table", func(env *testscript.Env) error {
				env.Vars = append(env.Vars, "MAP="+l.mapper, "REDUCE="+l.reducer, "EXT="+l.ext, "SUFFIX=")
				env.Cd = filepath.Join(env.WorkDir, "project")
				if err := os.CopyFS(env.Cd, os.DirFS("testdata/cache/table/common")); err != nil {
					return err
				}
				return os.CopyFS(env.Cd, os.DirFS("testdata/cache/table/"+l.name))
			})
			params.Condition = func(name string) (bool, error) { return name == l.name, nil }
			testscript.Run(t, params)
		})
	}
}

// TestCacheRules runs the cache's other stories.
func TestCacheRules(t *testing.T) {
	params := cacheScripts("testdata/cache/rules", func(env *testscript.Env) error {
		env.Vars = append(env.Vars, `MAP=echo mapper started >&2; cat`, `REDUCE=echo reducer started >&2; uniq -c`)
		return nil
	})
	params.Condition = func(name string) (bool, error) { return name == "watching" && cannotWatch() == nil, nil }
	testscript.Run(t, params)
}

func cacheScripts(dir string, setup func(*testscript.Env) error) testscript.Params {
	return testscript.Params{
		Dir:                 dir,
		RequireExplicitExec: true,
		Cmds:                map[string]func(*testscript.TestScript, bool, []string){"status": status, "cached": cached, "replace": replace},
		Setup: func(env *testscript.Env) error {
			// The system's python3 starts many times as fast as a version manager's.
			ours, others, _ := strings.Cut(env.Getenv("PATH"), ":")
			env.Vars = append(env.Vars, "PATH="+ours+":/usr/bin:"+others, "HOME="+env.WorkDir+"/.home", "LC_ALL=C", "GORACE=atexit_sleep_ms=0")
			return setup(env)
		},
	}
}

// cached is the script command "cached MAPPERS REDUCERS ARGS...". It runs a job with
// --cache, which must start so many mappers and reducers, and give what a plain run does.
func cached(ts *testscript.TestScript, _ bool, args []string) {
	run := func(args ...string) (stdout, stderr string) {
		ts.Check(ts.Exec("linemill", append([]string{"run"}, args...)...))
		return ts.ReadFile("stdout"), ts.ReadFile("stderr")
	}
	var plain []string
	for _, arg := range args[2:] {
		if !strings.HasPrefix(arg, "--cache-") && !strings.HasPrefix(arg, "--depends=") {
			plain = append(plain, arg)
		}
	}
	got, messages := run(append([]string{"--cache"}, args[2:]...)...)
	for i, step := range []string{"mapper", "reducer"} {
		if started := strconv.Itoa(strings.Count(messages, step+" started")); started != args[i] {
			ts.Fatalf("%s %ss started, and %s should have", started, step, args[i])
		}
	}
	if want, _ := run(plain...); got != want {
		ts.Fatalf("with --cache, the output is:\n%s", got)
	}
	_, _ = ts.Stdout().Write([]byte(got))
	_, _ = ts.Stderr().Write([]byte(messages))
}

// replace is the script command "replace FILE OLD NEW", which edits a file in place.
func replace(ts *testscript.TestScript, _ bool, args []string) {
	before, after, found := strings.Cut(ts.ReadFile(args[0]), args[1])
	if !found {
		ts.Fatalf("%s does not hold %q", args[0], args[1])
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(before+args[2]+after), 0o666))
}
