// Package check asks whether a job would be right on any cluster.
//
// MapReduce leaves much to the cluster: where the input is cut, how often the
// combiner runs, which keys share a reducer, and in what order a key's values
// come. A job that leans on one such choice passes every test at home. [Run]
// makes each choice in other ways, and compares the outputs as multisets.
//
// Agreement is evidence and no proof: it holds for this input and these variations.
package check

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/dustin/go-humanize/english"

	"linemill/engine"
	"linemill/engine/input"
	"linemill/engine/output"
	"linemill/internal/message"
	"linemill/internal/observe/show"
	"linemill/spill"
)

// Options say what a job may count on.
type Options struct {
	// AnyValueOrder says that a key's values may come in any order, as in Hadoop.
	AnyValueOrder bool
	// Syntax, if not nil, says where files may be cut, in place of the job's own.
	Syntax func(input.File, input.Text) (input.Syntax, error)
	// SplitAdvice is the command's remedy for a mapper that needs a whole file.
	SplitAdvice string
	// OffersSharedReducer and OffersBatches say that the user could add -n auto and
	// --batch-files, and so wants to know whether they are safe.
	OffersSharedReducer, OffersBatches bool
}

// A Runner runs a job once.
type Runner func(context.Context, engine.Job) (*engine.Result, error)

// A checker holds the job as it was given, and that job's outcome and output.
type checker struct {
	Options
	job    engine.Job
	stage  *engine.Stage // the job's first, which is the one that variations change
	given  outcome
	output *multiset
	again  Runner
	w      io.Writer
}

// An outcome is how one execution of the job shared out its work.
type outcome struct {
	*engine.Result
	reduceTasks int
	// cutFiles says that some mapper may have had only a piece of a file, and
	// sharedTasks that some mapper had several files.
	cutFiles, sharedTasks bool
}

// Run runs the job with first, and its variations with again. It writes a line
// for each to w, and nothing to the job's output. It returns an error if one of
// them differs. If the job reads standard input, that must be a file.
func Run(ctx context.Context, job engine.Job, options Options, w io.Writer, first, again Runner) (err error) {
	for _, f := range job.Files() {
		if !f.Info.Mode().IsRegular() {
			return message.WithHint(fmt.Errorf("--check reads its input several times, and %s can be read only once", f.Name()),
				"save it to a file first")
		}
	}
	job.OnSkipped, job.Cache = nil, nil // they would save skipped records, and hide a mapper's second run
	c := &checker{Options: options, job: job, stage: job.First(), again: again, w: w}
	if c.given, c.output, err = capture(ctx, c.job.Clone(), first); err != nil {
		return err
	}
	defer c.output.close()
	c.say("as given: %s from %s", show.Count(c.output.records, "record"), show.Count(c.given.MapTasks, "map task"))
	if err := c.checkLastKey(ctx); err != nil { // first, or a variation would get the blame
		return err
	}
	verdict, err := c.tryAll(ctx)
	if err == nil {
		err = c.reportSpeedups(ctx)
	}
	if err == nil {
		c.say("passed: %s; nothing was written", verdict)
	}
	return err
}

func (c *checker) say(format string, args ...any) { message.Say(c.w, "check", format, args...) }

// tryAll stops at the first variation that differs. If none does, it says what was varied.
func (c *checker) tryAll(ctx context.Context) (verdict string, err error) {
	var topics []string
	passed := 0
	for _, v := range c.variations() {
		tried, found, err := c.try(ctx, v)
		if err != nil {
			return "", err
		}
		name := v.name
		if v.cuts && tried.Result != nil {
			name += " (" + show.Count(tried.MapTasks, "map task") + ")"
		}
		if found != nil {
			c.say("%s: DIFFERENT", name)
			return "", c.blame(ctx, v, found)
		}
		c.say("%s: same", name)
		if v.topic == ofSplits && tried.MapTasks == c.given.MapTasks && tried.MapTasks <= len(c.job.Files()) {
			continue // the splits were those of the job as given
		}
		passed++
		if !slices.Contains(topics, v.topic) {
			topics = append(topics, v.topic)
		}
	}
	if !slices.Contains(topics, ofSplits) {
		message.Say(c.w, "warning", "no file could be cut, so other splits were not tested; give more records, or input that may be split")
	}
	if passed == 0 {
		return "the job gave the same records again, but nothing could be varied", nil
	}
	return fmt.Sprintf("%s of %s gave the same records on this input", show.Count(passed, "variation"), english.WordSeries(topics, "and")), nil
}

