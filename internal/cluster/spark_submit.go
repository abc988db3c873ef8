package cluster

// This file runs a job through the spark-submit on PATH.

import (
	"bufio"
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"linemill/engine/proc"
	"linemill/internal/message"
)

//go:embed spark_driver.py
var driver []byte

const (
	driverName, descriptionName, archiveName, resultName = "driver.py", "job.json", "shipped.tgz", "result.json"

	// executorOverheadMiB is for what an executor has outside its heap besides the task: the
	// JVM's own memory, Python's worker and FsShell.
	executorOverheadMiB = 1024
	// sparkGrace is how long Spark has to end its application after a signal.
	sparkGrace = 30 * time.Second
)

// A description is all that the driver knows of a job.
type description struct {
	Archive               string // a URI
	Binary, Command, Plan string // the paths are in the archive
	MapTasks, Partitions  int
	Result                string // the path for a driverResult
}

type driverResult struct {
	Receipts []receipt
	// If the job failed, Message is the failed task's own, or else Crash is the driver's description.
	Message, Crash []byte
}

func (s *submission) onSpark(ctx context.Context) error {
	sparkSubmit, err := exec.LookPath("spark-submit")
	if err != nil && !s.DryRun {
		return message.WithHint(errors.New("spark-submit is not found on PATH"), "add the bin directory of your cluster's Spark, or of pyspark")
	}
	if err := s.prepareForSpark(ctx, cmp.Or(sparkSubmit, "spark-submit")); err != nil {
		return err
	}
	if s.DryRun {
		message.Say(s.Stderr, "note", "the command is only to be read, since linemill itself commits the parts")
		_, err := fmt.Fprintln(s.Stdout, "spark-submit", proc.Program(s.sparkArgs()...).Text)
		return err
	}
	commit, discard, err := s.claimOutput(ctx)
	defer discard()
	if err != nil {
		return err
	}
	total, err := s.runDriver(ctx, sparkSubmit)
	if err == nil {
		err = commit(total.Parts)
	}
	if err != nil {
		return err
	}
	total.addCounters(total.recordCounters())
	total.printCounters(s.Stderr)
	return nil
}

func (s *submission) prepareForSpark(ctx context.Context, sparkSubmit string) error {
	if err := checkOptions(s.Options, s.sparkNeeds()); err != nil {
		return err
	}
	binary, err := chooseBinary(s.Binary, strings.HasPrefix(s.Master, "local"))
	if err != nil {
		return err
	}
	if s.fs, err = sparkFileSystem(sparkSubmit, s.Options, s.shippedDir()); err != nil {
		return err
	}
	if s.plan.Work, err = s.sparkWork(); err != nil {
		return err
	}
	err = s.prepare(ctx, binary, func(p *Plan) {
		for i := range p.Files {
			_, isLocal := s.fs.localPath(p.Files[i].Location) // FsShell cannot read from the middle of a file
			p.Files[i].IsShared = isLocal && p.isWorthSharing(&p.Files[i])
		}
	})
	if err != nil {
		return err
	}
	described, err := json.Marshal(description{
		Archive: localScheme + localOperand(filepath.Join(s.dir, archiveName)),
		Binary:  s.shipped(binaryName), Command: TaskCommand, Plan: s.shipped(planName),
		MapTasks: len(s.plan.sparkAssignments()), Partitions: max(s.reducers, 1), Result: filepath.Join(s.dir, resultName),
	})
	return errors.Join(err,
		os.WriteFile(filepath.Join(s.dir, descriptionName), described, 0o644),
		os.WriteFile(filepath.Join(s.dir, driverName), driver, 0o644),
		writeArchive(filepath.Join(s.dir, archiveName), append([]string{s.shippedDir()}, s.Ship...)))
}

