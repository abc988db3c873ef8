package observe

// This file starts a job's observers, gives them its events, and has them report at its end.

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"slices"
	"sync"
	"syscall"
	"time"

	"linemill/engine"
	"linemill/engine/input"
	"linemill/engine/output"
	"linemill/engine/proc"
	"linemill/internal/launch"
	"linemill/internal/message"
	"linemill/internal/observe/explain"
	"linemill/internal/observe/history"
	"linemill/internal/observe/profile"
	"linemill/internal/observe/progress"
	"linemill/internal/observe/redact"
	"linemill/internal/observe/show"
)

// historyInterval is the time between two updates of a running job's history.
const historyInterval = time.Second

// observers are all the readers of one job's events.
type observers struct {
	Request
	files    []*file
	commands []string // the job's commands and paths, which may hold secrets
	redactor *redact.Redactor
	cache    func() profile.Cache // or nil
	speedups progress.Speedups

	// An interrupted job may go on emitting events after launch.Run has returned.
	mu        sync.Mutex
	ended     bool
	recorder  *profile.Recorder
	explainer *explain.Explainer // or nil
	entry     *history.Entry     // or nil
	updated   time.Time          // when entry was last written
	bar       *progress.Bar      // or nil
}

func newObservers(request Request) (*observers, error) {
	files, err := request.files()
	if err != nil {
		return nil, err
	}
	o := &observers{Request: request, files: files, recorder: profile.NewRecorder(request.About)}
	o.learnSecrets(slices.Concat(o.Inputs, []string{o.Output, o.Mapper, o.Combiner, o.Reducer})...)
	return o, nil
}

func (o *observers) learnSecrets(commands ...string) {
	o.commands = append(o.commands, commands...)
	o.redactor = o.newRedactor(o.Secrets)
}

func (o *observers) newRedactor(values []string) *redact.Redactor {
	return redact.New(values, o.commands, slices.Concat(os.Environ(), o.Environment))
}

func (o *observers) forHistory(p *profile.Profile) *profile.Profile {
	return p.WithoutRecords().WithoutSecrets(o.redactor)
}

// begin enters the job in the history, and returns its id. A job does not fail
// for want of a history.
func (o *observers) begin() (id string) {
	if store, err := history.Default(); err == nil && !o.NoHistory && !o.Check {
		if o.entry, err = store.Begin(o.forHistory(o.recorder.Snapshot())); err == nil {
			return o.entry.ID
		}
	}
	return history.NewID(time.Now())
}

// build makes the job, and notes what only the job can tell: its input files and its partitioner.
func (o *observers) build(id string) (Job, error) {
	job, err := o.Build(id)
	if err != nil {
		return Job{}, err
	}
	if p := job.First().Partitioner; p != nil {
		o.learnSecrets(p.Traits().Command.Text)
	}
	o.cache, o.speedups = job.CacheSummary, job.Speedups
	for _, f := range o.files {
		if err := f.claim(job.Files()); err != nil {
			return Job{}, err
		}
	}
	return job, nil
}

// run runs the job with all its observers.
func (o *observers) run(ctx context.Context, job engine.Job, lens show.Lens) (*engine.Result, error) {
	if o.Explain {
		job.Trace = explain.Samples
		o.explainer = explain.New(lens)
	}
	job.ObserveFirst(o.observe)
	o.bar = o.addBar(&job, o.speedups)
	// The summary names a hot key only if a reducer command had to read it all.
	showsKeys := o.Report != "" || o.bar != nil && job.First().ReduceCommand() != nil
	if showsKeys && lens.Key != nil && job.First().Reducers > 0 {
		job.Trace = max(job.Trace, 1)
		o.recorder.SampleKeys(lens.Key)
	}
	job.Observe = withoutEchoes(job.Observe)
	result, err := launch.Run(ctx, job)
	err = o.end(ctx, err)
	if result != nil {
		o.noteNothingLeft(result, job.First().MapCommand())
	}
	return result, err
}

// runVariation runs one of the further jobs of --check, which get only a bar.
func (o *observers) runVariation(ctx context.Context, job engine.Job) (*engine.Result, error) {
	if err := context.Cause(ctx); err != nil {
		return nil, err
	}
	if bar := o.addBar(&job, progress.Speedups{}); bar != nil {
		defer bar.Stop()
	}
	return launch.Run(ctx, job)
}

