package hadoop

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"sync"
	"time"

	"linemill/codec"
	"linemill/engine"
	"linemill/engine/ops"
	"linemill/engine/output"
	"linemill/engine/proc"
	"linemill/internal/hadoop/wire"
	"linemill/internal/launch"
	"linemill/internal/message"
	"linemill/internal/observe/history"
	"linemill/spill"
)

// withHints adds to a command's failure how to look into it. A task depends on
// its shipped files, variables and encodings, so the way to replay it is the job's
// own command line.
func (s *submission) withHints(err error) error {
	if _, ok := errors.AsType[*spill.DiskError](err); ok {
		return message.WithHint(err, "point --temp-dir at a sound disk with more room")
	}
	if full, ok := errors.AsType[*output.Error](err); ok && full.IsOutOfRoom() {
		hint := "point -output at a disk with more room"
		if s.outFormat.codec == codec.None {
			hint += ", or write less with -D mapreduce.output.fileoutputformat.compress=true"
		}
		return message.WithHint(err, "%s", hint)
	}
	task, ok := errors.AsType[*engine.TaskError](err)
	if !ok || task.Role == "" {
		return err
	}
	c := s.commandFor(task.Role)
	if c.lacksInterpreter() {
		err = message.WithHint(err, "%s has no #! line, so it was run as a shell script; start it with one such as #!/usr/bin/env python3", c.words[0])
	}
	if c.isGrepWithoutMatch(err) {
		err = message.WithHint(err, "grep exits with 1 when no line of its task matches, and that fails the task, as in Hadoop; "+
			"to accept every status, put -D stream.non.zero.exit.is.failure=false before the other options")
	}
	again := proc.Program(slices.Concat(s.call.Name, s.call.Args, []string{"--replay", taskName(task.Task)})...)
	err = message.WithHint(err, "replay the task with:\n    %s", again.Text)
	if task.Role == engine.MapperRole && s.canSeekBadLines() && !s.template.SeeksBadRecords() {
		err = message.WithHint(err, "if one line is to blame, --find-bad-line names it, and --skip-bad-lines N drops it")
	}
	return err
}

var taskSyntax = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?:^|_)([mr])_(\d{1,9})(?:_\d+)?$`) })

// parseTask reads a task's name, or the whole identifier of it or an attempt.
func parseTask(name string) (*engine.Task, error) {
	m := taskSyntax().FindStringSubmatch(name)
	if m == nil {
		return nil, fmt.Errorf("--replay %q: want a task such as m_000003 or r_000000", name)
	}
	task := &engine.Task{Phase: engine.Mapping}
	task.Number, _ = strconv.Atoi(m[2]) // the pattern allows only what fits
	if m[1] == "r" {
		task.Phase = engine.Reducing
	}
	return task, nil
}

// replay runs one task, whose output goes to stdout.
func (s *submission) replay(ctx context.Context) error {
	if err := s.prepare(ctx, jobID(history.NewID(time.Now()))); err != nil {
		return err
	}
	scratch, err := s.makeScratch()
	if err != nil {
		return err
	}
	defer func() { _ = scratch.Remove() }() // or else the next job does

	job := s.job(func() string { return scratch.Path })
	job.Only, job.MapAttempts, job.ReduceAttempts = s.replayed, 1, 1
	job.Output = &output.Stream{To: s.call.Stdout}
	if s.replayed.Phase == engine.Mapping {
		s.showMapOutput(job.First())
	}
	job.Observe = func(event engine.Event) {
		if e, ok := event.(engine.Message); ok && taskName(e.Task) == taskName(*s.replayed) {
			_, _ = fmt.Fprintf(s.call.Stderr, "%s\n", e.Line) // there is nowhere to report this
		}
	}
	_, err = launch.Run(ctx, job)
	if _, ok := errors.AsType[*engine.NoTaskError](err); ok {
		return fmt.Errorf("--replay: the job has no task %s", taskName(*s.replayed))
	}
	return err
}

// showMapOutput has a stage write, as text, just what its map tasks give the shuffle.
func (s *submission) showMapOutput(stage *engine.Stage) {
	s.forget(reducerRole)
	if mapper := s.mapping; mapper.command != nil && stage.Combiners == nil && stage.Partitioner == nil {
		mapper.after = nil // show what the mapper writes, as it comes
		stage.Reducers, stage.Reducer, stage.Inputs[0].Mapper = 0, nil, mapper.mapper()
	} else if stage.Reducers > 0 {
		stage.Reducer = ops.Fold{New: wire.Fold(wire.ToText(s.sorted, s.outFormat.separator))}
	}
}
