// Package observe runs a job and observes it, as its [Options] ask.
//
// The engine only emits events. This package hands them to their readers, each a
// package of its own, and has those report when the job ends:
//
//	         ┌→ progress.Bar
//	events ──┼→ explain.Explainer
//	         └→ profile.Recorder → summary, report, --stats, history
//
// A command calls [Run] in place of [launch.Run].
package observe

import (
	"context"
	"io"

	"linemill/engine"
	"linemill/internal/message"
	"linemill/internal/observe/check"
	"linemill/internal/observe/profile"
	"linemill/internal/observe/progress"
	"linemill/internal/observe/show"
)

// Options say how a job is to be observed. With the zero value, the job enters the
// history, and shows progress on a terminal.
type Options struct {
	Quiet, Explain, Check bool
	Report, Stats         string // paths
	NoHistory             bool
}

// A Request is a job that has yet to be built.
type Request struct {
	Options
	profile.About
	Stderr io.Writer
	// Secrets are values that must not be kept, wherever they turn up.
	Secrets []string
	// Environment is the NAME=VALUE pairs that tasks get besides the caller's.
	Environment []string
	// Build makes the job, which has the given id. If it fails for any reason but
	// usage, that is the job's failure.
	Build func(id string) (Job, error)
}

// A Job is the engine's, and what its observers need to know besides.
type Job struct {
	engine.Job
	Lens     show.Lens
	Check    check.Options
	Speedups progress.Speedups
	// CacheSummary, if not nil, says what the job's cache has done.
	CacheSummary func() profile.Cache
}

// Run builds a job and runs it. Under [Options.Check] it publishes nothing, and
// returns no result. It returns both a result and an error if the job succeeded,
// and a file about it could not be written.
func Run(ctx context.Context, request Request) (*engine.Result, error) {
	o, err := newObservers(request)
	if err != nil {
		return nil, err
	}
	job, err := o.build(o.begin())
	switch {
	case message.Status(err) == message.UsageStatus: // it never was a job
		if o.entry != nil {
			o.entry.Discard()
		}
		return nil, err
	case err != nil:
		return nil, o.end(ctx, err)
	case o.Check:
		asGiven := func(ctx context.Context, plain engine.Job) (*engine.Result, error) {
			return o.run(ctx, plain, job.Lens)
		}
		return nil, check.Run(ctx, job.Job, job.Check, o.Stderr, asGiven, o.runVariation)
	}
	return o.run(ctx, job.Job, job.Lens)
}
