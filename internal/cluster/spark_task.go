package cluster

// This file is a task as spark_driver.py starts it. Each attempt delivers to a directory of
// its own in the job's, and the client commits the parts that the receipts name.

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"linemill/engine"
	"linemill/engine/record"
	"linemill/internal/message"
)

const fsShellClass = "org.apache.hadoop.fs.FsShell"

func (t *Task) runOnSpark(ctx context.Context) error {
	if len(t.Args) != 3 {
		return errors.New("want the task's phase, number and attempt")
	}
	phase, attempt := t.Args[0], t.Args[2]
	number, err := strconv.Atoi(t.Args[1])
	if err != nil {
		return err
	}
	t.destination = destination{t.Plan.Work, "attempt-" + attempt}
	if err := t.enterArchive(); err != nil {
		return err
	}
	if work, isLocal := t.fs.localPath(t.Plan.Work); isLocal {
		if _, err := os.Stat(work); err != nil {
			return notOnExecutor(err)
		}
	}
	job, err := t.Plan.job(t.Build)
	if err != nil {
		return err
	}

	spool, err := os.Create(filepath.Join(t.scratch, "blocks"))
	if err != nil {
		return err
	}
	defer spool.Close()
	in := bufio.NewReaderSize(t.Stdin, pipeBuffer)
	blocks, err := storeBlocks(in, spool) // a map task has none
	if err != nil {
		return err
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	go func() {
		_, _ = in.ReadByte() // it returns only when the executor has given the task up, or is lost
		stop()
	}()
	if phase == "map" {
		return t.mapOnSpark(ctx, job, number)
	}
	return t.reduceOnSpark(ctx, job, number, blocks)
}

// enterArchive goes where the shipped files are, and finds FsShell among the executor's jars.
// An executor often has no hadoop command.
func (t *Task) enterArchive() error {
	executorDir, err := os.Getwd() // it has the application's own jars
	if err != nil {
		return err
	}
	shipped := filepath.Dir(t.PlanPath)
	classPath := []string{os.Getenv("HADOOP_CONF_DIR"), os.Getenv("SPARK_CONF_DIR"), os.Getenv("CLASSPATH")}
	if home := os.Getenv("SPARK_HOME"); home != "" {
		classPath = append(classPath, home+"/conf", home+"/jars/*")
	}
	classPath = append(classPath, os.Getenv("SPARK_DIST_CLASSPATH"), executorDir+"/*", shipped)
	java := "java"
	if home := os.Getenv("JAVA_HOME"); home != "" {
		java = filepath.Join(home, "bin", java)
	}
	t.fs.shell = slices.Concat([]string{java}, smallJVM, []string{"-cp", joinClassPath(classPath...), fsShellClass}, sparkFsShellOptions(t.Plan.Options))
	return os.Chdir(filepath.Dir(shipped))
}

func joinClassPath(entries ...string) string {
	return strings.Join(slices.DeleteFunc(entries, func(entry string) bool { return entry == "" }), ":")
}

// sparkFsShellOptions passes on to FsShell what Spark would pass on to Hadoop.
func sparkFsShellOptions(options []string) []string {
	var hadoops []string
	for _, option := range options {
		if setting, ok := strings.CutPrefix(option, "spark.hadoop."); ok {
			hadoops = append(hadoops, setting)
		}
	}
	return fsShellOptions(hadoops)
}

func notOnExecutor(err error) error {
	host, _ := os.Hostname() // the message is of use without it
	return message.WithHint(fmt.Errorf("the executor on %s cannot use a path of the job: %w", host, err),
		"input and output must lie on a file system that every executor shares, or be URIs such as hdfs://host/path")
}

// sparkAssignments lists the job's map tasks.
func (p *Plan) sparkAssignments() (all []assignment) {
	for i := range p.Files {
		f := &p.Files[i]
		for n := 0; n < f.Numbers && (n == 0 || f.IsShared); n++ {
			all = append(all, assignment{f, int64(n) * p.TaskSize, strings.NewReader("")})
		}
	}
	return all
}

func (t *Task) mapOnSpark(ctx context.Context, job engine.Job, number int) error {
	a := t.Plan.sparkAssignments()[number]
	if path, isLocal := t.fs.localPath(a.file.Location); isLocal {
		file, err := os.Open(path)
		if err != nil {
			return notOnExecutor(err)
		}
		defer file.Close()
		if a.file.IsShared {
			if a.lines, err = stretchOf(io.NewSectionReader(file, 0, a.file.Size), a.offset, a.offset+t.Plan.TaskSize); err != nil {
				return err
			}
		}
	}
	return t.mapShare(ctx, job, a, &blockWriter{out: t.Stdout, task: number})
}

// stretchOf returns the lines of an [assignment], as Hadoop's line reader would.
func stretchOf(file *io.SectionReader, offset, nextOffset int64) (io.Reader, error) {
	start, err := lineAfter(file, offset)
	end, endErr := lineAfter(file, nextOffset)
	if offset == 0 {
		first := make([]byte, len(record.BOM))
		_, _ = file.ReadAt(first, 0) // a shorter file has no mark, and lineAfter has met any other error
		start = 0
		if string(first) == record.BOM {
			start = int64(len(first))
		}
	}
	return io.NewSectionReader(file, start, end-start), cmp.Or(err, endErr)
}

// lineAfter returns the start of the first line that starts after an offset, or the file's size.
func lineAfter(file *io.SectionReader, offset int64) (int64, error) {
	for buffer := make([]byte, 64<<10); offset < file.Size(); {
		n, err := file.ReadAt(buffer, offset)
		if i := bytes.IndexByte(buffer[:n], '\n'); i >= 0 {
			return offset + int64(i) + 1, nil
		}
		if offset += int64(n); err != nil && offset < file.Size() {
			return 0, fmt.Errorf("the input cannot be read at byte %d of %d: %w", offset, file.Size(), err)
		}
	}
	return file.Size(), nil
}

func (t *Task) reduceOnSpark(ctx context.Context, job engine.Job, partition int, blocks []storedBlock) error {
	pairs, err := mergeBlocks(blocks, job.Memory/8)
	if err != nil {
		return err
	}
	parts, done, err := t.reduce(ctx, job, partition, pairs)
	if err == nil {
		err = t.deliver(ctx, parts)
	}
	if err != nil {
		return err
	}
	encoded, err := json.Marshal(done)
	if err != nil {
		return err
	}
	return writeFrame(t.Stdout, partition, encoded)
}

func (t *Task) sendFailure(_ context.Context, message []byte) error {
	return writeFrame(t.Stdout, failureChannel, message)
}