// sparkFileSystem has spark-submit run FsShell, with Spark's jars and settings. FsShell insists
// on a core-site.xml, so an empty one is put in dir, which comes last on the class path.
func sparkFileSystem(sparkSubmit string, options []string, dir string) (fileSystem, error) {
	shell := []string{sparkSubmit, "--master", "local", "--deploy-mode", "client", "--class", fsShellClass}
	shell = slices.Concat(shell, confArgs(options), []string{"spark-internal"}, sparkFsShellOptions(options))
	env := []string{"SPARK_DIST_CLASSPATH=" + joinClassPath(os.Getenv("SPARK_DIST_CLASSPATH"), dir)}
	return fileSystem{shell: shell, env: env, plainIsLocal: true}, os.WriteFile(filepath.Join(dir, "core-site.xml"), []byte("<configuration/>\n"), 0o644)
}

func confArgs(all settings) (args []string) {
	for _, setting := range all {
		args = append(args, "--conf", setting)
	}
	return args
}

// sparkNeeds are the settings that other flags decide.
func (s *submission) sparkNeeds() (all settings) {
	all.set("spark.master", s.Master)
	all.set("spark.submit.deployMode", "client") // the driver leaves its result on this machine
	return all
}

func (s *submission) sparkArgs() []string {
	var defaults settings
	defaults.set("spark.app.name", cmp.Or(s.Name, "linemill"))
	// An executor runs one task at a time, so that its size follows from the task's.
	defaults.set("spark.task.cpus", s.workers)
	defaults.set("spark.executor.cores", s.workers)
	defaults.set("spark.executor.memoryOverhead", fmt.Sprint(executorOverheadMiB+s.taskMiB, "m"))
	return append(confArgs(slices.Concat(defaults, s.Options, s.sparkNeeds())),
		localOperand(filepath.Join(s.dir, driverName)), filepath.Join(s.dir, descriptionName))
}

// runDriver returns the sum of the job's receipts.
func (s *submission) runDriver(ctx context.Context, sparkSubmit string) (total receipt, err error) {
	printed, printer := io.Pipe()
	cmd := exec.CommandContext(ctx, sparkSubmit, s.sparkArgs()...)
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = printer, printer, sparkGrace
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	ended := make(chan error, 1)
	go func() {
		ended <- cmd.Run()
		printer.Close()
	}()
	unshown := s.relayLog(printed)
	if err = <-ended; ctx.Err() != nil {
		return total, context.Cause(ctx)
	}

	var result driverResult
	if encoded, readErr := os.ReadFile(filepath.Join(s.dir, resultName)); readErr != nil || json.Unmarshal(encoded, &result) != nil {
		message.Say(s.Stderr, "note", "Spark's output ended:\n    %s", strings.Join(unshown, "\n    "))
		return total, fmt.Errorf("spark-submit failed: %w", cmp.Or(err, errors.New("its driver has left no result")))
	}
	if result.Crash != nil {
		return total, s.withBinaryHint(message.WithHint(errors.New(string(result.Crash)), "the executor's stderr may say more"))
	}
	if result.Message != nil {
		_, _ = s.Stderr.Write(result.Message) // there is nowhere to report this
		return total, errors.New("the job has failed on Spark; the message above is from its last attempt at a task")
	}
	for _, next := range result.Receipts {
		total.add(next)
	}
	return total, nil
}

var (
	// A warning may be all that explains a job that waits, as it does for want of executors.
	shownPattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^linemill: |^\S+ \S+ (WARN|ERROR) (TaskSchedulerImpl|Standalone|Yarn)`)
	})
	noisePattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^\S+ \S+ INFO |^\s+(at |\.\.\. )|^\s*$`)
	})
)

// relayLog shows the few lines of Spark's log that a user needs, and returns the last of the rest.
func (s *submission) relayLog(log io.Reader) (unshown []string) {
	const kept = 30
	for lines := bufio.NewReader(log); ; {
		line, err := lines.ReadString('\n')
		switch line = strings.TrimSuffix(line, "\n"); {
		case shownPattern().MatchString(line):
			_, _ = fmt.Fprintln(s.Stderr, line) // there is nowhere to report this
		case !noisePattern().MatchString(line):
			unshown = append(unshown[max(len(unshown)+1-kept, 0):], line)
		}
		if err != nil {
			return unshown
		}
	}
}
