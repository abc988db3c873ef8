package hadoop

import (
	"context"
	"fmt"
	"path/filepath"

	"linemill/engine"
	"linemill/engine/input"
	"linemill/engine/proc"
	"linemill/internal/observe"
	"linemill/internal/observe/check"
)

// check runs the job in the ways that a cluster might, with no output directory.
func (s *submission) check(ctx context.Context) error {
	scratch, err := s.makeScratch()
	if err != nil {
		return err
	}
	defer func() { _ = scratch.Remove() }() // or else the next job does
	_, err = observe.Run(ctx, s.request(func(id string) (observe.Job, error) {
		if err := s.prepare(ctx, jobID(id)); err != nil {
			return observe.Job{}, err
		}
		s.warnOfUnshipped()
		job := s.job(func() string { return scratch.Path })
		job.Setup = withoutSideFiles(job.Setup)
		logger := &jobLogger{log: s.log, id: s.id}
		job.Observe = func(event engine.Event) {
			if _, isMessage := event.(engine.Message); isMessage {
				logger.observe(event)
			}
		}
		return observe.Job{Job: job, Lens: s.lens(), Check: check.Options{
			AnyValueOrder: true,
			// A cluster with small blocks would cut any file that is over the least split size.
			Syntax: func(f input.File, _ input.Text) (input.Syntax, error) {
				return s.inFormat.syntax(f, s.inFormat.minSplit), nil
			},
			SplitAdvice: "Know a header by its text, or keep files whole with a large mapreduce.input.fileinputformat.split.minsize",
		}}, nil
	}))
	return err
}

// warnOfUnshipped names local files that a cluster would lack. No variation can catch those,
// since all variations run on this machine.
func (s *submission) warnOfUnshipped() {
	warned := map[string]bool{}
	for _, c := range s.commands {
		for _, path := range s.dir.Unshipped(c.words) {
			if warned[path] {
				continue
			}
			warned[path] = true
			advice := "ship it with -files " + proc.Quote(path)
			if name := filepath.Base(path); name != path {
				advice += ", and call it " + name + " in the command"
			}
			s.log.warn(fmt.Sprintf("%s names the local file %s, which a cluster would not have; %s", c.role.name, path, advice))
		}
	}
}

// withoutSideFiles removes each attempt's side files when it ends, since the next variation
// of the job has attempts of the same names.
func withoutSideFiles(setup func(engine.Task) (engine.Environment, error)) func(engine.Task) (engine.Environment, error) {
	return func(task engine.Task) (engine.Environment, error) {
		attempt, err := setup(task)
		if end := attempt.End; end != nil {
			attempt.End = func(bool) error { return end(false) }
		}
		return attempt, err
	}
}
