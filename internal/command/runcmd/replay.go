package runcmd

// This file is --replay, which runs one task of a job again.

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"linemill/engine"
	"linemill/engine/input"
	"linemill/engine/proc"
	"linemill/internal/command/cmdline"
	"linemill/internal/launch"
	"linemill/internal/message"
)

func (o *options) setReplayed(text string) error {
	name, digits, _ := strings.Cut(text, "-")
	number, err := strconv.ParseUint(digits, 10, 31)
	for _, phase := range []engine.Phase{engine.Mapping, engine.Reducing} {
		if err == nil && name == phase.String() {
			o.replayed = &engine.Task{Phase: phase, Number: int(number)}
			return nil
		}
	}
	return errors.New("want a task such as map-3 or reduce-0")
}

func (o *options) replayedFlags() []string {
	return cmdline.Typed(o.flags, func(f *pflag.Flag) bool { return !cmdline.Means(f, cmdline.NotReplayed) })
}

// withReplay adds to a command's failure how to run its task again.
func (o *options) withReplay(err error) error {
	task, ok := errors.AsType[*engine.TaskError](err)
	failure, failed := errors.AsType[*proc.Failure](err)
	if !ok || !failed {
		return err
	}
	line := fmt.Sprintf("linemill run --replay %v-%d", task.Task.Phase, task.Task.Number)
	for _, flag := range o.replayedFlags() {
		name, value, _ := strings.Cut(flag, "=")
		line += " " + name + "=" + proc.Quote(value)
	}
	if o.overwrite { // the old output may lie among the inputs
		line += " --output=" + proc.Quote(o.output)
	}
	if len(o.inputs) > 0 {
		line += " --"
	}
	for _, arg := range o.inputs {
		line += " " + proc.Quote(arg)
	}
	intro := "replay the task with"
	if len(o.inputs) == 0 || task.Task.Split != nil && !task.Task.Split.File.Info.Mode().IsRegular() {
		intro = "with the same input piped in, " + intro
	}
	err = message.WithHint(err, "%s:\n    %s", intro, line)
	if strings.Contains(failure.Error(), "neither read nor wrote") {
		err = message.WithHint(err, "a command that buffers its output seems idle; have it write at once, as python3 -u does")
	}
	if task.Role == engine.MapperRole && failure.Cause == "" && !o.faults.SeeksBadRecords() {
		err = message.WithHint(err, "if one line is to blame, --find-bad-line names it, and --skip-bad-lines N drops it")
	}
	return err
}

// replay runs one task of the job, and sends what it writes to stdout.
func (o *options) replay(ctx context.Context, stdout, stderr io.Writer) error {
	again, err := parseOptions(o.replayedFlags())
	if err != nil {
		return err
	}
	defer again.cache.close()
	files, err := cmdline.ListInputs(o.inputs, o.output, stdout, stderr)
	if err != nil {
		return err
	}
	again.inputs = o.inputs
	built, err := again.jobOver(files, input.Remote{}, stdout, stderr)
	if err != nil {
		return err
	}
	// The cache still says where the input was cut.
	job, task := built.Job, *o.replayed
	job.Only, job.Cache, job.OnSkipped = &task, nil, nil
	if stage := job.First(); task.Phase == engine.Mapping {
		job.Header, job.HeaderFor, stage.Reducer, stage.Columns = nil, nil, nil, nil
		if o.hasMapCommand() && stage.Combiners == nil && stage.Partitioner == nil { // show what the mapper writes, as it comes
			stage.Reducers, stage.ByRanges, stage.SharesReducer = 0, false, false
		}
	}
	job.Observe = func(event engine.Event) {
		if e, ok := event.(engine.Message); ok && e.Task.Phase == task.Phase {
			_, _ = fmt.Fprintf(stderr, "%s\n", e.Line) // there is nowhere to report this
		}
	}
	_, err = launch.Run(ctx, job)
	return err
}
