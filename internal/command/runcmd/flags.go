package runcmd

// This file declares each flag, with what it means for the cache, a cluster and a replay.

import (
	"errors"
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"linemill/engine"
	"linemill/engine/table"
	"linemill/internal/command/cmdline"
)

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
	f.SetNormalizeFunc(cmdline.SeparatorAs("separator"))
	once := func(text *string) *cmdline.Value {
		return &cmdline.Value{Parse: func(value string) error {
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
	declare := func(meaning cmdline.Meaning, add func()) { cmdline.Declare(f, meaning, add) }
	const harmless, forTasks, forClient, notReplayed = cmdline.Harmless, cmdline.ForTasks, cmdline.ForClient, cmdline.NotReplayed

	declare(forTasks, func() {
		f.VarP(once(&o.mapper), "map", "m", "the mapper: a shell `COMMAND` or a built-in")
		f.VarP(once(&o.combiner), "combine", "c", "a `COMMAND` that shrinks each map task's sorted output")
		f.VarP(once(&o.reducer), "reduce", "r", "the reducer: a shell `COMMAND` or a built-in")
		f.VarP(&cmdline.Value{Parse: o.setReducers}, "reducers", "n",
			"run `N` reducers, or auto; 0 does not sort (default 1, or 0 with just --map or --where)")
		f.Var(once(&o.partitioner), "partitioner", "@hash (default), @range, or a `COMMAND` that is given N as an argument and prints each line's partition")

		f.VarP(cmdline.SeparatorValue(&o.separator), "separator", "t", "fields end at the byte `C` (default tab)")
		f.VarP(cmdline.ListValue(&o.keys), "key", "k", "group and sort by `KEY`; may be repeated (default 1,1)")
		f.BoolVar(&o.total, "total", false, "aggregate all records as one group, with no key")
		o.table.AddMissingFlag(f, "take `TEXT` for a missing number, as an empty one is; may be repeated")
		f.BoolVarP(&o.stable, "stable", "s", false, "keep equal keys in input order, not in the order of their lines")

		o.table.AddFlags(f, "each file starts with a header, which every mapper command is given", "read CSV, or the mapper's output as CSV (default for .csv files, and by the header)")
		o.table.AddWhereFlag(f)
		f.BoolVar(&o.mapWritesHeader, "map-writes-header", false, "the mapper starts its output with a header, which comes out once, on top")
		f.BoolVar(&o.raw, "raw", false, "leave CRLF, byte order marks and UTF-16 as they are")
		f.Var(&cmdline.Value{Parse: func(text string) (err error) {
			if o.splitBy.Place != table.Guessed {
				return errors.New("it is given twice")
			}
			o.splitBy, err = table.ParseSplitBy(text)
			return err
		}}, "split-by", "cut input only at a `PLACE`: line, csv, paragraph, '^REGEX' (before such a line), N (every N lines) or file (nowhere)")
		f.Var(&cmdline.Value{Parse: func(text string) (err error) {
			o.splitSize, err = cmdline.ParseSize(text)
			return err
		}}, "split-size", "give each mapper about `SIZE` bytes, on any machine (default: an equal share for each worker)")
	})
	declare(0, func() {
		f.Var(cmdline.CountValue(&o.splits, 1, maxSplits), "splits", "share the input, however small, among `N` mappers")
		f.BoolVar(&o.batchFiles, "batch-files", false, "give one mapper many files, and no $LINEMILL_INPUT")
	})

	declare(harmless|forClient|notReplayed, func() {
		f.VarP(once(&o.output), "output", "o", "write part files and _SUCCESS to `DIR`, not to standard output")
		f.Var(cmdline.SuffixValue(&o.suffix), "suffix", "end each part's name in `.EXT`, as in part-00000.jsonl")
	})
	declare(harmless|notReplayed, func() {
		f.BoolVar(&o.overwrite, "overwrite", false, "replace an earlier job's output, once the new one is whole")
	})
	declare(notReplayed, func() {
		f.BoolVar(&o.named, "named-outputs", false, "write each line to DIR/NAME/, where NAME is its first field")
	})
	declare(harmless|forTasks|notReplayed, func() { cmdline.AddOutputCodecFlag(f, &o.codec) })

	declare(cmdline.HarmlessUnlessSkipping|forTasks|notReplayed, func() {
		f.Var(cmdline.CountValue(&o.attempts, 1, maxAttempts), "attempts", "try a task whose command fails up to `N` times (default 1)")
	})
	declare(cmdline.HarmlessUnlessSkipping|forTasks, func() {
		f.Var(&cmdline.Value{Parse: func(text string) (err error) {
			if o.faults.Timeout, err = time.ParseDuration(text); err != nil || o.faults.Timeout < 0 {
				return errors.New("want a time such as 30s or 5m")
			}
			return nil
		}}, "timeout", "fail a task that neither reads nor writes for `DURATION`")
	})
	declare(harmless|forTasks, func() {
		f.BoolVar(&o.faults.FindBadRecord, "find-bad-line", false, "if the mapper fails, find the line that breaks it")
	})
	declare(0, func() {
		f.Var(cmdline.CountValue(&o.faults.SkipBadRecords, 0, math.MaxInt), "skip-bad-lines", "drop up to `N` lines that break the mapper, or that a built-in cannot read")
	})
	declare(harmless|notReplayed, func() {
		f.Var(once(&o.rejects), "rejects", "save those lines in `FILE` (default: DIR/_rejects, or a new file here)")
		f.Var(&cmdline.Value{Parse: o.setReplayed}, "replay", "run only `TASK`, such as map-3 or reduce-0, and print what it writes")
	})

	o.cache.addFlags(f)

	cmdline.AddWatchingFlags(f, &o.watching)
	declare(notReplayed, func() {
		f.BoolVar(&o.watching.Check, "check", false, "write no output, but test whether the job would be right on any cluster")
	})
	declare(harmless|forClient|notReplayed, func() {
		f.Var(once(&o.name), "name", "call the job `NAME` in linemill jobs")
		f.BoolVar(&o.dryRun, "dry-run", false, "print the plan, or for a cluster the command, and run nothing")
		o.cluster.addFlags(f)
	})

	cmdline.AddTuningFlags(f, &o.tuning, true)
}

func (o *options) setReducers(text string) (err error) {
	o.sharesReducer = text == "auto"
	if o.sharesReducer {
		text = "1"
	}
	if o.reducers, err = cmdline.ParseCount(text, 0, engine.MaxReducers); err != nil {
		return fmt.Errorf("%w, or auto", err)
	}
	return nil
}

// parseOptions reads flags that an earlier command line had.
func parseOptions(flags []string) (*options, error) {
	o := &options{separator: '\t'}
	o.addFlags(pflag.NewFlagSet("run", pflag.ContinueOnError))
	if err := o.flags.Parse(flags); err != nil {
		return nil, err
	}
	return o, o.check()
}