// capture runs a job into a temporary file.
func capture(ctx context.Context, job engine.Job, runner Runner) (o outcome, _ *multiset, err error) {
	if slices.ContainsFunc(job.Files(), func(f input.File) bool { return f.Path == input.Stdin }) {
		if _, err := os.Stdin.Seek(0, io.SeekStart); err != nil {
			return outcome{}, nil, err
		}
	}
	out, err := newMultiset(job.Disk)
	if err != nil {
		return outcome{}, nil, err
	}
	job.Output = out.target()
	job.ObserveFirst(func(event engine.Event) {
		if started, ok := event.(engine.TaskStarted); ok {
			o.note(started.Task)
		}
	})
	if o.Result, err = runner(ctx, job); err == nil {
		err = out.digest(ctx)
	}
	if err != nil {
		out.close()
		return outcome{}, nil, err
	}
	return o, out, nil
}

func (o *outcome) note(task engine.Task) {
	switch split := task.Split; {
	case split == nil:
		o.reduceTasks = max(o.reduceTasks, task.Number+1)
	case len(split.Batch) > 1:
		o.sharedTasks = true
	case split.Batch == nil && !split.Whole:
		o.cutFiles = true
	}
}

// quietJob returns the job as given, for a later run: the tasks' messages have been seen once.
func (c *checker) quietJob() engine.Job {
	job := c.job.Clone()
	job.Observe = nil
	return job
}

// try runs a variation. found says how its output differs; err says that it could not be tested.
func (c *checker) try(ctx context.Context, v variation) (_ outcome, found, err error) {
	job := c.quietJob()
	v.change(job.First())
	tried, out, err := capture(ctx, job, c.again)
	if isJobsFault(err) && ctx.Err() == nil {
		return tried, fmt.Errorf("the job fails: %w", err), nil
	} else if err != nil {
		return tried, nil, err
	}
	defer out.close()
	difference, err := compare(ctx, c.output, out)
	switch {
	case difference != nil:
		return tried, difference, nil
	case err == nil && v.isOrdered:
		found, err = compareOrder(c.output, out)
	}
	return tried, found, err
}

// isJobsFault reports whether a task failed because of its records or commands, and not its machine.
func isJobsFault(err error) bool {
	_, ofTask := errors.AsType[*engine.TaskError](err)
	_, ofUnreadInput := errors.AsType[*engine.UnreadInputError](err)
	_, ofDisk := errors.AsType[*spill.DiskError](err)
	_, ofInput := errors.AsType[*input.Error](err)
	_, ofOutput := errors.AsType[*output.Error](err)
	return (ofTask || ofUnreadInput) && !ofDisk && !ofInput && !ofOutput
}

// blame returns the check's error for a variation that differs. First it repeats the job
// unchanged: if that differs too, the cause is randomness and not the variation.
func (c *checker) blame(ctx context.Context, v variation, found error) error {
	again := repetition
	again.isOrdered = v.isOrdered
	_, random, err := c.try(ctx, again)
	switch {
	case err != nil:
		return err
	case random != nil:
		v, found = again, random
	}
	return failure(fmt.Errorf("with %s, %w", v.name, found), v.cause)
}

// An Error is a sign that the job is wrong.
type Error struct{ found error }

// failure adds the usual cause as a hint.
func failure(found error, cause string) error { return message.WithHint(&Error{found}, "%s", cause) }

func (e *Error) Error() string { return "the check failed: " + e.found.Error() }

func (e *Error) Unwrap() error { return e.found }
