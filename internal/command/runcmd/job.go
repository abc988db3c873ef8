package runcmd

import (
	"context"
	"errors"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"

	"linemill/engine"
	"linemill/engine/input"
	"linemill/engine/output"
	"linemill/engine/proc"
	"linemill/engine/record"
	"linemill/engine/table"
	"linemill/internal/command/cmdline"
	"linemill/internal/message"
	"linemill/internal/observe"
	"linemill/internal/observe/check"
	"linemill/internal/observe/explain"
	"linemill/internal/observe/profile"
)

func (o *options) run(ctx context.Context, stdout, stderr io.Writer) error {
	if err := o.check(); err != nil {
		return err
	}
	if err := o.checkCache(); err != nil {
		return err
	}
	defer o.cache.close()
	switch {
	case o.replayed != nil && !o.cluster.isAsked():
		return withoutStderr(o.replay(ctx, stdout, stderr))
	case o.cluster.isAsked():
		return o.runOnCluster(ctx, stdout, stderr)
	case o.dryRun:
		return o.printPlan(ctx, stdout, stderr)
	case o.watching.Check && (len(o.inputs) == 0 || slices.Contains(o.inputs, input.Stdin)):
		saved, _, err := cmdline.SaveStream(input.Stdin, o.tuning.Disk)
		if err != nil {
			return err
		}
		os.Stdin = saved
	}
	_, err := observe.Run(ctx, observe.Request{
		Options: o.watching, Stderr: stderr, About: o.about(),
		Build: func(string) (observe.Job, error) { return o.job(stdout, stderr) },
	})
	if _, isVariation := errors.AsType[*check.Error](err); isVariation {
		return err // its task is none of the job as typed
	}
	if _, lacksFlag := errors.AsType[*table.RecordEndsError](err); lacksFlag {
		return message.WithStatus(err, message.UsageStatus)
	}
	return o.withReplay(withoutStderr(err))
}

func (o *options) about() profile.About {
	return profile.About{Command: "run", Name: o.name, Inputs: o.inputs, Output: o.output, Mapper: o.mapper, Combiner: o.combiner, Reducer: o.reducer}
}

func (o *options) printPlan(ctx context.Context, stdout, stderr io.Writer) error {
	job, err := o.job(stdout, stderr)
	if err != nil {
		return err
	}
	plan, err := engine.NewPlan(job.Job)
	if err != nil {
		return err
	}
	mapTasks, isExact, err := plan.MapTasks(ctx)
	if !isExact {
		mapTasks = 0
	}
	if err == nil {
		_, err = io.WriteString(stdout, explain.Plan(plan, mapTasks, o.about(), job.Lens))
	}
	return err
}

// job lists the input, finds its columns, and puts the steps together.
func (o *options) job(stdout, stderr io.Writer) (observe.Job, error) {
	files, err := cmdline.ListInputs(o.inputs, o.output, stdout, stderr)
	if err != nil {
		return observe.Job{}, err
	}
	return o.jobOver(files, input.Remote{}, stdout, stderr)
}

func (o *options) jobOver(files []input.File, remote input.Remote, stdout, stderr io.Writer) (observe.Job, error) {
	c, _ := o.parseColumns() // checked with the flags
	t, mapped, err := o.open(files, remote, c)
	if err != nil {
		return observe.Job{}, err
	}
	stage, lens := o.stage(c, t, mapped)
	job := engine.Job{Stages: []engine.Stage{stage}, Format: c.keys.Format(), Tuning: o.tuning, FailurePolicy: o.faults}
	job.MapAttempts, job.ReduceAttempts = o.attempts, o.attempts
	if mapped != nil && (c.results != nil || o.named) {
		job.HeaderFor = func(names []string) []byte { return o.header(c, names) }
	} else {
		job.Header = o.ownHeader(c, t)
	}
	job.Setup, job.Observe = o.environment, o.observer(stderr)
	var dir *output.Dir
	if o.output == "" {
		job.Output = &output.Stream{To: stdout, Codec: o.codec, Terminator: record.Lines.Terminator()}
	} else {
		dir = o.directory(files, c)
		job.Output = dir
	}
	job.OnSkipped = func(bad engine.Skipped) error { return o.saveRejects(bad, dir, files, stdout, stderr) }
	built := observe.Job{Job: job, Lens: lens, Check: o.checkOptions(t), Speedups: o.speedups()}
	if o.cache.isAsked {
		o.addCache(&built, t, stdout, stderr)
	}
	return built, nil
}

func (o *options) directory(files []input.File, c *columns) *output.Dir {
	dir := &output.Dir{Path: o.output, Codec: o.codec, Suffix: o.suffix, Overwrite: o.overwrite, IsInput: cmdline.IsOneOf(files)}
	if o.named {
		dir.Named = &output.Naming{Dialect: func() table.Dialect {
			written := c.keys.Dialect.Written()
			if c.results != nil && len(c.keys.Keys) == 1 && c.keys.Keys[0].IsField() {
				aggregate := o.aggregate(c, c.results)
				written.Separator = aggregate.ResultSeparator()
			}
			return written
		}}
	}
	return dir
}

// mustRead exempts a mapper that is told which task or which whole file is its
// own, and so repeats no other; unless it names the file as well.
func (o *options) mustRead(split *input.Split) bool {
	words := strings.FieldsFunc(o.mapper, func(r rune) bool { return strings.ContainsRune(" \t'\"<|;()", r) })
	isTold := strings.Contains(o.mapper, "LINEMILL_TASK") || split.Whole && strings.Contains(o.mapper, "LINEMILL_INPUT")
	return !isTold || slices.Contains(words, split.File.Path)
}

func (o *options) environment(task engine.Task) (engine.Environment, error) {
	path := ""
	if task.Split != nil && task.Split.Batch == nil && !o.batchFiles {
		path = task.Split.File.Path
	}
	env := []string{"LINEMILL_INPUT=" + path, "LINEMILL_TASK=" + strconv.Itoa(task.Number)}
	if o.tuning.Disk == nil {
		return engine.Environment{Env: env}, nil
	}
	temp, err := input.Abs(o.tuning.Disk.String()) // a command may change its directory
	return engine.Environment{Env: append(env, "TMPDIR="+temp)}, err
}

// observer writes the tasks' messages, and what else a user should know.
func (o *options) observer(stderr io.Writer) func(engine.Event) {
	var line []byte
	hintAtCuts := o.hintAtCuts(stderr)
	return func(event engine.Event) {
		switch e := event.(type) {
		case engine.Message:
			line = append(append(line[:0], e.Line...), '\n')
			_, _ = stderr.Write(line) // there is nowhere to report this
		case engine.Warning:
			message.Say(stderr, "warning", "%v: %s", e.Task, e.Text)
		case engine.TaskStarted:
			hintAtCuts(e.Task)
		case engine.TaskEnded:
			if task, ok := errors.AsType[*engine.TaskError](e.Err); ok && e.Retried && task.BadRecord == nil {
				message.Say(stderr, "warning", "%v; trying again", e.Err)
			}
		}
	}
}

// withoutStderr keeps a failure's message from repeating what has been passed on.
func withoutStderr(err error) error {
	if failure, ok := errors.AsType[*proc.Failure](err); ok {
		failure.Stderr = nil
	}
	return err
}
