package hadoop

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"linemill/internal/hadoop/conf"
	"linemill/internal/hadoop/dfs"
	"linemill/internal/hadoop/home"
	"linemill/internal/message"
)

// StreamingHelp is the help of `linemill streaming`.
const StreamingHelp = `Examples:
  linemill streaming -input books -output counts -mapper 'python3 map.py' -reducer 'python3 reduce.py'
  linemill streaming -files map.awk -input 'logs/*.gz' -output totals -mapper 'awk -f map.awk' -reducer aggregate

Streaming takes Hadoop Streaming's command line, on local paths, and writes the
part files that Hadoop would. The exit status is 1 for a usage error or a failed
task, and 5 for a missing input or an output that exists.

` + conf.Usage

// StandInHelp is the help of `linemill hadoop`.
const StandInHelp = `Examples:
  eval "$(linemill hadoop install ~/hadoop)"
  hadoop fs -put book.txt /
  hadoop jar hadoop-streaming.jar -input /book.txt -output /out -mapper cat -reducer wc
  hadoop fs -cat '/out/part-*'

This stands in for a Hadoop cluster of one node, so that scripts run unchanged.
linemill does the same when it is called as hadoop, hdfs or mapred. Its HDFS is
the directory $LINEMILL_HDFS, by default ~/.local/share/linemill/hdfs.

Usage: linemill hadoop COMMAND [ARGS]

Commands:
  install DIR          lay out a Hadoop home, and print the lines for a profile
  fs, dfs              work on files; fs -help lists how
  jar STREAMING.jar    run a streaming job; the jar need not exist
  streaming            the same; streaming -help lists the options
  job                  -list [all], -status JOB_ID or -kill JOB_ID
  version              say which Hadoop this stands in for
`

// StandIn runs a command of hadoop, hdfs or mapred. The version is linemill's.
func StandIn(ctx context.Context, call Call, version string) (err error) {
	// These options of Hadoop's shell scripts mean nothing here.
	for len(call.Args) > 1 && (call.Args[0] == "--config" || call.Args[0] == "--loglevel") {
		call.Args = call.Args[2:]
	}
	if len(call.Args) == 0 {
		_, _ = io.WriteString(call.Stderr, StandInHelp) // the status says enough
		return message.ErrSaid
	}
	// These commands have no help of their own.
	if len(call.Args) == 2 && call.Args[1] == "--help" && slices.Contains([]string{"install", "jar", "job", "version"}, call.Args[0]) {
		call.Args = call.Args[1:]
	}
	switch name := call.shift(); name {
	case "fs", "dfs":
		if status := dfs.Shell(ctx, call.Args, call.Stdin, call.Stdout, call.Stderr); status != 0 {
			return message.WithStatus(message.ErrSaid, status)
		}
	case "jar":
		if err = checkJar(call.shift()); err == nil {
			err = stream(ctx, call, dfs.StandIn)
		}
	case "streaming":
		err = stream(ctx, call, dfs.StandIn)
	case "job":
		err = message.WithStatus(jobCommand(call), jobFailureStatus)
	case "version":
		_, err = io.WriteString(call.Stdout, home.Version(version))
	case "install":
		err = install(call)
	case "help", "-help", "--help", "-h":
		_, err = io.WriteString(call.Stdout, StandInHelp)
	default:
		err = message.WithHint(fmt.Errorf("linemill's stand-in for Hadoop has no command %q", name), "linemill hadoop --help lists those that it has")
	}
	return err
}

// shift makes the first argument, if there is one, part of the command's name.
func (c *Call) shift() (first string) {
	if len(c.Args) > 0 {
		first = c.Args[0]
		c.Name, c.Args = append(slices.Clip(c.Name), first), c.Args[1:]
	}
	return first
}

func checkJar(path string) error {
	name := filepath.Base(path)
	switch {
	case strings.Contains(name, "streaming") && strings.HasSuffix(name, ".jar"):
		return nil
	case path == "" || strings.HasPrefix(path, "-"):
		return message.WithHint(errors.New("jar needs a jar's name first; is a variable unset?"), "any such as hadoop-streaming.jar will do, and it need not exist")
	}
	return message.WithHint(fmt.Errorf("cannot run %s: linemill runs no Java, and stands in only for the streaming jar", path),
		"give the mapper and the reducer as commands, to hadoop jar hadoop-streaming.jar")
}

func install(call Call) error {
	if len(call.Args) != 1 || call.Args[0] == "" || strings.HasPrefix(call.Args[0], "-") {
		return message.Usagef("install takes one directory: linemill hadoop install DIR")
	}
	binary, err := os.Executable()
	if err != nil {
		return err
	}
	profile, err := home.Install(call.Args[0], binary)
	if err == nil {
		_, err = io.WriteString(call.Stdout, profile)
	}
	return err
}
