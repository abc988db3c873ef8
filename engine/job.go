package engine

import (
	"slices"
	"time"

	"linemill/codec"
	"linemill/engine/input"
	"linemill/engine/output"
	"linemill/engine/proc"
	"linemill/engine/record"
	"linemill/engine/table"
	"linemill/sortx"
	"linemill/spill"
)

// MaxReducers is the most partitions that a stage may have.
const MaxReducers = sortx.MaxPartitions

// A Job is what the user asks for. [NewPlan] checks it and decides how to run it.
type Job struct {
	// Stages run in turn. The first reads files, and each later one what the one before it has made.
	Stages []Stage
	// Format is that of the records between the steps; nil is [record.Lines].
	Format record.Format

	Output output.Target
	// Header, if not nil, is written on top of the output, as it is.
	Header []byte
	// HeaderFor, if not nil, replaces the header that map commands write, given its names.
	HeaderFor func(names []string) []byte

	// Only, if not nil, is the one task whose output is wanted, as the first and only part.
	// A reduce task needs all map tasks to run. A map task's records go on to all reducers.
	Only *Task

	Tuning
	FailurePolicy
	Hooks
}

// A Stage sorts records into partitions, and gives each partition to a reducer.
type Stage struct {
	// Inputs are read in order. Only the first stage has them.
	Inputs []Input
	// IsSorted says that each file is in order already, and need only be merged.
	IsSorted bool

	// Order's Partitions is set by the plan.
	Order sortx.Order
	// Columns, if not nil, are fields that the stage reads in the mappers' records. The
	// job fails if no record has one of them.
	Columns *table.Columns

	// Combiners, in turn, read each map task's sorted records, and what they write is sorted again.
	Combiners []Reducer
	// Partitioner, if not nil, reads them last, and gives each record its partition. Else
	// that goes by a hash of the key; or with ByRanges, by ranges of keys of about equal size.
	Partitioner Reducer
	ByRanges    bool

	// Reducers is the number of partitions. With 0, the mappers' output is the job's.
	Reducers int
	// Reducer is nil to write the sorted records as they are.
	Reducer Reducer
	// SharesReducer lets several processes do a lone reducer's work, each on a range
	// of keys. The reducer must treat each key by itself.
	SharesReducer bool
	// FixedRanges makes those ranges depend on the records alone, and not on the machine.
	FixedRanges bool
}

// An Input is some files, and the mapper of their records.
type Input struct {
	Source *input.Source
	// Filter, if not nil, drops some records before the mapper: see [Flow.Filtered].
	Filter record.Transform
	// Columns, if not nil, are fields that the filter and the mapper read. The job fails if
	// no record has one of them.
	Columns *table.Columns
	// Mapper is nil to pass the records on as they are.
	Mapper Mapper
}

// Tuning changes how fast a job runs, and never its output.
type Tuning struct {
	Workers    int        // 0 is the number of cores
	Memory     int        // in bytes; 0 is DefaultMemory
	Disk       spill.Disk // nil is the default spill.Dir
	SpillCodec codec.Codec
	// Cache, if not nil, is offered each task's result, and may have it already.
	Cache Cache
	// Cuts, if not nil, has the input cut where an earlier job cut it, so that the tasks are the same.
	Cuts input.CutMemory
}

// A FailurePolicy sets retries and timeouts, and what happens to bad records.
type FailurePolicy struct {
	// MapAttempts and ReduceAttempts are how often a task is tried if its command fails; 0 is once.
	MapAttempts, ReduceAttempts int
	// Timeout, if not 0, fails a command that neither reads nor writes for so long.
	Timeout time.Duration
	// FindBadRecord looks for the record on which a map command failed.
	FindBadRecord bool
	// SkipBadRecords is how many records may be dropped, on which a map command fails
	// or which a built-in cannot read.
	SkipBadRecords int
	// OnSkipped, if not nil, is given those records, even if there are none, before the output is published.
	OnSkipped func(Skipped) error
}

// SeeksBadRecords reports whether a map command's failure is traced to a record.
func (f FailurePolicy) SeeksBadRecords() bool { return f.FindBadRecord || f.SkipBadRecords > 0 }

// Hooks connect a job to the program that runs it.
type Hooks struct {
	// Setup, if not nil, is called before each attempt at a task.
	Setup func(Task) (Environment, error)
	// Reporter starts the lines of a command's stderr that set a counter or a
	// status; "" is Hadoop's "reporter:".
	Reporter string
	// Supervisor, if not nil, runs the commands, and lets the caller pause them.
	Supervisor *proc.Supervisor

	// Observe, if not nil, is told of all that happens, one event at a time.
	Observe func(Event)
	// Trace, if not 0, adds the events that show records, with so many of each run.
	Trace int
}

// ObserveFirst puts an observer ahead of any that the job has.
func (h *Hooks) ObserveFirst(first func(Event)) {
	others := h.Observe
	h.Observe = func(event Event) {
		if first(event); others != nil {
			others(event)
		}
	}
}

// A Task names one attempt at a map or reduce task.
type Task struct {
	Phase   Phase // Mapping or Reducing
	Stage   int   // from 0
	Number  int   // of the split or the partition, from 0
	Attempt int   // from 0
	Worker  int

	// A map task reads a split of one of the job's inputs.
	Input int
	Split *input.Split
}

// An Environment is what [Hooks.Setup] provides for one attempt.
type Environment struct {
	// Env is added to the commands' environment.
	Env []string
	// End, if not nil, is called when the attempt is over.
	End func(succeeded bool) error
}

// MapCommand returns what a mapper of the stage starts, or nil.
func (s *Stage) MapCommand() *proc.Command {
	for _, in := range s.Inputs {
		if in.Mapper != nil && in.Mapper.Traits().Command != nil {
			return in.Mapper.Traits().Command
		}
	}
	return nil
}

// ReduceCommand returns what the stage's reducer starts, or nil.
func (s *Stage) ReduceCommand() *proc.Command {
	if s.Reducer == nil {
		return nil
	}
	return s.Reducer.Traits().Command
}

// First returns the stage that reads the files.
func (job *Job) First() *Stage { return &job.Stages[0] }

// Clone returns a job whose stages and inputs can be changed, and whose sources can be cut once more.
func (job Job) Clone() Job {
	job.Stages = slices.Clone(job.Stages)
	inputs := slices.Clone(job.First().Inputs)
	for i := range inputs {
		inputs[i].Source = inputs[i].Source.Clone()
	}
	job.First().Inputs = inputs
	return job
}

// Files returns the files of all inputs.
func (job *Job) Files() []input.File {
	inputs := job.First().Inputs
	files := slices.Clip(inputs[0].Source.Files)
	for _, in := range inputs[1:] {
		files = append(files, in.Source.Files...)
	}
	return files
}
