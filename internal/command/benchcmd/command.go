// Package benchcmd is `linemill bench`: the flags of package bench, and its table.
package benchcmd

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"linemill/bench"
	"linemill/internal/command/cmdline"
	"linemill/internal/launch"
	"linemill/internal/message"
	"linemill/spill"
)

const help = `Examples:
  linemill bench
  linemill bench --size full sort python
  linemill bench --size 200M --json all > results.json
  linemill bench --against /usr/bin/linemill tables

Bench makes seeded input, runs linemill and its peers on it, checks that their
outputs are equal, and prints the median times. The peers are GNU sort with its
best flags, pipelines around it, a mapper alone, GNU parallel, awk, DuckDB and
Polars. A workload is skipped if its first peer or its mapper's runtime is not
installed. Run nothing else meanwhile.

Each side runs once untimed, and then --runs times in a row. A peer that takes
%d seconds or more runs just twice, and the faster run counts. "ratio" is the
peer's time over linemill's, and "user" the same for user time; so a target of
0.87x allows 1.15 times the peer's time. "floor" is what the job's own mapper
and reducer need. The exit status is 1 if a command fails or outputs differ.

Name workloads, groups or "all". The default is every group but extra.
`

type options struct {
	size    func(full int64) int64
	runs    int
	against string
	asJSON  bool
	dir     string
}

// Command returns the bench command.
func Command() *cobra.Command {
	o := &options{runs: 3, size: func(full int64) int64 { return full / 20 }}
	cmd := &cobra.Command{
		Use:   "bench [flags] [WORKLOAD...]",
		Short: "Measure linemill against GNU sort, pipelines and DuckDB on this machine",
		Long:  fmt.Sprintf(help, bench.SlowSeconds),
		RunE: func(cmd *cobra.Command, args []string) error {
			return o.run(cmd.Context(), args, cmd.OutOrStdout(), cmd.ErrOrStderr())
		},
	}
	// Listing the workloads builds them all, which no other command should wait for.
	cmd.SetUsageFunc(func(cmd *cobra.Command) error {
		cmd.Print(listGroups(), "\n\n")
		return cmd.Root().UsageFunc()(cmd)
	})
	f := cmd.Flags()
	f.Var(&cmdline.Value{Parse: o.setSize}, "size", "the `SIZE` of each input: full, a share of that such as 5% (default) or 0.5, or bytes such as 200M")
	f.Var(cmdline.CountValue(&o.runs, 1, 1000), "runs", "take the median of `N` runs (default 3)")
	f.StringVar(&o.against, "against", "", "also run each job with the linemill binary at `PATH`")
	f.BoolVar(&o.asJSON, "json", false, "print JSON, with every run; the table goes to stderr")
	f.StringVarP(&o.dir, "temp-dir", "T", "", "keep inputs, spills and outputs in `DIR` (default: $TMPDIR, else /var/tmp)")
	return cmd
}

func listGroups() string {
	const width = 80
	var lines []string
	for _, group := range bench.Groups {
		line := fmt.Sprintf("  %-7s", group)
		for _, w := range group.Workloads() {
			if len(line)+1+len(w.Name) > width {
				lines, line = append(lines, line), fmt.Sprintf("  %-7s", "")
			}
			line += " " + w.Name
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n")
}

func (o *options) setSize(text string) error {
	if text == "full" {
		text = "1"
	}
	number, isPercent := strings.CutSuffix(text, "%")
	share, err := strconv.ParseFloat(number, 64)
	if isPercent {
		share /= 100
	}
	if err == nil && share > 0 && share <= 100 {
		o.size = func(full int64) int64 { return int64(float64(full) * share) }
		return nil
	}
	size, err := cmdline.ParseSize(text)
	o.size = func(int64) int64 { return size }
	return err
}

// harnessOptions makes the binaries' paths absolute, since jobs run in another directory.
func (o *options) harnessOptions() (options bench.Options, err error) {
	options = bench.Options{Runs: o.runs, TempDir: spill.Dir(o.dir).String()}
	if o.against != "" {
		if options.Against, err = filepath.Abs(o.against); err != nil {
			return options, err
		}
		if _, err := exec.LookPath(options.Against); err != nil {
			return options, message.Usagef("--against %s: there is no program at that path", o.against)
		}
	}
	options.Linemill, err = os.Executable()
	return options, err
}

func (o *options) run(ctx context.Context, names []string, stdout, stderr io.Writer) (err error) {
	workloads, err := bench.Select(names)
	if err != nil {
		return message.Usagef("%w", err)
	}
	options, err := o.harnessOptions()
	if err != nil {
		return err
	}
	launch.Busy.RLock()
	defer launch.Busy.RUnlock()
	harness, err := bench.NewHarness(options)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, harness.Close()) }()

	table := stdout
	if o.asJSON {
		table = stderr
	}
	report, err := o.measure(ctx, harness, workloads, table)
	if err != nil {
		return err
	}
	if o.asJSON {
		encoder := json.NewEncoder(stdout)
		encoder.SetIndent("", "  ")
		encoder.SetEscapeHTML(false)
		if err := encoder.Encode(report); err != nil {
			return err
		}
	}
	return failures(report)
}

// measure prints each workload's lines of the table as soon as it is done.
func (o *options) measure(ctx context.Context, harness *bench.Harness, workloads []bench.Workload, table io.Writer) (bench.Report, error) {
	report := bench.Report{Machine: harness.Machine}
	if _, err := io.WriteString(table, heading(harness.Machine, o.runs)); err != nil {
		return report, err
	}
	for _, w := range workloads {
		result, err := harness.Measure(ctx, w, o.size(w.FullSize))
		if err != nil {
			return report, fmt.Errorf("%s: %w", w.Name, err)
		}
		if _, err := io.WriteString(table, formatResult(result)); err != nil {
			return report, err
		}
		report.Results = append(report.Results, result)
	}
	return report, nil
}

func failures(report bench.Report) error {
	var failed []string
	for _, r := range report.Results {
		if r.Failed != "" {
			failed = append(failed, r.Workload)
		}
	}
	if failed == nil {
		return nil
	}
	return fmt.Errorf("these workloads failed: %s", strings.Join(failed, ", "))
}
