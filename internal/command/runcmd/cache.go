package runcmd

// This file is --cache: its flags, and what the cache is told about a job.

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"linemill/engine"
	"linemill/engine/table"
	"linemill/internal/cache"
	"linemill/internal/cache/store"
	"linemill/internal/cache/watch"
	"linemill/internal/command/cmdline"
	"linemill/internal/message"
	"linemill/internal/observe"
)

type cacheOptions struct {
	isAsked bool
	dir     string
	size    int64
	depends []string

	watches bool
	store   *store.Store // nil until the job is built
}

const defaultCacheSize = 10 << 30

func (c *cacheOptions) addFlags(f *pflag.FlagSet) {
	cmdline.Declare(f, cmdline.Harmless, func() {
		f.BoolVar(&c.isAsked, "cache", false, "reuse the results of earlier jobs' tasks, wherever nothing that they read has changed")
		f.StringVar(&c.dir, "cache-dir", "", "keep those results in `DIR` (default: ~/.cache/linemill)")
		f.Var(&cmdline.Value{Parse: func(text string) (err error) {
			c.size, err = cmdline.ParseSize(text)
			return err
		}}, "cache-size", "keep the cache within `SIZE` (default 10G)")
	})
	cmdline.Declare(f, 0, func() {
		f.Var(&cmdline.Value{Parse: func(path string) error {
			c.depends = append(c.depends, path)
			_, err := os.Stat(path)
			return errors.Unwrap(err)
		}}, "depends", "count the file or directory `PATH` as read by every command; may be repeated")
	})
}

// checkCache also finds out whether the job's commands can be watched.
func (o *options) checkCache() error {
	c := &o.cache
	switch {
	case !c.isAsked && !o.flags.Changed("cache") && (c.dir != "" || c.size > 0 || c.depends != nil):
		return message.Usagef("--cache-dir, --cache-size and --depends need --cache")
	case c.isAsked && o.watching.Check:
		return message.Usagef("--check runs every task, and several times, so it does not go with --cache")
	case !c.isAsked || o.cluster.isAsked() || commandsOf(o.mapper, o.combiner, o.partitioner, o.reducer) == "":
		return nil
	}
	err := watch.Available()
	c.watches = err == nil
	if c.watches || c.depends != nil {
		return nil
	}
	return message.WithHint(message.Usagef("--cache cannot watch which files the commands read: %w", err),
		"name each script, module and side file with --depends PATH, or add --depends /dev/null if there is none")
}

// commandsOf returns the text of those steps that are commands.
func commandsOf(steps ...string) string {
	return strings.Join(slices.DeleteFunc(steps, func(step string) bool { return step == "" || isBuiltin(step) }), "\n")
}

// addCache gives the job its cache. A cache that cannot be opened costs only a warning.
func (o *options) addCache(job *observe.Job, t *table.Table, stdout, stderr io.Writer) {
	kept, err := o.openCache(t, stdout, stderr)
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = fmt.Errorf("%s: %w", pathErr.Path, pathErr.Err)
	}
	if err != nil {
		message.Say(stderr, "warning", "the job runs without its cache: %v", err)
		return
	}
	job.Cache, job.Cuts, job.CacheSummary = kept, kept, kept.Summary
}

func (o *options) openCache(t *table.Table, stdout, stderr io.Writer) (*cache.Cache, error) {
	dir, err := store.Locate(o.cache.dir)
	if err != nil {
		return nil, err
	}
	if o.cache.store, err = store.Open(dir, cmp.Or(o.cache.size, defaultCacheSize)); err != nil {
		return nil, err
	}
	return cache.New(cache.Job{
		Map:    cache.Step{Settings: o.settings(engine.Mapping, t), Commands: commandsOf(o.mapper, o.combiner, o.partitioner)},
		Reduce: cache.Step{Settings: o.settings(engine.Reducing, t), Commands: commandsOf(o.reducer)},
		Env: func(task engine.Task) []string {
			attempt, _ := o.environment(task) // if it fails, so does the task
			return attempt.Env
		},
		Watches: o.cache.watches, Depends: o.cache.depends,
		Outputs: cmdline.OwnOutput(stdout, stderr, o.output, o.cache.store.Dir()),
	}, o.cache.store)
}

func (c *cacheOptions) close() {
	if c.store == nil {
		return
	}
	c.store.Close()
	if c.size > 0 { // it may be less than the last job's
		c.store.Trim()
	}
}

// settings returns all that the command line says about the tasks of a phase.
func (o *options) settings(phase engine.Phase, t *table.Table) (settings []cache.Setting) {
	o.flags.VisitAll(func(f *pflag.Flag) {
		if !f.Changed || cmdline.Means(f, cmdline.Harmless) || cmdline.Means(f, cmdline.HarmlessUnlessSkipping) && o.faults.SkipBadRecords == 0 {
			return
		}
		value := f.Value.String()
		if typed, ok := f.Value.(*cmdline.Value); ok {
			value = fmt.Sprintf("%q", typed.Typed)
		}
		if f.Name == "reduce" && phase == engine.Mapping && !isBuiltin(o.reducer) { // a built-in starts its work in the map tasks
			value = "a command"
		}
		settings = append(settings, cache.Setting{Name: "--" + f.Name, Value: value})
	})
	// The names of the files, and the first one's header, decide how all are read.
	dialect := t.Dialect
	dialect.Paths = nil // they follow from the flags
	layout := fmt.Sprintf("%+v", dialect)
	if !o.hasMapCommand() {
		layout += fmt.Sprintf(" %q", t.Names)
	}
	return append(settings, cache.Setting{Name: "the layout of the input's columns", Value: layout})
}
