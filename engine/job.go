package engine

import (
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

// MaxReducers is the most partitions that a job may have.
const MaxReducers = sortx.MaxPartitions

// A Job is what the user asks for. [NewPlan] checks it and decides how to run it.
// Only Inputs and Output must be set.
type Job struct {
	// Inputs are read in order. Their map steps must write one format.
	Inputs []Input
	Shuffle
	Reduce Step

	Output output.Target
	// Header, if not nil, is written on top of the output, as it is.
	Header []byte
	// HeaderFor, if not nil, makes that header of the names in the mappers' own, once they have written it.
	HeaderFor func(names []string) []byte

	Tuning
	FailurePolicy
	Hooks
}

// An Input is some files, and the map step for their records.
type Input struct {
	Source *input.Source
	// Filter, if not nil, drops some records before the map step: see [Flow.Filtered].
	Filter record.Stage
	Map    Step

	// Table, if not nil, reads a map command's output as a table. Its header is no record:
	// it goes around the shuffle to the top of the output, unless DropsHeader is set.
	Table       *table.Output
	DropsHeader bool
}

// A Shuffle says how records get from the map tasks to the reduce tasks.
type Shuffle struct {
	// Format is that of the records between the steps; nil is [record.Lines].
	Format record.Format
	// Order's Partitions is set by the plan.
	Order sortx.Order
	// Columns, if not nil, are fields that the job reads in the mappers' records. The
	// job fails if no record has one of them.
	Columns *table.Columns

	// Combine is nil for no combiner. Recombine runs it so many more times, which a
	// right combiner allows.
	Combine   *Step
	Recombine int

	// Reducers is the number of partitions. With 0, the mappers' output is the job's.
	Reducers int
	// Partitioner is nil for partitions by hash.
	Partitioner *Partitioner
	// SharesReducer lets several processes do a lone reducer's work, each on a range
	// of keys. The reducer must treat each key by itself.
	SharesReducer bool
	// FixedRanges makes those ranges depend on the records alone, and not on the machine.
	FixedRanges bool
	// Empty says what is done for a partition without records.
	Empty EmptyPartition

	// First, if not 0, says that the reducer wants only so many of the least keys.
	// It may return [ErrEnough] from its After when it has them.
	First int
	// IsSorted says that each file is in order already, and need only be merged.
	IsSorted bool
}

// A Partitioner replaces the hash. With no Command, the partitions are ranges of
// keys, of about equal size.
type Partitioner struct {
	// Command is given the number of reducers, reads records, and prints the
	// partition of each on a line.
	Command *proc.Command
	// Fold writes the records for the command, once each; nil writes them as they are.
	Fold func(*sortx.Order) spill.Fold
}

// An EmptyPartition is a way to treat a partition without records.
type EmptyPartition uint8

const (
	// SkipEmpty starts no reducer for the partition, unless it is the only one.
	SkipEmpty EmptyPartition = iota
	// MuteEmpty runs the reducer, and drops what it writes.
	MuteEmpty
)

// Tuning changes how fast a job runs, and never its output.
type Tuning struct {
	Workers    int        // 0 is the number of cores
	Memory     int        // in bytes; 0 is DefaultMemory
	Disk       spill.Disk // nil is the default spill.Dir
	SpillCodec codec.Codec
	// Keeper, if not nil, is offered each task's result, and may have it already.
	Keeper Keeper
}

// A FailurePolicy sets timeouts, and what happens to bad records.
type FailurePolicy struct {
	// Timeout, if not 0, fails a command that neither reads nor writes for so long.
	Timeout time.Duration
	// FindBadRecord looks for the record on which a map command failed.
	FindBadRecord bool
	// SkipBadRecords is how many records may be dropped, on which a map command fails
	// or which a built-in cannot read.
	SkipBadRecords int
	// OnSkipped, if not nil, is given those records before the output is published.
	OnSkipped func(Skipped) error
	// MustRead, if not nil, says whether a map command has to read its split: see
	// [UnreadInputError].
	MustRead func(*input.Split) bool
}

// SeeksBadRecords reports whether a map command's failure is traced to a record.
func (f FailurePolicy) SeeksBadRecords() bool { return f.FindBadRecord || f.SkipBadRecords > 0 }

// Hooks connect a job to the program that runs it.
type Hooks struct {
	// Setup, if not nil, is called before each attempt at a task.
	Setup func(Task) (Attempt, error)
	// Reporter starts the lines of a command's stderr that set a counter or a
	// status; "" is "reporter:".
	Reporter string
	// Supervisor, if not nil, runs the commands, and lets the caller pause them.
	Supervisor *proc.Supervisor

	// Observe, if not nil, is told of all that happens, one event at a time.
	Observe func(Event)
	// Trace, if not 0, adds the events that show records, with so many of each run.
	Trace int
}

// A Task names one attempt at a map or reduce task.
type Task struct {
	Phase   Phase // Mapping or Reducing
	Number  int   // of the split or the partition, from 0
	Attempt int   // from 0
	Worker  int

	// A map task reads a split of one of the job's inputs.
	Input int
	Split *input.Split
}

// An Attempt is what [Hooks.Setup] provides.
type Attempt struct {
	// Env is added to the commands' environment.
	Env []string
	// End, if not nil, is called when the attempt is over.
	End func(succeeded bool) error
}

// Files returns the files of all inputs.
func (job *Job) Files() []input.File {
	if len(job.Inputs) == 1 {
		return job.Inputs[0].Source.Files
	}
	var files []input.File
	for _, in := range job.Inputs {
		files = append(files, in.Source.Files...)
	}
	return files
}
