// Package cachecmd is `linemill cache`: it shows and clears what run --cache has kept.
package cachecmd

import (
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"

	"linemill/internal/cache/store"
	"linemill/internal/message"
	"linemill/internal/observe/show"
)

const help = `Examples:
  linemill cache
  linemill cache clear
  linemill cache --cache-dir .linemill-cache

Cache shows where 'linemill run --cache' keeps the results of tasks, and how much
room they take. That is $XDG_CACHE_HOME/linemill, by default under ~/.cache.`

const clearHelp = `Examples:
  linemill cache clear

Clear removes all results from the cache, and no other file. Running jobs go on.`

// Command returns the cache command.
func Command() *cobra.Command {
	var dir string
	inDir := func(run func(stdout io.Writer, dir string) error) func(*cobra.Command, []string) error {
		return func(cmd *cobra.Command, args []string) error {
			if len(args) > 0 {
				return message.WithHint(message.Usagef("unknown argument %q", args[0]), "use linemill cache, or linemill cache clear")
			}
			dir, err := store.Locate(dir)
			if err != nil {
				return message.WithHint(err, "name the cache with --cache-dir DIR")
			}
			return run(cmd.OutOrStdout(), dir)
		}
	}
	cmd := &cobra.Command{Use: "cache", Short: "Show or clear the results that run --cache keeps", Long: help, Args: cobra.ArbitraryArgs, RunE: inDir(showUsage)}
	cmd.PersistentFlags().StringVar(&dir, "cache-dir", "", "the cache is in `DIR`")
	cmd.AddCommand(&cobra.Command{Use: "clear", Short: "Remove all results from the cache", Long: clearHelp, RunE: inDir(clearAll)})
	return cmd
}

func showUsage(stdout io.Writer, dir string) error {
	usage, err := store.Measure(dir)
	if err != nil {
		return err
	}
	text := fmt.Sprintf("directory  %s\nsize       %s\n", dir, describe(usage))
	if usage.Entries > 0 {
		text += fmt.Sprintf("last used  %s\n", usage.LastUsed.Format(time.DateTime))
	}
	_, err = io.WriteString(stdout, text)
	return err
}

func clearAll(stdout io.Writer, dir string) error {
	usage, err := store.Measure(dir)
	if err == nil {
		err = store.Clear(dir)
	}
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(stdout, "removed %s from %s\n", describe(usage), dir)
	return err
}

func describe(usage store.Usage) string {
	return show.Bytes(usage.Bytes) + " in " + show.Count(usage.Entries, "entry")
}
