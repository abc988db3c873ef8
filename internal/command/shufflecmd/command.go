// Package shufflecmd is `linemill shuffle`: a sort by a random key.
package shufflecmd

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"math/rand/v2"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"linemill/engine"
	"linemill/engine/ops"
	"linemill/engine/ops/shuffle"
	"linemill/engine/output"
	"linemill/engine/table"
	"linemill/internal/command/cmdline"
	"linemill/internal/message"
	"linemill/internal/observe"
	"linemill/internal/observe/profile"
	"linemill/internal/observe/show"
	"linemill/spill"
)

const help = `Examples:
  linemill shuffle corpus.jsonl.gz > shuffled.jsonl
  linemill shuffle --header --top 1000 --seed 7 sales.csv > sample.csv
  linemill shuffle -n 64 -o shards --suffix .jsonl --output-codec zstd corpus/

Shuffle writes the rows in a uniform random order, on every core and over input of
any size. The order depends only on the rows' positions and the seed, so two files
of equally many rows are shuffled alike under one --seed.

An INPUT is a file, a directory, a quoted glob, or - for standard input, which
is the default. Compressed files are read directly. A row is a line; under --header
or --csv it is a table's row, which may hold line breaks.

The exit status is 0 only if the whole output is right; 2 for a usage error.`

type options struct {
	seed        uint64
	top, shards int // -1 and 0 unless they are given

	separator byte
	zero      bool
	table     cmdline.TableFlags

	output    cmdline.OutputFlags
	suffix    string
	overwrite bool
	watching  observe.Options
	tuning    engine.Tuning
}

// Command returns the shuffle command.
func Command() *cobra.Command {
	o := &options{seed: rand.Uint64(), top: -1, separator: '\t', watching: observe.Options{NoHistory: true}}
	cmd := &cobra.Command{
		Use:        "shuffle [flags] [INPUT...]",
		Short:      "Put rows in a random order, take a sample, or write shards",
		Long:       help,
		SuggestFor: []string{"shuf", "sample"},
		RunE: func(cmd *cobra.Command, args []string) error {
			_, err := observe.Run(cmd.Context(), observe.Request{
				Options: o.watching, Stderr: cmd.ErrOrStderr(),
				About: profile.About{Command: "shuffle", Inputs: args, Output: o.output.Path, Mapper: "give each row a random key", Reducer: "drop the keys"},
				Build: func(string) (observe.Job, error) { return o.job(args, cmd.OutOrStdout(), cmd.ErrOrStderr()) },
			})
			return err
		},
	}
	o.addFlags(cmd.Flags())
	return cmd
}

func (o *options) addFlags(f *pflag.FlagSet) {
	f.SortFlags = false
	f.SetNormalizeFunc(cmdline.SeparatorAs("separator"))
	f.Var(cmdline.SeedValue(func(seed uint64) { o.seed = seed }), "seed", "make the order the same for every run with this `N`")
	f.Var(cmdline.CountValue(&o.top, 0, math.MaxInt), "top", "write only the first `N` rows, which are a fair sample")
	f.VarP(cmdline.CountValue(&o.shards, 1, engine.MaxReducers), "shards", "n", "write `N` files of equally many rows, give or take one, to the directory of -o")
	o.table.AddWhereFlag(f)
	f.VarP(cmdline.SeparatorValue(&o.separator), "separator", "t", "fields end at the byte `C` (default tab)")
	f.BoolVarP(&o.zero, "zero-terminated", "z", false, "lines end in NUL")
	o.table.AddFlags(f, "each file starts with a header, which is printed on top, and in each shard", "read CSV, with quoted separators and line breaks")
	o.table.AddMissingFlag(f, "a test takes `TEXT` for a missing value; may be repeated")
	o.output.AddFlags(f)
	f.Var(cmdline.SuffixValue(&o.suffix), "suffix", "end each shard's name in `.EXT`, as in part-00000.jsonl")
	f.BoolVar(&o.overwrite, "overwrite", false, "replace earlier shards, once the new ones are whole")
	cmdline.AddWatchingFlags(f, &o.watching)
	cmdline.AddTuningFlags(f, &o.tuning, true)
}

func (o *options) check() error {
	switch {
	case o.shards > 0 && o.output.Path == "":
		return message.WithHint(message.Usagef("-n is a number of shards, which need a directory: add -o DIR"), "for a sample of N rows, write --top N")
	case o.shards > 0 && o.top >= 0:
		return message.Usagef("--top cannot be used with -n; pipe the sample into a second shuffle")
	case o.shards == 0 && (o.suffix != "" || o.overwrite):
		return message.Usagef("--suffix and --overwrite are for shards: add -n N")
	}
	return nil
}

func (o *options) job(inputs []string, stdout, stderr io.Writer) (observe.Job, error) {
	where, err := o.table.Where()
	if err = cmp.Or(o.check(), err); err != nil {
		return observe.Job{}, err
	}
	files, err := cmdline.ListInputs(inputs, o.shardsDir(), stdout, stderr)
	if err != nil {
		return observe.Job{}, err
	}
	options := o.table.Options(table.Dialect{Syntax: table.Separated, Separator: o.separator}, &where.Columns)
	options.Zero, options.PrintsHeader, options.ParsesJSON, options.TrustsNames = o.zero, true, true, true
	if o.table.HasWhere() {
		options.Returns = table.KeepReturns
	}
	t, err := cmdline.OpenTable(files, options)
	if err != nil {
		return observe.Job{}, err
	}

	terminator := t.Format().Terminator()
	job := engine.Job{Stages: []engine.Stage{shuffle.Stage(cmdline.RowsIf(false, t, where), o.seed, terminator)}, Format: t.Format(), Header: t.Top, Tuning: o.tuning}
	if o.top >= 0 {
		sample := ops.Values(terminator).Head(o.top)
		job.First().Reducer, job.Memory = sample, cmp.Or(job.Memory, cmdline.MemoryForTop(o.top))
	}
	if o.shards > 0 {
		job.First().Reducers, job.First().ByRanges = o.shards, true
		job.Output = &output.Dir{Path: o.output.Path, Codec: o.output.Codec, Suffix: o.suffix, Overwrite: o.overwrite, IsInput: cmdline.IsOneOf(files)}
	} else {
		job.Output, err = o.output.Target(stdout)
	}
	return observe.Job{Job: job, Lens: show.Lens{
		Record: func(pair []byte) []byte { return pair[ops.PositionSize:] },
		Key:    func(pair []byte) []byte { return fmt.Appendf(nil, "%x", pair[:ops.PositionSize]) },
		Sorted: func(s spill.Sample) []byte {
			return fmt.Appendf(nil, "%x %s", s.Record[:ops.PositionSize], s.Record[ops.PositionSize:])
		},
		Note: "Each row's key is random: it is made of the seed and the row's number.",
	}}, err
}

func (o *options) shardsDir() string {
	if o.shards == 0 {
		return ""
	}
	return o.output.Path
}
