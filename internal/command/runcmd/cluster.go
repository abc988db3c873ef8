package runcmd

// This file hands a job to a real cluster, unless it would mean something else there. The
// tasks get the flags as typed, and build the job as the local run does.

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"linemill/engine"
	"linemill/engine/input"
	"linemill/internal/cluster"
	"linemill/internal/command/cmdline"
	"linemill/internal/message"
)

type clusterOptions struct {
	onHadoop bool
	master   string // Spark's
	settings []string
	ship     []string
	binary   string
	taskSize int64
}

func (c *clusterOptions) addFlags(f *pflag.FlagSet) {
	f.BoolVar(&c.onHadoop, "on-hadoop", false, "hand the job to a cluster, through its 'mapred streaming'")
	f.Var(&cmdline.Value{Parse: func(text string) error {
		if c.master = text; text == "" || text[0] == '-' {
			return errors.New("want Spark's master, such as spark://host:7077, yarn or local")
		}
		return nil
	}}, "on-spark", "hand the job to the Spark cluster at `MASTER`, through its 'spark-submit'")
	f.Var(&cmdline.Value{Parse: func(text string) error {
		if name, _, ok := strings.Cut(text, "="); !ok || name == "" {
			return errors.New("want NAME=VALUE")
		}
		c.settings = append(c.settings, text)
		return nil
	}}, "cluster-option", "give Hadoop or Spark the setting `NAME=VALUE`; may be repeated")
	f.StringArrayVar(&c.ship, "ship", nil, "send `FILE` along for the commands; may be repeated")
	f.StringVar(&c.binary, "cluster-binary", "", "ship the Linux linemill at `PATH` in place of this one")
	f.Var(&cmdline.Value{Parse: func(text string) (err error) {
		c.taskSize, err = cmdline.ParseSize(text)
		return err
	}}, "task-size", "share a larger file among tasks of `SIZE` bytes (default 256M)")
}

func (c *clusterOptions) isAsked() bool {
	return c.onHadoop || c.master != "" || len(c.settings) > 0 || len(c.ship) > 0 || c.binary != "" || c.taskSize > 0
}

func (o *options) runOnCluster(ctx context.Context, stdout, stderr io.Writer) error {
	backEnd := "Hadoop"
	switch onSpark := o.cluster.master != ""; {
	case onSpark && o.cluster.onHadoop:
		return message.Usagef("--on-hadoop and --on-spark cannot be used together; drop one of them")
	case onSpark:
		backEnd = "Spark"
	case !o.cluster.onHadoop:
		return message.Usagef("--ship, --cluster-option, --cluster-binary and --task-size need --on-hadoop or --on-spark")
	}
	if refused := o.leftBehind(); len(refused) > 0 {
		return message.Usagef("this does not carry over to %s: %s", backEnd, strings.Join(refused, "; "))
	}
	for _, path := range o.cluster.ship {
		if _, err := os.Stat(path); err != nil {
			return fmt.Errorf("--ship: %w", err)
		}
	}
	return cluster.Submit(ctx, cluster.Request{
		Master: o.cluster.master, Options: o.cluster.settings, DryRun: o.dryRun,
		Flags: cmdline.Typed(o.flags, func(f *pflag.Flag) bool { return cmdline.Means(f, cmdline.ForTasks) }), Build: o.builder(stderr), Inputs: o.inputs, Output: o.output, Codec: o.codec, Suffix: o.suffix, Name: o.name,
		Ship: o.cluster.ship, Binary: o.cluster.binary, TaskSize: o.cluster.taskSize, Stdout: stdout, Stderr: stderr,
	})
}

// leftBehind names all that a cluster could not do as it is done here.
func (o *options) leftBehind() (refused []string) {
	refuse := func(when bool, format string, args ...any) {
		if when {
			refused = append(refused, fmt.Sprintf(format, args...))
		}
	}
	o.flags.Visit(func(f *pflag.Flag) {
		refuse(!cmdline.Means(f, cmdline.ForTasks|cmdline.ForClient), "--%s", f.Name)
	})
	refuse(o.partitioner == "@range", "--partitioner @range")
	refuse(o.sharesReducer, "--reducers auto")
	refuse(o.output == "", "standard output (give --output)")
	refuse(len(o.inputs) == 0 || slices.Contains(o.inputs, input.Stdin), "standard input (name paths on the cluster)")
	for _, path := range o.inputs {
		refuse(strings.Contains(path, "**"), "the ** in %s", path)
	}
	for _, path := range o.cluster.ship {
		refuse(strings.ContainsAny(path, ",#:*?[{ %"), "the name of the shipped file %q", path)
		for _, command := range []string{o.mapper, o.combiner, o.partitioner, o.reducer} {
			refuse(filepath.Dir(path) != "." && strings.Contains(command, path), "the path %s in `%s` (a shipped file arrives as %s)", path, command, filepath.Base(path))
		}
	}
	return refused
}

func (o *options) builder(stderr io.Writer) cluster.Builder {
	return func(files []input.File, remote input.Remote) (engine.Job, error) {
		built, err := o.jobOver(files, remote, io.Discard, stderr)
		return built.Job, err
	}
}

// TaskCommand returns the hidden command that is every task of a job on a cluster.
func TaskCommand() *cobra.Command {
	return &cobra.Command{
		Use: cluster.TaskCommand + " PLAN [ARG...]", Short: "Be a task of run on a cluster", Hidden: true, Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			plan, err := cluster.ReadPlan(args[0])
			if err != nil {
				return err
			}
			o, err := parseOptions(plan.Flags)
			if err != nil {
				return err
			}
			task := cluster.Task{
				Plan: plan, PlanPath: args[0], Args: args[1:], Build: o.builder(os.Stderr), Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr,
				WithHints: func(err error) error { return cmdline.WithLibraryHints(err, o.flags) },
			}
			return task.Run(cmd.Context())
		},
	}
}
