// Package jobscmd is `linemill jobs`: the history of a user's jobs.
package jobscmd

import (
	"fmt"
	"io"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"linemill/internal/message"
	"linemill/internal/observe"
	"linemill/internal/observe/history"
	"linemill/internal/observe/profile"
	"linemill/internal/observe/report"
	"linemill/internal/observe/show"
)

const help = `Examples:
  linemill jobs
  linemill jobs show last
  linemill jobs report last job.html
  linemill jobs kill 20260301120000_0421

Jobs lists the running and the recent jobs of run and streaming, the newest
first. Their history is kept in $XDG_STATE_HOME/linemill/jobs, by default under
~/.local/state. It holds no records, keys or known secrets.`

// Command returns the jobs command.
func Command() *cobra.Command {
	var asJSON bool
	showCmd := subcommand("show ID|last", "Show a job's state, counters and times", 1, func(c call) error { return c.show(asJSON) })
	showCmd.Flags().BoolVar(&asJSON, "json", false, "print what --stats writes")

	cmd := &cobra.Command{Use: "jobs", Short: "List, inspect and stop jobs", Long: help, Args: usage(cobra.NoArgs), RunE: list}
	cmd.AddCommand(
		showCmd,
		subcommand("logs ID|last", "Print the end of what a job's tasks wrote to stderr", 1, call.logs),
		subcommand("report ID|last [FILE.html]", "Write a job's report, by default to standard output", 2, call.report),
		subcommand("kill ID|last", "Stop a running job", 1, call.kill),
	)
	return cmd
}

// A call is one of a subcommand, with the job that it names.
type call struct {
	store          history.Store
	job            *history.Job
	args           []string // after the id
	stdout, stderr io.Writer
}

// subcommand returns one whose first argument names a job.
func subcommand(use, short string, mostArgs int, run func(call) error) *cobra.Command {
	cmd := &cobra.Command{Use: use, Short: short, Args: usage(cobra.RangeArgs(1, mostArgs))}
	cmd.Long = fmt.Sprintf("Examples:\n  linemill jobs %s last\n\n%s.", cmd.Name(), short)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		store, err := history.Default()
		if err != nil {
			return err
		}
		job, err := store.Find(args[0])
		if err != nil {
			return err
		}
		return run(call{store, job, args[1:], cmd.OutOrStdout(), cmd.ErrOrStderr()})
	}
	return cmd
}

// usage makes wrong arguments an error of usage, with a hint.
func usage(check cobra.PositionalArgs) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if err := check(cmd, args); err != nil {
			return message.WithHint(message.Usagef("%w", err), "use %s, or see linemill jobs --help", strings.TrimSuffix(cmd.UseLine(), " [flags]"))
		}
		return nil
	}
}

func list(cmd *cobra.Command, _ []string) error {
	store, err := history.Default()
	if err != nil {
		return err
	}
	jobs, err := store.All(func(err error) { message.Say(cmd.ErrOrStderr(), "warning", "%v", err) })
	if err != nil {
		return err
	}
	return writeList(cmd.OutOrStdout(), jobs)
}

func (c call) show(asJSON bool) error {
	if asJSON {
		return profile.WriteStats(c.stdout, c.job.Profile)
	}
	_, err := io.WriteString(c.stdout, describe(c.job.Profile))
	return err
}

func (c call) logs() error {
	if c.job.StderrOmitted > 0 {
		message.Say(c.stderr, "note", "the first %s lines were not kept", humanize.Comma(c.job.StderrOmitted))
	}
	for _, line := range c.job.Stderr {
		if _, err := fmt.Fprintln(c.stdout, show.Text(line)); err != nil {
			return err
		}
	}
	return nil
}

func (c call) report() error {
	if len(c.args) > 0 {
		return observe.SaveReport(c.args[0], c.job.Profile)
	}
	return report.Write(c.stdout, c.job.Profile)
}

func (c call) kill() error {
	if err := c.store.Kill(c.job); err != nil {
		return err
	}
	_, err := fmt.Fprintf(c.stdout, "stopped job %s\n", c.job.ID)
	return err
}
