// Package joincmd is `linemill join`: GNU join's command line, in the C locale, for
// inputs in any order.
package joincmd

import (
	"bytes"
	"context"
	"io"

	"github.com/spf13/cobra"

	"linemill/engine"
	"linemill/engine/ops/join"
	"linemill/engine/output"
	"linemill/engine/record"
	"linemill/internal/observe"
	"linemill/internal/observe/profile"
	"linemill/internal/observe/show"
	"linemill/spill"
)

const help = `Examples:
  linemill join -t '\t' orders.tsv customers.tsv
  linemill join --header -j customer -a 1 orders.csv.gz customers.csv
  linemill join --csv -1 2,3 -2 1,2 sales prices
  linemill join --anti -1 .id -2 1 corpus.jsonl.gz blocked.txt
  linemill join -1 .user.id -2 .id -o 0,1.amount,2.name events.jsonl users.jsonl

Join writes a line for each pair of rows with equal keys, in the order of the keys.
The inputs need no sorting: the output is that of 'LC_ALL=C join' on inputs that are
sorted stably. Each input is a file, compressed or not, a directory, or - for
standard input.

A COLUMN is a number from 1, a name (with --header), a JSON path such as .user.id,
a part of one such as date[:7], or @file.
Fields end at blanks, unless -t, --csv or a name says otherwise. Empty keys pair.
A LIST holds 0 for the key, 1.COLUMN and 2.COLUMN. For JSON it holds 1.PATH, and 1.
is the whole record. With -o auto, each row of an input has as many fields as its first.`

// Command returns the join command.
func Command() *cobra.Command {
	o := &options{}
	cmd := &cobra.Command{
		Use:   "join [flags] INPUT1 INPUT2",
		Short: "Join two tables by their keys, with no sorting first",
		Long:  help,
		RunE: func(cmd *cobra.Command, args []string) error {
			return o.run(cmd.Context(), args, cmd.OutOrStdout(), cmd.ErrOrStderr())
		},
	}
	o.addFlags(cmd.Flags())
	return cmd
}

func (o *options) run(ctx context.Context, args []string, stdout, stderr io.Writer) error {
	inputs, err := o.takeInputs(args)
	if err != nil {
		return err
	}
	about := profile.About{Command: "join", Inputs: inputs, Mapper: "tag each row", Reducer: "pair the rows"}
	if o.filters() {
		about.Mapper, about.Reducer = "find each row's key", "look for a partner"
	}
	defer o.closeCopies()
	_, err = observe.Run(ctx, observe.Request{
		Options: o.watching, Stderr: stderr,
		About: about,
		Build: func(string) (observe.Job, error) { return o.job(ctx, inputs, stdout, stderr) },
	})
	return err
}

func (o *options) job(ctx context.Context, inputs []string, stdout, stderr io.Writer) (observe.Job, error) {
	sides, err := o.openSides(inputs, stdout, stderr)
	if err != nil {
		return observe.Job{}, err
	}
	if o.filters() {
		return o.semiJob(ctx, sides, stdout, stderr)
	}
	j := o.join(sides)
	job := engine.Job{
		Stages: []engine.Stage{j.Stage()}, Format: record.Terminated(j.Terminator), Tuning: o.tuning,
		Output: &output.Stream{To: stdout, Codec: o.codec},
	}
	if sides[join.Left].hasHeader() || sides[join.Right].hasHeader() {
		job.Header = j.HeaderLine()
	}
	if bytes.HasPrefix(sides[join.Left].table.Top, []byte(record.BOM)) { // a spreadsheet needs it to take the file for UTF-8
		job.Header = append([]byte(record.BOM), job.Header...)
	}
	return observe.Job{Job: job, Lens: show.Lens{
		Record: j.Describe, Sorted: func(s spill.Sample) []byte { return j.Describe(s.Record) }, Key: j.DescribeKey,
		Note: "Each row is tagged with its input, (1) or (2). A key's rows of (2) sort first, and are held while those of (1) go by.",
	}}, nil
}