// addBar gives the job a progress bar, if stderr is a terminal and the input is not typed there.
func (o *observers) addBar(job *engine.Job, speedups progress.Speedups) *progress.Bar {
	terminal := progress.TerminalOf(o.Stderr)
	isTyped := func(f input.File) bool { return f.Path == input.Stdin && progress.TerminalOf(os.Stdin) != nil }
	if o.Quiet || terminal == nil || slices.ContainsFunc(job.Files(), isTyped) {
		return nil
	}
	bar := progress.NewBar(terminal, speedups)
	job.ObserveFirst(bar.Observe)
	if stream, ok := job.Output.(*output.Stream); ok && !o.Check {
		stream.To = bar.Guard(stream.To)
	}
	if onSkipped := job.OnSkipped; onSkipped != nil { // it prints a warning
		job.OnSkipped = func(bad engine.Skipped) error {
			if bad.Count > 0 {
				bar.Stop()
			}
			return onSkipped(bad)
		}
	}
	return bar
}

func (o *observers) observe(event engine.Event) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.ended {
		return
	}
	o.recorder.Observe(event)
	if o.explainer != nil {
		o.explainer.Observe(event)
	}
	if _, isTick := event.(engine.Progress); isTick && o.entry != nil && time.Since(o.updated) >= historyInterval {
		o.updated = time.Now()
		_ = o.entry.Update(o.forHistory(o.recorder.Snapshot())) // the next may fare better
	}
}

// end writes the files, explanation and summary of a job that ended with err. It returns err,
// or else any failure to write a file.
func (o *observers) end(ctx context.Context, err error) error {
	o.mu.Lock()
	o.ended = true
	p := o.recorder.Finish(stateAfter(ctx, err), err)
	o.mu.Unlock()

	if o.cache != nil {
		p.Cache = new(o.cache())
	}
	if o.bar != nil {
		o.bar.Stop()
	}
	saveErr := o.save(p)
	if o.explainer != nil && len(p.Phases) > 0 && ctx.Err() == nil {
		_, _ = io.WriteString(o.Stderr, o.explainer.Story(p)) // there is nowhere to report this
	}
	if o.bar != nil && !o.Check {
		o.bar.Summarize(p)
	}
	if p.Cache != nil && err == nil && !o.Quiet {
		message.Say(o.Stderr, "cache", "%s", show.Text(p.Cache.String()))
	}
	if err != nil && saveErr != nil {
		message.Say(o.Stderr, "warning", "%v", saveErr)
	}
	return cmp.Or(err, saveErr)
}

func stateAfter(ctx context.Context, err error) profile.State {
	switch {
	case err == nil:
		return profile.Succeeded
	case ctx.Err() != nil || errors.Is(err, syscall.EPIPE):
		return profile.Killed
	}
	return profile.Failed
}

// save writes the files that flags asked for, and then closes the job's history.
func (o *observers) save(p *profile.Profile) error {
	if launch.Busy.TryRLock() { // to wait would be a deadlock, if the caller holds it too
		defer launch.Busy.RUnlock()
	}
	if o.entry != nil {
		p.ID = o.entry.ID
		defer o.entry.End(o.forHistory(p)) //nolint:errcheck // as in begin
	}
	if len(o.files) == 0 {
		return nil
	}
	shown := p.WithoutSecrets(o.redactor)
	// Programs look counters up by name, and the values in Secrets may be common words. So a
	// counter's name is masked only where a secret is recognised by its name or place.
	shown.Counters = p.WithoutSecrets(o.newRedactor(nil)).Counters
	var failures []error
	for _, f := range o.files {
		failures = append(failures, f.save(shown))
	}
	return errors.Join(failures...)
}

// noteNothingLeft speaks up if a filter or a mapper has left no record, which is seldom meant.
func (o *observers) noteNothingLeft(result *engine.Result, mapper *proc.Command) {
	switch fed := result.MapInput - result.Filtered; {
	case fed == 0 && result.Filtered > 0:
		message.Say(o.Stderr, "note", "none of %s passed the filter", show.Count(result.Filtered, "record"))
	case fed > 0 && result.MapOutput == 0 && mapper != nil && !mapper.IsFilter():
		message.Say(o.Stderr, "note", "the mappers read %s and wrote none", show.Count(fed, "record"))
	}
}
