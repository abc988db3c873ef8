// Package cli is the linemill command: it picks the subcommand, and turns its
// end, or a signal, into an exit status.
package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"strconv"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"linemill/internal/command/benchcmd"
	"linemill/internal/command/cachecmd"
	"linemill/internal/command/cmdline"
	"linemill/internal/command/dedupcmd"
	"linemill/internal/command/jobscmd"
	"linemill/internal/command/joincmd"
	"linemill/internal/command/runcmd"
	"linemill/internal/command/shufflecmd"
	"linemill/internal/command/sortcmd"
	"linemill/internal/export"
	"linemill/internal/message"
)

const help = `Examples:
  linemill run --map @words --reduce @count book.txt
  linemill run --map 'python3 map.py' --reduce 'python3 reduce.py' logs/ > counts.tsv
  linemill run --header -k city --reduce @count,@sum=amount sales.csv
  linemill sort -t '\t' -k2,2n big.tsv > sorted.tsv

linemill runs MapReduce jobs, with mappers and reducers in any language, on all
cores of one machine, over files larger than its memory.`

// Main runs the command line args, whose first word is the program's name, and
// returns the exit status.
func Main(args []string) int {
	ctx, finish := watchSignals()
	err := execute(ctx, args)
	finish(err != nil)
	switch {
	case errors.Is(err, syscall.EPIPE): // the reader has had enough, as head does
		return 128 + int(syscall.SIGPIPE)
	case err != nil && !errors.Is(err, message.ErrSaid):
		message.Explain(os.Stderr, err)
	}
	return message.Status(err)
}

func execute(ctx context.Context, args []string) error {
	if isHadoop(args[0]) {
		return standIn(ctx, args[:1], args[1:])
	}
	root := Root()
	if len(args) > 1 && strings.HasPrefix(args[1], cobra.ShellCompRequestCmd) { // which Find does not know yet
		root.SetArgs(args[1:])
		return root.ExecuteContext(ctx)
	}
	cmd, rest, err := root.Find(args[1:])
	if err != nil {
		return message.WithHint(message.Usagef("%s", strings.TrimSpace(err.Error())), "see linemill --help")
	}
	if err := pointOutHabits(cmd, rest); err != nil {
		return err
	}
	args = args[1:]
	if cmd.Name() == "sort" {
		if args, err = sortcmd.RewriteOldKeys(cmd.Flags(), args); err != nil {
			return err
		}
	}
	root.SetArgs(args)
	return cmdline.WithLibraryHints(root.ExecuteContext(ctx), cmd.Flags())
}

// Root returns the command with all its subcommands.
func Root() *cobra.Command {
	cobra.EnableCommandSorting = false
	root := &cobra.Command{
		Use: "linemill", Short: "MapReduce and sort on all cores of one machine", Long: help,
		Version: version(), SilenceErrors: true, SilenceUsage: true,
	}
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		hint := cmp.Or(insteadOfUnknownFlag(cmd, err), "see "+cmd.CommandPath()+" --help")
		return message.WithHint(message.Usagef("%w", plainFlagError(err)), "%s", hint)
	})
	addGroup := func(title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title})
		for _, cmd := range commands {
			cmd.GroupID = title
		}
		root.AddCommand(commands...)
	}
	addGroup("Every day:", runcmd.Command(), sortcmd.Command(), joincmd.Command(), dedupcmd.Command(), shufflecmd.Command())
	addGroup("Past jobs:", jobscmd.Command(), cachecmd.Command())
	addGroup("In place of Hadoop:", hadoopCommands()...)
	addGroup("Other tools:", export.Command(), benchcmd.Command())
	root.AddCommand(runcmd.TaskCommand())
	root.InitDefaultHelpCmd()
	root.InitDefaultCompletionCmd()
	for _, cmd := range root.Commands() {
		switch cmd.Name() {
		case "sort", "join":
			cmd.Version = root.Version // scripts ask
		case "completion":
			cmd.Long = "Examples:\n  source <(linemill completion bash)\n\n" + cmd.Long
		}
	}
	return root
}

// plainFlagError rewords the error about a switch that was given a value, which would
// else quote Go's parser.
func plainFlagError(err error) error {
	invalid, ok := errors.AsType[*pflag.InvalidValueError](err)
	if _, isGos := errors.AsType[*strconv.NumError](err); !ok || !isGos {
		return err
	}
	name := invalid.GetFlag().Name
	if name == "header" {
		return fmt.Errorf("--header takes no value such as %q; for a header of several lines, give their start with --header-prefix", invalid.GetValue())
	}
	if invalid.GetFlag().Value.Type() == "bool" {
		return fmt.Errorf("--%s takes no value such as %q", name, invalid.GetValue())
	}
	return fmt.Errorf("--%s wants a number, not %q", name, invalid.GetValue())
}

// version names the release, if the commit is tagged as one, and the commit.
func version() string {
	info, ok := debug.ReadBuildInfo()
	if !ok {
		return "(unknown)"
	}
	for _, setting := range info.Settings {
		if setting.Key == "vcs.revision" {
			return info.Main.Version + " (commit " + setting.Value + ")"
		}
	}
	return info.Main.Version
}
