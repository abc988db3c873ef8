package runcmd

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"linemill/engine"
	"linemill/engine/input"
	"linemill/engine/proc"
	"linemill/internal/command/launch"
)

// withReplay adds to a command's failure a shell line that runs its task again.
func (o *options) withReplay(err error) error {
	task, ok := errors.AsType[*engine.TaskError](err)
	failure, failed := errors.AsType[*proc.Failure](err)
	if !ok || !failed {
		return err
	}
	setup, _ := o.environment(task.Task)
	var command []string
	for _, variable := range setup.Env {
		if name, value, _ := strings.Cut(variable, "="); value != "" {
			command = append(command, name+"="+proc.Quote(value))
		}
	}
	variables := strings.Join(command, " ")
	shell := func(text string) string { return variables + " sh -c " + proc.Quote(text) }

	var stages []string
	switch task.Step {
	case engine.ReducerRole:
		stages = []string{o.jobWithReducer(task.Task.Number, "cat"), shell(o.reducer)}
		if o.hasMapCommand() && (o.table.Header || o.mapWritesHeader) { // a header would come out too, which no reducer reads
			stages = []string{o.jobWithReducer(task.Task.Number, "sh -c "+proc.Quote(o.reducer))}
		}
	case engine.MapperRole:
		stages = []string{o.mapperInput(task), shell(o.mapper)}
	default:
		stages = []string{o.mapperInput(task), o.sortedMapOutput(shell)}
		if o.combiner != "" && !isBuiltin(o.combiner) {
			stages = append(stages, shell(o.combiner))
		}
		if task.Step == engine.PartitionerRole {
			stages = append(stages, shell(failure.Command.Text))
		}
	}
	intro := "replay the task with"
	if len(o.inputs) == 0 || task.Task.Split != nil && !task.Task.Split.File.Info.Mode().IsRegular() {
		intro = "with the same input piped in, " + intro
	}
	err = launch.WithHint(err, "%s:\n    %s", intro, strings.Join(stages, " | "))
	if task.Step == engine.MapperRole && failure.Cause == "" && !o.faults.SeeksBadRecords() {
		err = launch.WithHint(err, "if one line is to blame, --find-bad-line names it, and --skip-bad-lines N drops it")
	}
	return err
}

// mapperInput returns a pipeline that prints a task's split.
func (o *options) mapperInput(task *engine.TaskError) string {
	split, place := task.Task.Split, task.Place
	if len(split.Batch) > 0 {
		line := "linemill run --map cat" + o.typed("batch-files", "header", "header-prefix", "raw") + " --"
		for _, f := range split.Batch {
			line += " " + proc.Quote(f.Path)
		}
		return line
	}
	file := ""
	if split.File.Path != input.Stdin && split.File.Info.Mode().IsRegular() {
		file = " < " + proc.Quote(split.File.Path)
	}
	script := "p"
	if place.LastLine > 0 {
		script = fmt.Sprintf("%d,%dp;%[2]dq", place.FirstLine, place.LastLine)
		if lines := strings.Count(string(split.Header.Text), "\n"); lines > 0 {
			script = fmt.Sprintf("1,%dp;%s", lines, script)
		}
	}
	sed := "sed -n " + proc.Quote(script)
	if !place.Decoded {
		return sed + file
	}
	decode := "linemill run --reducers 0" + o.typed("raw") + file
	if place.LastLine == 0 {
		return decode
	}
	return decode + " | " + sed
}

func (o *options) sortedMapOutput(shell func(string) string) string {
	sort := "linemill run --reducers 1" + o.typed("separator", "key", "stable")
	if o.hasMapCommand() {
		return shell(o.mapper) + " | " + sort + " --raw"
	}
	sort += o.typed("map", "header", "header-prefix", "decimal-comma")
	if o.table.CSV {
		sort += " --csv"
	}
	return sort
}

// jobWithReducer returns the job again, with a reducer that runs for one partition only.
func (o *options) jobWithReducer(partition int, reducer string) string {
	if o.reducers > 1 || o.sharesReducer {
		reducer = fmt.Sprintf(`[ "$LINEMILL_TASK" != %d ] || %s`, partition, reducer)
	}
	line := "linemill run" + o.typed("map", "combine", "reducers", "partitioner", "separator", "key", "stable",
		"header", "header-prefix", "map-writes-header",
		"csv", "decimal-comma", "raw", "batch-files", "split-by", "split-size", "splits", "workers", "memory", "skip-bad-lines") + " --reduce " + proc.Quote(reducer)
	if len(o.inputs) > 0 {
		line += " --"
	}
	for _, arg := range o.inputs {
		line += " " + proc.Quote(arg)
	}
	return line
}

// typed returns those of the named flags that were given, each after a space.
func (o *options) typed(names ...string) (text string) {
	for _, flag := range o.typedFlags(names...) {
		name, value, _ := strings.Cut(flag, "=")
		text += " " + name + "=" + proc.Quote(value)
	}
	return text
}

// typedFlags returns the same flags as arguments: --NAME=VALUE.
func (o *options) typedFlags(names ...string) (args []string) {
	o.flags.Visit(func(f *pflag.Flag) {
		if !slices.Contains(names, f.Name) {
			return
		}
		values := []string{f.Value.String()}
		if v, ok := f.Value.(*launch.Value); ok {
			values = v.Typed
		}
		for _, value := range values {
			args = append(args, "--"+f.Name+"="+value)
		}
	})
	return args
}
