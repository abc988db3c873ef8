// Package sortcmd is `linemill sort`: GNU sort's command line, in the C locale,
// as a job with no mapper and no reducer.
package sortcmd

import (
	"bytes"
	"context"
	"errors"
	"io"

	"github.com/spf13/cobra"

	"linemill/engine"
	"linemill/engine/record"
	"linemill/engine/table"
	"linemill/internal/command/cmdline"
	"linemill/internal/launch"
	"linemill/internal/message"
	"linemill/internal/observe"
	"linemill/internal/observe/profile"
	"linemill/sortx/keys"
)

const help = `Examples:
  linemill sort big.txt > sorted.txt
  linemill sort -t, -k3,3nr -k1,1 -o data.txt data.txt
  linemill sort --count words.txt | linemill sort -nr --top 10
  linemill sort --header --where status=paid -k 'date[:7]' -k amount:nr sales.csv
  linemill sort --csv --header -k amount:nr sales.csv.gz

Sort gives the output and exit status of 'LC_ALL=C sort', sooner. Order is by
bytes, whatever the locale. With no FILE, or with -, it reads standard input.
Compressed files are read directly, and so is a job's output directory.

A KEY is F[.C][FLAGS][,F[.C][FLAGS]]: from field F, byte C, to another or to the
end of the line. FLAGS are any of bdfghiMnRrV, and replace those of the command.
With --header, a KEY may be COLUMN[:FLAGS]. For JSON Lines it is .PATH[:FLAGS].
Fields end at blanks. Under --header, a file's name such as .csv, or else its
header line, shows the separator.

The exit status is 1 if -c or -C finds disorder, and 2 on any error.`

type options struct {
	global keys.Flags
	keys   []string
	fields table.Dialect
	random randomFlags

	stable, unique, zero, merge bool
	check, quiet                bool
	count                       bool
	table                       cmdline.TableFlags
	progress                    bool
	top                         int // -1 for all

	format record.Format // once the files are open

	filesFrom string
	output    cmdline.OutputFlags
	tuning    engine.Tuning
}

// Command returns the sort command.
func Command() *cobra.Command {
	o := &options{}
	cmd := &cobra.Command{
		Use:   "sort [flags] [FILE...]",
		Short: "Sort as LC_ALL=C sort does, several times faster",
		Long:  help,
		RunE: func(cmd *cobra.Command, args []string) error {
			err := o.run(cmd.Context(), args, cmd.OutOrStdout(), cmd.ErrOrStderr(), o.runner(cmd.ErrOrStderr()))
			if errors.Is(err, message.ErrSaid) {
				return err
			}
			return message.WithStatus(err, 2)
		},
	}
	o.addFlags(cmd.Flags())
	return cmd
}

type runner func(context.Context, engine.Job) (*engine.Result, error)

func (o *options) runner(stderr io.Writer) runner {
	if !o.progress {
		return launch.Run
	}
	return func(ctx context.Context, job engine.Job) (*engine.Result, error) {
		return observe.Run(ctx, observe.Request{
			Options: observe.Options{NoHistory: true}, About: profile.About{Command: "sort"}, Stderr: stderr,
			Build: func(string) (observe.Job, error) { return observe.Job{Job: job}, nil },
		})
	}
}

func (o *options) run(ctx context.Context, names []string, stdout, stderr io.Writer, run runner) error {
	if o.check && (o.output.Path != "" || o.count || o.top >= 0 || o.table.HasWhere()) {
		return errors.New("-c and -C write nothing, so -o, --count, --top and --where do not go with them")
	}
	set, err := o.keySet()
	if err != nil {
		return err
	}
	if o.merge && set.HasFile() {
		return errors.New("-m cannot merge by @file; drop -m")
	}
	if set.Seed, err = o.random.seedFor(set, o.global); err != nil {
		return err
	}
	where, err := o.table.Where()
	if err != nil {
		return err
	}
	target, err := o.output.Target(stdout)
	if err != nil {
		return err
	}
	files, err := o.files(names, stdout, stderr)
	if err != nil {
		return err
	}
	t, err := o.open(files, set, where)
	if err != nil {
		return err
	}
	if t.Dialect.Syntax == table.CSV && len(set.Keys) == 0 {
		set.Keys = []keys.Key{{Start: keys.Position{Field: 1}}}
	}
	o.applyGlobalFlags(set) // again, for a position that has turned out to be a name
	noteExponents(set, stderr)
	o.format = t.Format()
	if o.check {
		return o.checkOrder(ctx, t.Source, set, bytes.Count(t.Top, o.format.Terminator()), stderr)
	}
	_, err = run(ctx, o.job(cmdline.RowsIf(len(o.keys) > 0 && (o.unique || o.top >= 0), t, where), set, t.Top, target))
	return err
}
