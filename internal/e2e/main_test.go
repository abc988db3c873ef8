// Package e2e tests linemill as a user runs it: by its command line, in processes of its own.
package e2e

import (
	"errors"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"linemill/internal/command/cli"
	"linemill/internal/export/dbtest"
)

// TestMain lets the test binary stand in for linemill, under each of its names.
func TestMain(m *testing.M) {
	main := func() { os.Exit(cli.Main(os.Args)) }
	testscript.Main(suite{m}, map[string]func(){"linemill": main, "hadoop": main, "hdfs": main, "mapred": main, "od": od})
}

// A suite runs the tests at the top of the repository, where testdata, docs and examples are.
type suite struct{ *testing.M }

func (m suite) Run() int {
	if err := os.Chdir("../.."); err != nil {
		log.Fatal(err)
	}
	defer dbtest.Stop()
	return m.M.Run()
}

// TestScripts runs the stories in testdata/script, each in a directory of its own.
func TestScripts(t *testing.T) { runScripts(t, "testdata/script") }

func runScripts(t *testing.T, dir string) {
	testscript.Run(t, testscript.Params{
		Dir:                 dir,
		RequireExplicitExec: true,
		Cmds:                map[string]func(*testscript.TestScript, bool, []string){"status": status},
		Setup: func(env *testscript.Env) error {
			home := filepath.Join(env.WorkDir, ".home")
			env.Setenv("HOME", home)
			env.Setenv("USER", "tester")
			env.Setenv("LC_ALL", "C")
			env.Setenv("STREAMING", "linemill streaming")
			env.Setenv("FAKE_SPARK", fakeSparkDir())
			env.Setenv("GORACE", "atexit_sleep_ms=0")
			return os.Mkdir(home, 0o700)
		},
	})
}

// status is the script command "status N PROGRAM ARGS...", which expects that exit status.
func status(ts *testscript.TestScript, _ bool, args []string) {
	err := ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); !ok || strconv.Itoa(exit.ExitCode()) != args[0] {
		ts.Fatalf("want exit status %s, got %v", args[0], err)
	}
}
