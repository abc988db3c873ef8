package observe

// This file follows a job from its entry in the history to its last word.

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

// A watch is the observers of one job.
type watch struct {
	Request
	files    []*file
	commands []string // and all other text of the job in which a secret may stand
	redactor *redact.Redactor
	cache    func() profile.Cache // or nil
	speedups progress.Speedups

	// An interrupted job may go on emitting events after launch.Run has returned.
	mu        sync.Mutex
	ended     bool
	recorder  *profile.Recorder
	explainer *explain.Explainer // or nil
	entry     *history.Entry     // or nil
	updated   time.Time          // when the entry last was
	bar       *progress.Bar      // or nil
}

func newWatch(request Request) (*watch, error) {
	files, err := request.files()
	if err != nil {
		return nil, err
	}
	w := &watch{Request: request, files: files, recorder: profile.NewRecorder(request.About)}
	w.learnSecrets(slices.Concat(w.Inputs, []string{w.Output, w.Mapper, w.Combiner, w.Reducer})...)
	return w, nil
}

func (w *watch) learnSecrets(commands ...string) {
	w.commands = append(w.commands, commands...)
	w.redactor = w.newRedactor(w.Secrets)
}

func (w *watch) newRedactor(values []string) *redact.Redactor {
	return redact.New(values, w.commands, slices.Concat(os.Environ(), w.Environment))
}

func (w *watch) forHistory(p *profile.Profile) *profile.Profile {
	return p.WithoutRecords().WithoutSecrets(w.redactor)
}

// begin enters the job in the history, and returns its id. A job does not fail
// for want of a history.
func (w *watch) begin() (id string) {
	if store, err := history.Default(); err == nil && !w.NoHistory && !w.Check {
		if w.entry, err = store.Begin(w.forHistory(w.recorder.Snapshot())); err == nil {
			return w.entry.ID
		}
	}
	return history.NewID(time.Now())
}

// build makes the job, and takes from it what the request could not tell.
func (w *watch) build(id string) (Job, error) {
	job, err := w.Build(id)
	if err != nil {
		return Job{}, err
	}
	if p := job.First().Partitioner; p != nil {
		w.learnSecrets(p.Traits().Command.Text)
	}
	w.cache, w.speedups = job.CacheSummary, job.Speedups
	for _, f := range w.files {
		if err := f.claim(job.Files()); err != nil {
			return Job{}, err
		}
	}
	return job, nil
}

// run runs the job before all its observers.
func (w *watch) run(ctx context.Context, job engine.Job, lens show.Lens) (*engine.Result, error) {
	if w.Explain {
		job.Trace = explain.Samples
		w.explainer = explain.New(lens)
	}
	observeFirst(&job, w.observe)
	w.bar = w.addBar(&job, w.speedups)
	// The summary names a hot key only if a reducer command had to read it all.
	showsKeys := w.Report != "" || w.bar != nil && job.First().ReduceCommand() != nil
	if showsKeys && lens.Key != nil && job.First().Reducers > 0 {
		job.Trace = max(job.Trace, 1)
		w.recorder.SampleKeys(lens.Key)
	}
	job.Observe = withoutEchoes(job.Observe)
	result, err := launch.Run(ctx, job)
	err = w.end(ctx, err)
	if result != nil && result.MapInput > 0 && result.Filtered == result.MapInput && !w.Quiet {
		message.Say(w.Stderr, "note", "none of %s passed the filter", show.Count(result.MapInput, "record"))
	}
	return result, err
}

// runVariation runs one of the further jobs of --check, which get only a bar.
func (w *watch) runVariation(ctx context.Context, job engine.Job) (*engine.Result, error) {
	if err := context.Cause(ctx); err != nil {
		return nil, err
	}
	if bar := w.addBar(&job, progress.Speedups{}); bar != nil {
		defer bar.Stop()
	}
	return launch.Run(ctx, job)
}

// observeFirst puts an observer ahead of those that the job has.
func observeFirst(job *engine.Job, first func(engine.Event)) {
	others := job.Observe
	job.Observe = func(event engine.Event) {
		first(event)
		if others != nil {
			others(event)
		}
	}
}

// addBar gives the job a bar, if it has a screen that nobody types its input on.
func (w *watch) addBar(job *engine.Job, speedups progress.Speedups) *progress.Bar {
	terminal := progress.TerminalOf(w.Stderr)
	isTyped := func(f input.File) bool { return f.Path == input.Stdin && progress.TerminalOf(os.Stdin) != nil }
	if w.Quiet || terminal == nil || slices.ContainsFunc(job.Files(), isTyped) {
		return nil
	}
	bar := progress.NewBar(terminal, speedups)
	observeFirst(job, bar.Observe)
	if stream, ok := job.Output.(*output.Stream); ok && !w.Check {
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

func (w *watch) observe(event engine.Event) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.ended {
		return
	}
	w.recorder.Observe(event)
	if w.explainer != nil {
		w.explainer.Observe(event)
	}
	if _, isTick := event.(engine.Progress); isTick && w.entry != nil && time.Since(w.updated) >= historyInterval {
		w.updated = time.Now()
		_ = w.entry.Update(w.forHistory(w.recorder.Snapshot())) // the next may fare better
	}
}

// end tells all that was asked for, of a job that ended with err. It returns err,
// or else any failure to write a file.
func (w *watch) end(ctx context.Context, err error) error {
	w.mu.Lock()
	w.ended = true
	p := w.recorder.Finish(stateAfter(ctx, err), err)
	w.mu.Unlock()

	if w.cache != nil {
		p.Cache = new(w.cache())
	}
	if w.bar != nil {
		w.bar.Stop()
	}
	saveErr := w.save(p)
	if w.explainer != nil && len(p.Phases) > 0 && ctx.Err() == nil {
		_, _ = io.WriteString(w.Stderr, w.explainer.Story(p)) // there is nowhere to report this
	}
	if w.bar != nil && !w.Check {
		w.bar.Summarize(p)
	}
	if p.Cache != nil && err == nil && !w.Quiet {
		message.Say(w.Stderr, "cache", "%s", show.Text(p.Cache.String()))
	}
	if err != nil && saveErr != nil {
		message.Say(w.Stderr, "warning", "%v", saveErr)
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
func (w *watch) save(p *profile.Profile) error {
	if launch.Busy.TryRLock() { // to wait would be a deadlock, if the caller holds it too
		defer launch.Busy.RUnlock()
	}
	if w.entry != nil {
		p.ID = w.entry.ID
		defer w.entry.End(w.forHistory(p)) //nolint:errcheck // as in begin
	}
	if len(w.files) == 0 {
		return nil
	}
	shown := p.WithoutSecrets(w.redactor)
	// Programs look counters up by name, and Secrets may be common words. So a name
	// loses only a secret that shows itself to be one.
	shown.Counters = p.WithoutSecrets(w.newRedactor(nil)).Counters
	var failures []error
	for _, f := range w.files {
		failures = append(failures, f.save(shown))
	}
	return errors.Join(failures...)
}
