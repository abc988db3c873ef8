package profile

import (
	"context"
	"errors"
	"fmt"
	"time"

	"linemill/engine"
	"linemill/engine/proc"
)

// These bound a profile, whatever the job.
const (
	maxTasks    = 10_000 // of each phase
	maxFailures = 100    // with their stderr
	maxInputs   = 20
)

// A Recorder makes a [Profile] of a job's events. It is for one goroutine at a time.
type Recorder struct {
	p        Profile
	began    time.Time
	running  map[int]*attempt // by worker
	ended    map[engine.Phase]int
	counters map[engine.Counter]int64
	gauge    Gauge
	stderr   tail
	keys     *keySampler // or nil
}

// An attempt is a task in progress. Its runs join the shuffle only if it succeeds.
type attempt struct {
	Task
	runs Shuffle
}

// NewRecorder starts the clock of a job.
func NewRecorder(about About) *Recorder {
	if more := len(about.Inputs) - maxInputs; more > 0 {
		about.Inputs = append(about.Inputs[:maxInputs:maxInputs], fmt.Sprintf("and %d more", more))
	}
	now := time.Now()
	return &Recorder{
		p:     Profile{Version: Version, About: about, State: Running, Started: now.UTC(), Shuffle: Shuffle{Passes: []Pass{}}},
		began: now, running: map[int]*attempt{}, ended: map[engine.Phase]int{}, counters: map[engine.Counter]int64{},
	}
}

func (r *Recorder) describe(plan *engine.Plan) {
	job, budget := plan.Job(), plan.Budget()
	r.p.Workers, r.p.Memory = budget.Workers, int64(budget.Memory)
	r.p.InputFiles, r.p.Reducers, r.p.ReducesByCommand = len(job.Files()), job.First().Reducers, job.First().ReduceCommand() != nil
	r.p.SharesReducer = job.First().SharesReducer
	r.p.BatchesFiles = plan.Decisions().BatchesFiles || job.First().Inputs[0].Source.Batch.Weight > 0
}

// SampleKeys makes the recorder look for hot keys, in a job that traces.
func (r *Recorder) SampleKeys(key func(record []byte) []byte) { r.keys = newKeySampler(key) }

// since returns the seconds from a time in the job until now. It keeps whole
// microseconds, so that the JSON is free of rounding noise.
func (r *Recorder) since(start float64) float64 {
	elapsed := time.Since(r.began) - time.Duration(start*float64(time.Second))
	return float64(elapsed.Microseconds()) / 1e6
}

func (r *Recorder) now() float64 { return r.since(0) }

// Observe takes the job's next event.
func (r *Recorder) Observe(event engine.Event) {
	r.gauge.Observe(event)
	switch e := event.(type) {
	case engine.JobStarted:
		r.describe(e.Plan)
	case engine.PhaseStarted:
		r.timePhase()
		r.p.Phases = append(r.p.Phases, Phase{Name: e.Phase.String(), Start: r.now()})
	case engine.TaskStarted:
		r.startTask(e.Task)
	case engine.RecordsTraced:
		if e.Point == engine.AtMapOutput && r.keys != nil {
			r.keys.sample(e.Task.Worker, e.Block)
		}
	case engine.Message:
		r.stderr.add(e.Line)
	case engine.RunWritten:
		r.addRun(e)
	case engine.TaskEnded:
		r.endTask(e)
	case engine.PassMerged:
		r.p.Shuffle.Passes = append(r.p.Shuffle.Passes, Pass(e))
	}
}

// timePhase brings the length of the present phase up to date.
func (r *Recorder) timePhase() {
	if last := len(r.p.Phases) - 1; last >= 0 {
		r.p.Phases[last].Seconds = r.since(r.p.Phases[last].Start)
	}
}

func (r *Recorder) startTask(t engine.Task) {
	task := Task{Phase: t.Phase.String(), Number: t.Number, Attempt: t.Attempt, Worker: t.Worker, Start: r.now()}
	if t.Split != nil {
		task.Input = t.Split.File.Name()
		r.p.MapTasks = max(r.p.MapTasks, t.Number+1)
	} else {
		r.p.Reducers = max(r.p.Reducers, t.Number+1) // a shared reducer's ranges are not known before
	}
	r.running[t.Worker] = &attempt{Task: task}
}

func (r *Recorder) addRun(e engine.RunWritten) {
	if e.Spilled {
		r.p.Shuffle.SpilledRuns++
		r.p.Shuffle.SpilledBytes += e.Bytes
	}
	run := Shuffle{Runs: 1, Records: e.Records, Bytes: e.Bytes}
	switch {
	case e.Final && e.Pooled: // a pooled run belongs to no single attempt
		r.p.Shuffle.join(run)
	case e.Final:
		r.running[e.Task.Worker].runs.join(run)
	}
}

func (s *Shuffle) join(more Shuffle) {
	s.Runs, s.Records, s.Bytes = s.Runs+more.Runs, s.Records+more.Records, s.Bytes+more.Bytes
}

func (r *Recorder) endTask(e engine.TaskEnded) {
	a := r.running[e.Task.Worker]
	delete(r.running, a.Worker)
	a.Seconds, a.In, a.Out = r.since(a.Start), e.Counts.MapInput, e.Counts.MapOutput
	if e.Task.Phase == engine.Reducing {
		a.In, a.Out = e.Counts.ReduceInput, e.Counts.Output
	}
	switch {
	case e.Err == nil:
		a.State, a.Reused = Succeeded, e.Reused
		r.count(&e.Counts)
		r.p.Shuffle.join(a.runs)
	case errors.Is(e.Err, context.Canceled):
		a.State = Killed
	default:
		a.State = Failed
		r.addFailure(&a.Task, e)
	}
	if r.keys != nil {
		r.keys.endAttempt(a.Worker, e.Err == nil)
	}
	r.ended[e.Task.Phase]++
	if r.ended[e.Task.Phase] <= maxTasks || a.Error != "" {
		r.p.Tasks = append(r.p.Tasks, a.Task)
	} else {
		r.p.TasksOmitted++
	}
}

// addFailure keeps the details of the first failures, and of the one that ends the job.
func (r *Recorder) addFailure(task *Task, e engine.TaskEnded) {
	r.p.FailedAttempts++
	if r.p.FailedAttempts > maxFailures && e.Retried {
		return
	}
	task.Error = e.Err.Error()
	if failure, ok := errors.AsType[*proc.Failure](e.Err); ok {
		task.Stderr = failure.Stderr
	}
}

func (r *Recorder) count(more *engine.Counts) {
	r.p.Counts = Counts(engine.Flow(r.p.Counts).Plus(more.Flow))
	for counter, n := range more.User {
		r.counters[counter] += n
	}
}

// Snapshot returns the job so far, without its tasks and keys.
func (r *Recorder) Snapshot() *Profile {
	r.timePhase()
	p := r.p
	p.Seconds, p.Done, p.Tasks = r.now(), r.gauge.Share(), nil
	p.Stderr, p.StderrOmitted = r.stderr.lines()
	p.Phases, p.Counters = append([]Phase{}, p.Phases...), SortedCounters(r.counters) // never null in the JSON
	return &p
}

// Finish returns the whole profile of a job that has ended, perhaps with err.
func (r *Recorder) Finish(state State, err error) *Profile {
	p := r.Snapshot()
	p.State, p.Tasks = state, r.p.Tasks
	if err != nil {
		p.Error = err.Error()
	}
	if r.keys != nil {
		p.Keys = r.keys.hottest()
	}
	return p
}
