// Package profile keeps what a job did: its counts, its timings, and its failures.
//
// The engine's events are gone once they have been observed. A [Recorder] folds
// them into a [Profile] of bounded size, from which the summary, the report,
// --stats and history are all made. Its JSON is stored, and is read by users'
// programs: fields may be added, but any other change needs a new [Version].
// docs/observing.md describes them.
package profile

import (
	"cmp"
	"slices"
	"time"
)

// Version is that of the JSON.
const Version = 1

// A State is how a job stands.
type State string

const (
	Running   State = "running"
	Succeeded State = "succeeded"
	Failed    State = "failed"
	// Killed is a job or task that was stopped from outside, as by a signal or
	// by the reader of its output.
	Killed State = "killed"
	// Lost is a job whose process ended without recording it, as after kill -9.
	Lost State = "lost"
)

// About is a job as its user wrote it.
type About struct {
	Command  string   `json:"command"` // such as run or streaming
	Name     string   `json:"name,omitempty"`
	Inputs   []string `json:"inputs,omitempty"`
	Output   string   `json:"output,omitempty"`
	Mapper   string   `json:"mapper,omitempty"`
	Combiner string   `json:"combiner,omitempty"`
	Reducer  string   `json:"reducer,omitempty"`
}

// A Profile is one job. Times are seconds, and a Start counts from the job's.
type Profile struct {
	Version int    `json:"version"`
	ID      string `json:"id,omitempty"`
	About
	State   State     `json:"state"`
	Error   string    `json:"error,omitempty"`
	Started time.Time `json:"started"`
	Seconds float64   `json:"seconds"`
	// Done is the finished share of the last of Phases, if that is known.
	Done float64 `json:"done,omitempty"`

	Workers    int   `json:"workers"`
	Memory     int64 `json:"memory"`
	InputFiles int   `json:"input_files"`
	MapTasks   int   `json:"map_tasks"`
	Reducers   int   `json:"reducers"`
	// ReducesByCommand is unset for a built-in reducer, which runs on all cores.
	ReducesByCommand bool `json:"reduces_by_command"`
	FailedAttempts   int  `json:"failed_attempts"`
	// These keep advice from naming a flag that was given.
	SharesReducer bool `json:"shares_reducer,omitempty"`
	BatchesFiles  bool `json:"batches_files,omitempty"`

	Phases   []Phase   `json:"phases"`
	Counts   Counts    `json:"counts"`
	Counters []Counter `json:"counters"`
	Shuffle  Shuffle   `json:"shuffle"`
	Cache    *Cache    `json:"cache,omitempty"` // nil without --cache

	Tasks        []Task `json:"tasks,omitempty"`
	TasksOmitted int    `json:"tasks_omitted,omitempty"`

	// Stderr is the last lines that the tasks wrote there.
	Stderr        []string `json:"stderr,omitempty"`
	StderrOmitted int64    `json:"stderr_omitted,omitempty"`

	// Keys is nil unless they were sampled. They are data, and never stored.
	Keys *HotKeys `json:"-"`
}

// A Phase is map, shuffle, reduce or publish.
type Phase struct {
	Name    string  `json:"name"`
	Start   float64 `json:"start"`
	Seconds float64 `json:"seconds"`
}

// Counts are an [engine.Flow], with the names under which it is stored.
type Counts struct {
	MapInput      int64 `json:"input_records"`
	MapInputBytes int64 `json:"input_bytes"`
	MapOutput     int64 `json:"map_output_records"`
	CombineInput  int64 `json:"combine_input_records"`
	CombineOutput int64 `json:"combine_output_records"`
	ReduceInput   int64 `json:"reduce_input_records"`
	ReduceGroups  int64 `json:"reduce_input_groups,omitempty"` // if the reducer counts them
	Output        int64 `json:"output_records"`
	OutputBytes   int64 `json:"output_bytes"`
	Skipped       int64 `json:"skipped_records"`
	Filtered      int64 `json:"filtered_records,omitempty"`
}

// Shuffle is the sorted runs, and how they were merged.
type Shuffle struct {
	// The runs that map tasks left for the reducers.
	Runs    int   `json:"runs"`
	Records int64 `json:"records"`
	Bytes   int64 `json:"bytes"`
	// All runs that went to disk, including those that only a combiner read.
	SpilledRuns  int   `json:"spilled_runs"`
	SpilledBytes int64 `json:"spilled_bytes"`

	Passes []Pass `json:"passes"`
}

// A Pass is a round of merging that memory forced before the last.
type Pass struct {
	RunsBefore int   `json:"runs_before"`
	RunsAfter  int   `json:"runs_after"`
	Bytes      int64 `json:"bytes"`
}

// A Task is one attempt at a map or reduce task.
type Task struct {
	Phase   string  `json:"phase"`
	Number  int     `json:"number"`
	Attempt int     `json:"attempt,omitempty"`
	Worker  int     `json:"worker"`
	State   State   `json:"state"`
	Start   float64 `json:"start"`
	Seconds float64 `json:"seconds"`
	Input   string  `json:"input,omitempty"`
	In      int64   `json:"records_in"`
	Out     int64   `json:"records_out"`
	Reused  bool    `json:"reused,omitempty"`

	Error  string   `json:"error,omitempty"`
	Stderr []string `json:"stderr,omitempty"`
}

// Title returns the job's name, or else what it runs.
func (a *About) Title() string {
	if a.Name == "" && a.Mapper != "" && a.Reducer != "" {
		return a.Mapper + " | " + a.Reducer
	}
	return cmp.Or(a.Name, a.Mapper, a.Reducer, a.Command)
}

// PhaseSeconds returns how long the named phase took.
func (p *Profile) PhaseSeconds(name string) float64 {
	if i := slices.IndexFunc(p.Phases, func(phase Phase) bool { return phase.Name == name }); i >= 0 {
		return p.Phases[i].Seconds
	}
	return 0
}

// Finished returns the attempts of a phase that succeeded, by number.
func (p *Profile) Finished(phase string) (tasks []Task) {
	for _, t := range p.Tasks {
		if t.Phase == phase && t.State == Succeeded {
			tasks = append(tasks, t)
		}
	}
	slices.SortFunc(tasks, func(a, b Task) int { return a.Number - b.Number })
	return tasks
}
