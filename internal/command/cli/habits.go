package cli

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"linemill/internal/message"
)

// hadoopFlags are Hadoop Streaming's options, and what run has instead.
var hadoopFlags = map[string]string{
	"mapper": "--map", "reducer": "--reduce", "combiner": "--combine", "partitioner": "--partitioner",
	"output": "--output", "numReduceTasks": "--reducers", "input": "plain arguments",
	"file": noShipping, "files": noShipping, "archives": noShipping, "cacheFile": noShipping, "cacheArchive": noShipping,
	"cmdenv": "your own environment", "inputformat": "--split-by", "outputformat": "--output-codec",
	"D": ownFlags, "jobconf": ownFlags, "conf": ownFlags,
}

const (
	noShipping = "the files of the current directory"
	ownFlags   = "flags of its own, such as --reducers and --key"
)

// pointOutHabits refuses run's arguments if they are Hadoop's options, or long
// flags with one dash. Parsed as usual, "-mapper cat" would be "-m apper cat".
func pointOutHabits(cmd *cobra.Command, args []string) error {
	if cmd.Name() != "run" {
		return nil
	}
	for _, arg := range args {
		if arg == "--" {
			break
		}
		name, _, _ := strings.Cut(strings.TrimLeft(arg, "-"), "=")
		if strings.HasPrefix(arg, "-D") {
			name = "D"
		}
		isOurs, dashes := cmd.Flags().Lookup(name) != nil, len(arg)-len(strings.TrimLeft(arg, "-"))
		switch instead := hadoopFlags[name]; {
		case dashes == 0, dashes > 1 && isOurs:
		case instead != "":
			return message.WithHint(message.Usagef("-%s is an option of Hadoop Streaming; run uses %s", name, instead),
				"linemill streaming takes Hadoop's command line as it is")
		case isOurs:
			return message.Usagef("-%s needs two dashes: --%[1]s", name)
		}
	}
	return nil
}

// foreignFlags are those of other tools or commands, and what a command has instead.
var foreignFlags = map[string]map[string]string{
	"run": {
		"F": "set the separator with -t", "parallel": "use --workers",
		"top": "pipe the output into: linemill sort -t '\\t' -k2,2nr --top 10",
	},
	"join": {
		"k": "give the key with -j", "key": "give the key with --on", "output": "send the output to a file with >",
		"left": "a left join is -a 1", "right": "a right join is -a 2", "outer": "a full join is -a 1 -a 2",
	},
	"dedup": {
		"i": "to ignore case, add f to a key; for whole records that is -k1f", "parallel": "use --workers",
		"ignore-case": "to ignore case, add f to a key; for whole records that is -k1f",
	},
}

// insteadOfUnknownFlag returns "" unless err is about one of the foreignFlags.
func insteadOfUnknownFlag(cmd *cobra.Command, err error) string {
	if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok {
		return foreignFlags[cmd.Name()][unknown.GetSpecifiedName()]
	}
	return ""
}
