// Package dedupcmd is `linemill dedup`: one stage keeps a record for each key, and a
// second puts those back in the input's order.
package dedupcmd

import (
	"errors"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"linemill/engine"
	"linemill/internal/command/cmdline"
	"linemill/internal/observe"
	"linemill/internal/observe/profile"
)

const help = `Examples:
  linemill dedup urls.txt > distinct.txt
  linemill dedup --header -k email:f customers.csv
  linemill dedup -k .id --keep last events.jsonl.gz

Dedup drops repeats and keeps the input's order, as awk '!seen[$0]++' does, on
every core and over input of any size. It writes once it has read all.

An INPUT is a file, a directory, a quoted glob, or - for standard input, which
is the default. Compressed files are read directly.

Whole records are compared, or else the KEYs. A KEY is F[,F][FLAGS] as in sort,
so -k2,2 is field 2 and -k2 is the rest of the line from there. With --header it
may be COLUMN[:FLAGS], and for JSON Lines it is .PATH[:FLAGS]. The flag f ignores
case, and n compares numbers. Fields end at tabs unless -t says otherwise. An empty,
absent or null key is one value like any other, so one such record is kept.

The exit status is 0 only if the whole output is right; 2 for a usage error.`

type options struct {
	keys      []string
	keepsLast bool
	separator byte
	zero      bool
	table     cmdline.TableFlags

	output   cmdline.OutputFlags
	watching observe.Options
	tuning   engine.Tuning
}

// Command returns the dedup command.
func Command() *cobra.Command {
	o := &options{}
	cmd := &cobra.Command{
		Use:        "dedup [flags] [INPUT...]",
		Short:      "Drop repeated records, and keep the input's order",
		Long:       help,
		SuggestFor: []string{"uniq", "unique", "distinct"},
		RunE: func(cmd *cobra.Command, args []string) error {
			_, err := observe.Run(cmd.Context(), observe.Request{
				Options: o.watching, Stderr: cmd.ErrOrStderr(),
				About: profile.About{Command: "dedup", Inputs: args, Output: o.output.Path, Reducer: o.reducerName()},
				Build: func(string) (observe.Job, error) { return o.job(args, cmd.OutOrStdout(), cmd.ErrOrStderr()) },
			})
			return err
		},
	}
	o.addFlags(cmd.Flags())
	return cmd
}

func (o *options) addFlags(f *pflag.FlagSet) {
	o.separator, o.watching.NoHistory, f.SortFlags = '\t', true, false
	f.SetNormalizeFunc(cmdline.SeparatorAs("separator"))
	f.VarP(cmdline.ListValue(&o.keys), "key", "k", "compare `KEY`, not the whole record; may be repeated")
	f.Var(&cmdline.Value{Parse: func(text string) error {
		if text != "first" && text != "last" {
			return errors.New("choose from first, last")
		}
		o.keepsLast = text == "last"
		return nil
	}}, "keep", "`WHICH` of equal records stays, in its own place: first (default) or last")
	f.VarP(cmdline.SeparatorValue(&o.separator), "separator", "t", "fields end at the byte `C` (default tab)")
	f.BoolVarP(&o.zero, "zero-terminated", "z", false, "lines end in NUL")
	o.table.AddFlags(f, "each file starts with a header, which is printed once, on top", "read CSV, and compare its values (default for .csv files with --header or a key)")
	o.table.AddWhereFlag(f)
	o.table.AddMissingFlag(f, "a numeric key takes `TEXT` for a missing value, as it does an empty one; may be repeated")
	o.output.AddFlags(f)
	cmdline.AddWatchingFlags(f, &o.watching)
	cmdline.AddTuningFlags(f, &o.tuning, true)
}

func (o *options) reducerName() string {
	if o.keepsLast {
		return "keep last"
	}
	return "keep first"
}
