package cluster

// This file is a task as Hadoop Streaming starts it. Hadoop's output formats would change a part's
// bytes, so the task writes its parts as side files, which Hadoop commits only for the attempt that wins.

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"linemill/engine"
)

const (
	// reporter starts the lines of stderr that are meant for Hadoop. It is not the usual prefix,
	// since the commands' own reports are meant for the engine, which has already read them.
	reporter = "linemill-reporter:"
	// heartbeat is well within the ten minutes after which Hadoop kills a silent task.
	heartbeat = 20 * time.Second

	failureDir    = "failures"
	receiptPrefix = "_receipt-"
)

func (t *Task) runOnHadoop(ctx context.Context) error {
	defer t.startHeartbeat()()
	t.fs = fileSystem{shell: hadoopShell(hadoopOnThisHost(t.Plan.Hadoop), t.Plan.Options), env: hadoopShellEnv()}
	t.destination = attemptDestination(os.Getenv("mapreduce_task_output_dir"))
	job, err := t.Plan.job(t.Build)
	if err != nil {
		return err
	}
	job.ObserveFirst(func(event engine.Event) {
		if status, ok := event.(engine.Status); ok {
			t.report("status:%s", status.Text)
		}
	})
	if os.Getenv("mapreduce_task_ismap") == "true" {
		return t.mapOnHadoop(ctx, job)
	}
	return t.reduceOnHadoop(ctx, job)
}

// hadoopOnThisHost finds the hadoop command, which may have another path here than on the
// client. YARN gives its containers the home directory.
func hadoopOnThisHost(clientPath string) string {
	if _, err := exec.LookPath(clientPath); err == nil {
		return clientPath
	}
	if home := cmp.Or(os.Getenv("HADOOP_COMMON_HOME"), os.Getenv("HADOOP_HOME")); home != "" {
		if path, err := exec.LookPath(filepath.Join(home, "bin", "hadoop")); err == nil {
			return path
		}
	}
	return "hadoop"
}

func hadoopShellEnv() []string {
	env := []string{"HADOOP_CLIENT_OPTS=" + strings.Join(slices.Concat(strings.Fields(os.Getenv("HADOOP_CLIENT_OPTS")), smallJVM), " ")}
	if user := os.Getenv("mapreduce_job_user_name"); user != "" { // without Kerberos, FsShell would else be the node's user
		env = append(env, "HADOOP_USER_NAME="+user)
	}
	return env
}

// asOnClient makes a location mean what it did to the client. The node may have another
// default file system, and another home in it.
func asOnClient(location string) string {
	return qualify(location, os.Getenv("mapreduce_job_working_dir"))
}

// attemptDestination splits an attempt's directory into the job's output, which exists, and the rest.
func attemptDestination(dir string) destination {
	if i := strings.Index(dir, "/_temporary/"); i >= 0 {
		return destination{dir[:i], dir[i+1:]}
	}
	return destination{base: dir}
}

func (t *Task) mapOnHadoop(ctx context.Context, job engine.Job) error {
	listed, err := t.Plan.fileAt(os.Getenv("mapreduce_map_input_file"))
	if err != nil {
		return err
	}
	offset, err := strconv.ParseInt(os.Getenv("mapreduce_map_input_start"), 10, 64)
	if err != nil {
		return errors.New("the task was not told where its input starts")
	}
	file := *listed
	file.Location = asOnClient(file.Location)
	return t.mapShare(ctx, job, assignment{&file, offset, t.Stdin}, &steeringWriter{out: bufio.NewWriterSize(t.Stdout, pipeBuffer)})
}

func (t *Task) reduceOnHadoop(ctx context.Context, job engine.Job) error {
	partition, err := strconv.Atoi(os.Getenv("mapreduce_task_partition"))
	if err != nil {
		return errors.New("the task was not told its partition")
	}
	files, done, err := t.reduce(ctx, job, partition, readPairs(bufio.NewReaderSize(t.Stdin, pipeBuffer)))
	if err != nil {
		return err
	}
	for _, c := range done.recordCounters() {
		t.report("counter:%s,%s,%d", c.Group, c.Name, c.Value)
	}
	// Fetching receipts costs the client a JVM, so a task writes one only if it has news: the
	// names of a map-only job's parts, or the commands' counters. Those are not reported to
	// Hadoop, which fails a job that has over 120.
	if job.First().Reducers == 0 || len(done.Counters) > 0 {
		path := filepath.Join(t.scratch, receiptPrefix+strconv.Itoa(partition))
		encoded, err := json.Marshal(done)
		if err := errors.Join(err, os.WriteFile(path, encoded, 0o644)); err != nil {
			return err
		}
		files = append(files, path)
	}
	return t.deliver(ctx, files)
}

func (t *Task) report(format string, args ...any) {
	_, _ = fmt.Fprintf(t.Stderr, reporter+format+"\n", args...) // there is nowhere to report this
}

func (t *Task) startHeartbeat() (stop func()) {
	ticker, stopped := time.NewTicker(heartbeat), make(chan struct{})
	go func() {
		for {
			select {
			case <-ticker.C:
				t.report("counter:linemill,heartbeats,1")
			case <-stopped:
				return
			}
		}
	}()
	return func() {
		ticker.Stop()
		stopped <- struct{}{}
	}
}

// leaveFailure saves a message under a name that starts with the attempt's number. A task that
// has failed its job has used up its attempts, so its last message sorts last.
func (t *Task) leaveFailure(ctx context.Context, message []byte) error {
	attempt := os.Getenv("mapreduce_task_attempt_id")
	path := filepath.Join(t.scratch, fmt.Sprintf("%04s-%s", attempt[strings.LastIndexByte(attempt, '_')+1:], attempt))
	if err := os.WriteFile(path, message, 0o644); err != nil {
		return err
	}
	return t.fs.put(ctx, []string{path}, destination{asOnClient(t.Plan.Work), failureDir}, t.scratch)
}
