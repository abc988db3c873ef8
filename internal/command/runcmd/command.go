// Package runcmd is `linemill run`: a map/reduce job in short flags, with a
// shell's habits.
package runcmd

import (
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"linemill/codec"
	"linemill/engine"
	"linemill/engine/table"
	"linemill/internal/command/cmdline"
	"linemill/internal/message"
	"linemill/internal/observe"
)

const help = `Examples:
  linemill run --map 'python3 map.py' --reduce 'python3 reduce.py' logs/ > counts.tsv
  linemill run --cache --map 'python3 map.py' --reduce 'python3 reduce.py' logs/
  linemill run --map @words --reduce @count book.txt
  linemill run --map 'grep ERROR' 'logs/**/*.gz'
  linemill run --header -k region -r '@count,@sum=qty,@p95=price' sales.csv
  linemill run --header --where status=paid -k 'date[:7]' -r @sum=amount sales/
  linemill run -k .event -r @sum=.amount events.jsonl.gz
  linemill run -k1,1 -k2,2nr --reduce @top=3 --reducers 4 --output best scores.tsv

Run gives what 'MAP | sort | REDUCE' gives, on every core, over input of any size.

The input is cut into splits between records, and EACH SPLIT GETS ITS OWN MAPPER
PROCESS. So a mapper must not count on seeing a whole file, unless you say
--split-by file. A table needs --header to be cut, and each mapper then gets the
header. Each reducer reads its share of the mappers' lines, unchanged and with no
header, in the byte order of their keys.

An INPUT is a file, a directory, a quoted glob, or - for standard input, which
is the default. Compressed files are read directly. Tasks see the file's path
in $LINEMILL_INPUT and their own number in $LINEMILL_TASK.

A KEY is written as in sort: -k2,2 is field 2, -k2,2nr orders it as numbers from
the greatest, and -k2 is the rest of the line from there. It may also be a name
under --header, or a JSON path. Give one -k for each key. The first key groups,
and the others order each group; under an aggregate, all of them group.

-n auto runs the reducer on all cores, once for each range of keys, and joins the
outputs in order. Use it if the reducer treats each key by itself; --check tells.

Built-in mappers:   @words, @fields=3,1
Built-in reducers:  @first, @top=N, or a list of @count, @sum=C, @min=C, @max=C,
                    @mean=C, @stddev=C, @median=C, @pNN=C, @distinct=C, and for
                    text @least=C and @greatest=C.

A column C is a number, a name under --header, a JSON path such as .user.name,
a part of one such as date[:7], or @file for the input's path. Under --header, a
job of built-ins that names a column writes a header row.

A TEST is a column, one of = != < <= > >= ~ !~, and a text. For one of several
values, search: 'status~^(paid|open)$'.

The exit status is 0 only if the whole output is right; 2 for a usage error.`

// options are the command line, as typed.
type options struct {
	inputs                    []string
	mapper, combiner, reducer string
	partitioner               string
	reducers                  int
	sharesReducer             bool // -n auto
	mapWritesHeader           bool
	total                     bool

	separator byte
	keys      []string
	stable    bool

	table           cmdline.TableFlags
	raw, batchFiles bool
	splitBy         table.SplitBy
	splitSize       int64
	splits          int

	output           string
	overwrite, named bool
	codec            codec.Codec
	suffix           string

	attempts int
	replayed *engine.Task
	rejects  string
	faults   engine.FailurePolicy
	tuning   engine.Tuning

	name     string
	watching observe.Options
	dryRun   bool

	cache   cacheOptions
	cluster clusterOptions

	flags *pflag.FlagSet
}

const (
	// maxAttempts is more than any failure that passes would need.
	maxAttempts = 1000
	// maxSplits keeps the list of a file's cuts small.
	maxSplits = 1_000_000
)

