// Package runcmd is `linemill run`: a map/reduce job in short flags, with a
// shell's habits.
package runcmd

import (
	"errors"
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"linemill/codec"
	"linemill/engine"
	"linemill/engine/output"
	"linemill/engine/table"
	"linemill/internal/command/launch"
	"linemill/internal/observe"
	"linemill/sortx/keys"
)

const help = `Examples:
  linemill run --map 'python3 map.py' --reduce 'python3 reduce.py' logs/ > counts.tsv
  linemill run --cache --map 'python3 map.py' --reduce 'python3 reduce.py' logs/
  linemill run --map @words --reduce @count book.txt
  linemill run --map 'grep ERROR' 'logs/**/*.gz'
  linemill run --header -k region -r '@count,@sum=qty,@p95=price' sales.csv
  linemill run -k .event -r @sum=.amount events.jsonl.gz
  linemill run -k1,1 -k2,2nr --reduce @first --reducers 4 --output best scores.tsv

Run gives what 'MAP | sort | REDUCE' gives, on every core, over input of any size.

The input is cut into splits between records, and EACH SPLIT GETS ITS OWN MAPPER
PROCESS. So a mapper must not count on seeing a whole file, unless you say
--split-by file, or it is named .csv, .tsv, .json, .xml, FASTA or FASTQ. Each
reducer reads its share of the mappers' lines, unchanged, in the byte order of
their keys.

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
Built-in reducers:  @first, or a list of @count, @sum=C, @min=C, @max=C, @mean=C,
                    @median=C, @pNN=C and @distinct=C. A column C is a number, a
                    name under --header, or a JSON path such as .user.name.
                    Under --header, an aggregate that names a column writes a header row.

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

	table           launch.TableFlags
	raw, batchFiles bool
	splitBy         table.SplitBy
	splitSize       int64
	splits          int

	output           string
	overwrite, named bool
	codec            codec.Codec
	suffix           string

	attempts int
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

// headings name the groups of flags, by the first of each.
var headings = map[string]string{
	"map": "Steps", "separator": "Keys and values", "header": "Input", "output": "Output", "attempts": "Failures",
	"cache": "The cache", "explain": "Observing", "on-hadoop": "On a cluster", "workers": "Tuning",
}

func usageWithHeadings(cmd *cobra.Command) error {
	cmd.Printf("Usage:\n  %s\n", cmd.UseLine())
	for line := range strings.Lines(cmd.Flags().FlagUsages()) {
		_, rest, _ := strings.Cut(line, "--")
		if name, _, _ := strings.Cut(rest, " "); headings[name] != "" {
			cmd.Printf("\n%s:\n", headings[name])
		}
		cmd.Print(line)
	}
	return nil
}

func (o *options) addFlags(f *pflag.FlagSet) {
	o.flags, f.SortFlags = f, false
	f.SetNormalizeFunc(launch.SeparatorAs("separator"))
	once := func(text *string) *launch.Value {
		return &launch.Value{Parse: func(value string) error {
			if text == &o.reducer && isBuiltin(*text) && isBuiltin(value) {
				return fmt.Errorf("it is given twice; write one list, as in -r %s,%s", *text, value)
			}
			if *text != "" {
				return errors.New("it is given twice")
			}
			*text = value
			if strings.TrimSpace(value) == "" {
				return errors.New("it is empty")
			}
			return nil
		}}
	}
	f.VarP(once(&o.mapper), "map", "m", "the mapper: a shell `COMMAND` or a built-in")
	f.VarP(once(&o.combiner), "combine", "c", "a `COMMAND` that shrinks each map task's sorted output")
	f.VarP(once(&o.reducer), "reduce", "r", "the reducer: a shell `COMMAND` or a built-in")
	f.VarP(&launch.Value{Parse: o.setReducers}, "reducers", "n",
		"run `N` reducers, or auto; 0 does not sort (default 1, or 0 with --map alone)")
	f.Var(once(&o.partitioner), "partitioner", "@hash (default), @range, or a `COMMAND` that is given N as an argument and prints each line's partition")

	f.VarP(&launch.Value{Parse: func(text string) (err error) {
		o.separator, err = keys.ParseSeparator(text)
		return err
	}}, "separator", "t", "fields end at the byte `C` (default tab)")
	f.VarP(&launch.Value{Parse: func(text string) error {
		o.keys = append(o.keys, text)
		return nil
	}}, "key", "k", "group and sort by `KEY`; may be repeated (default 1,1)")
	f.BoolVar(&o.total, "total", false, "aggregate all records as one group, with no key")
	o.table.AddMissingFlag(f, "take `TEXT` for a missing number, as an empty one is; may be repeated")
	f.BoolVarP(&o.stable, "stable", "s", false, "keep equal keys in input order, not in the order of their lines")

	o.table.AddFlags(f, "each file starts with a header, which every mapper command is given", "read CSV, or the mapper's output as CSV (default for .csv files, and by the header)")
	f.BoolVar(&o.mapWritesHeader, "map-writes-header", false, "the mapper starts its output with a header, which comes out once, on top")
	f.BoolVar(&o.raw, "raw", false, "leave CRLF, byte order marks and UTF-16 as they are")
	f.Var(&launch.Value{Parse: func(text string) (err error) {
		if o.splitBy.Place != table.Guessed {
			return errors.New("it is given twice")
		}
		o.splitBy, err = table.ParseSplitBy(text)
		return err
	}}, "split-by", "cut input only at a `PLACE`: line, csv, paragraph, '^REGEX' (before such a line), N (every N lines) or file (nowhere)")
	f.Var(launch.CountValue(&o.splits, 1, maxSplits), "splits", "share the input, however small, among `N` mappers")
	f.Var(&launch.Value{Parse: func(text string) (err error) {
		o.splitSize, err = launch.ParseSize(text)
		return err
	}}, "split-size", "give each mapper about `SIZE` bytes, on any machine (default: an equal share for each worker)")
	f.BoolVar(&o.batchFiles, "batch-files", false, "give one mapper many files, and no $LINEMILL_INPUT")

	f.VarP(once(&o.output), "output", "o", "write part files and _SUCCESS to `DIR`, not to standard output")
	f.Var(&launch.Value{Parse: func(text string) error {
		o.suffix = text
		return output.CheckSuffix(text)
	}}, "suffix", "end each part's name in `.EXT`, as in part-00000.jsonl")
	f.BoolVar(&o.overwrite, "overwrite", false, "replace an earlier job's output, once the new one is whole")
	f.BoolVar(&o.named, "named-outputs", false, "write each line to DIR/NAME/, where NAME is its first field")
	launch.AddOutputCodecFlag(f, &o.codec)

	f.Var(launch.CountValue(&o.attempts, 1, maxAttempts), "attempts", "try a task whose command fails up to `N` times (default 1)")
	f.Var(&launch.Value{Parse: func(text string) (err error) {
		if o.faults.Timeout, err = time.ParseDuration(text); err != nil || o.faults.Timeout < 0 {
			return errors.New("want a time such as 30s or 5m")
		}
		return nil
	}}, "timeout", "fail a task that neither reads nor writes for `DURATION`")
	f.BoolVar(&o.faults.FindBadRecord, "find-bad-line", false, "if the mapper fails, find the line that breaks it")
	f.Var(launch.CountValue(&o.faults.SkipBadRecords, 0, math.MaxInt), "skip-bad-lines", "drop up to `N` lines that break the mapper, or that a built-in cannot read")
	f.Var(once(&o.rejects), "rejects", "save those lines in `FILE` (default: DIR/_rejects, or a new file here)")

	o.cache.addFlags(f)

	o.watching.AddFlags(f)
	f.Var(once(&o.name), "name", "call the job `NAME` in linemill jobs")

	f.BoolVar(&o.dryRun, "dry-run", false, "print the plan, or for a cluster the command, and run nothing")
	o.cluster.addFlags(f)
	launch.AddTuningFlags(f, &o.tuning, true)
}

func (o *options) setReducers(text string) (err error) {
	o.sharesReducer = text == "auto"
	if o.sharesReducer {
		text = "1"
	}
	if o.reducers, err = launch.ParseCount(text, 0, engine.MaxReducers); err != nil {
		return fmt.Errorf("%w, or auto", err)
	}
	return nil
}

// check refuses flags that make no sense together, before any file is touched.
func (o *options) check() error {
	sorts := o.combiner != "" || o.reducer != "" || len(o.keys) > 0
	if !o.flags.Changed("reducers") && (sorts || o.mapper == "") {
		o.reducers = 1
	}
	switch {
	case o.reducers == 0 && (sorts || o.partitioner != ""):
		return launch.Usagef("with no reducers nothing is sorted, so --reduce, --combine, --key and --partitioner do not apply; set --reducers")
	case o.combiner != "" && o.reducer == "":
		return launch.Usagef("a combiner sees only its own task's records, so it needs a reducer to finish its work: add --reduce")
	case o.output == "" && (o.overwrite || o.named):
		return launch.Usagef("--overwrite and --named-outputs need --output")
	case o.output == "" && o.suffix != "":
		return launch.Usagef("--suffix needs --output")
	case o.sharesReducer && o.partitioner != "":
		return launch.Usagef("-n auto cuts the keys into ranges by itself, so it takes no --partitioner")
	case o.total && (len(o.keys) > 0 || o.reducers > 1 || o.partitioner != "" || o.combiner != "" || o.named):
		return launch.Usagef("--total makes one row of all records, so it takes no key, combiner, partitioner, named outputs or further reducers")
	case o.mapWritesHeader && !o.hasMapCommand():
		return launch.Usagef("--map-writes-header needs a mapper command")
	case o.batchFiles && (o.splitBy.Place == table.Nowhere || strings.Contains(o.mapper, "LINEMILL_INPUT")):
		return launch.Usagef("--batch-files gives one mapper many files, so it does not go with --split-by file or $LINEMILL_INPUT")
	case o.splits > 0 && (o.splitSize > 0 || o.splitBy.Place == table.Nowhere):
		return launch.Usagef("--splits cannot be used with --split-size or --split-by file; drop one of them")
	case o.faults.FindBadRecord && !o.hasMapCommand():
		return launch.Usagef("--find-bad-line needs a mapper command; a built-in names a bad line by itself")
	case o.faults.SeeksBadRecords() && o.splitBy.Lines > 1 && o.table.Header:
		return launch.Usagef("--find-bad-line and --skip-bad-lines take --split-by %d for the length of a record, so not with --header", o.splitBy.Lines)
	case o.faults.SeeksBadRecords() && (o.splitBy.Place == table.BetweenParagraphs || o.splitBy.Place == table.BeforeMatch):
		return launch.Usagef("--find-bad-line and --skip-bad-lines take out single lines, which would break the records of that --split-by")
	case o.rejects != "" && o.faults.SkipBadRecords == 0:
		return launch.Usagef("--rejects needs --skip-bad-lines")
	case o.separator == '\n':
		return launch.Usagef("a newline ends a record, and cannot separate its fields")
	}
	return o.checkSteps()
}