// Command returns the run command.
func Command() *cobra.Command {
	o := &options{separator: '\t'}
	cmd := &cobra.Command{
		Use:   "run [flags] [INPUT...]",
		Short: "Run a map/reduce job, with commands in any language",
		Long:  help,
		RunE: func(cmd *cobra.Command, args []string) error {
			o.inputs = args
			return o.run(cmd.Context(), cmd.OutOrStdout(), cmd.ErrOrStderr())
		},
	}
	o.addFlags(cmd.Flags())
	cmd.SetUsageFunc(usageWithHeadings)
	return cmd
}

// check refuses flags that make no sense together, before any file is touched.
func (o *options) check() error {
	sorts := o.combiner != "" || o.reducer != "" || len(o.keys) > 0
	if !o.flags.Changed("reducers") && (sorts || o.mapper == "" && !o.table.HasWhere()) {
		o.reducers = 1
	}
	switch {
	case o.reducers == 0 && (sorts || o.partitioner != ""):
		return message.Usagef("with no reducers nothing is sorted, so --reduce, --combine, --key and --partitioner do not apply; set --reducers")
	case o.combiner != "" && o.reducer == "":
		return message.Usagef("a combiner sees only its own task's records, so it needs a reducer to finish its work: add --reduce")
	case o.output == "" && (o.overwrite || o.named):
		return message.Usagef("--overwrite and --named-outputs need --output")
	case o.output == "" && o.suffix != "":
		return message.Usagef("--suffix needs --output")
	case o.sharesReducer && o.partitioner != "":
		return message.Usagef("-n auto cuts the keys into ranges by itself, so it takes no --partitioner")
	case o.total && strings.HasPrefix(o.reducer, topPrefix):
		return message.Usagef("for the top rows of all, use linemill sort --top N")
	case o.total && (len(o.keys) > 0 || o.reducers > 1 || o.partitioner != "" || o.combiner != "" || o.named):
		return message.Usagef("--total makes one row of all records, so it takes no key, combiner, partitioner, named outputs or further reducers")
	case o.mapWritesHeader && !o.hasMapCommand():
		return message.Usagef("--map-writes-header needs a mapper command")
	case o.batchFiles && (o.splitBy.Place == table.Nowhere || strings.Contains(o.mapper, "LINEMILL_INPUT")):
		return message.Usagef("--batch-files gives one mapper many files, so it does not go with --split-by file or $LINEMILL_INPUT")
	case o.splits > 0 && (o.splitSize > 0 || o.splitBy.Place == table.Nowhere):
		return message.Usagef("--splits cannot be used with --split-size or --split-by file; drop one of them")
	case o.faults.FindBadRecord && !o.hasMapCommand():
		return message.Usagef("--find-bad-line needs a mapper command; a built-in names a bad line by itself")
	case o.faults.SeeksBadRecords() && o.splitBy.Lines > 1 && o.table.Header:
		return message.Usagef("--find-bad-line and --skip-bad-lines cannot be used with both --header and --split-by %d; drop one of them", o.splitBy.Lines)
	case o.faults.SeeksBadRecords() && (o.splitBy.Place == table.BetweenParagraphs || o.splitBy.Place == table.BeforeMatch):
		return message.Usagef("--find-bad-line and --skip-bad-lines take out single lines, which would break the records of that --split-by")
	case o.table.HasWhere() && (o.splitBy.Place == table.BetweenParagraphs || o.splitBy.Place == table.BeforeMatch || o.splitBy.Lines > 1):
		return message.Usagef("--where takes out single lines, which would break the records of that --split-by")
	case o.replayed != nil && (o.dryRun || o.watching.Check || o.watching.Explain):
		return message.Usagef("--replay only runs one task, so it does not go with --dry-run, --check or --explain")
	case o.rejects != "" && o.faults.SkipBadRecords == 0:
		return message.Usagef("--rejects needs --skip-bad-lines")
	case o.separator == '\n':
		return message.Usagef("a newline ends a record, and cannot separate its fields")
	}
	return o.checkSteps()
}
