// Package explain walks a reader through one real run of a job.
//
// Tasks run side by side, so their events come in no order that could be read.
// An [Explainer] keeps the first records of each step, and tells the story once
// the job is over: split, map, sort, combine, spill, merge, reduce. A small job
// is shown whole, and a large one by the start of each step.
//
// Start with [Explainer.Story].
package explain

import (
	"cmp"

	"linemill/engine"
	"linemill/internal/observe/show"
	"linemill/sortx"
)

const (
	// Samples is the value for the job's Trace, and the most records in a list.
	Samples = 150
	// keptTasks is how many tasks of a phase, and keptRuns how many runs of a
	// task, keep their records.
	keptTasks, keptRuns = 12, 4
)

// An Explainer observes one job.
type Explainer struct {
	stage         *engine.Stage // the first
	isSortedAgain bool          // whether a later stage follows
	decisions     engine.Decisions
	lens          show.Lens
	order         sortx.Order // as the engine has it

	running       map[int]*task // by worker
	maps, reduces []*task       // those that are kept
	workers       map[int]*worker
	merge         []item // the first items of the merge
}

// A task is one attempt, with the first records at each of its points.
type task struct {
	engine.Task
	counts engine.Counts
	err    error

	input            []string
	mapped, combined []keyed
	runs             []run
	runCount         int    // including the runs that are not kept
	merge            []item // of its final runs
	read, written    lines
}

// A keyed record is one on its way into the sorter.
type keyed struct {
	record, key string
	partition   int
}

// unknownPartition is that of a record whose partition is picked later.
const unknownPartition = -1

// New returns an explainer. The job's Trace must be [Samples].
func New(lens show.Lens) *Explainer {
	return &Explainer{lens: lens, running: map[int]*task{}, workers: map[int]*worker{}}
}

// Observe takes the job's next event.
func (e *Explainer) Observe(event engine.Event) {
	switch event := event.(type) {
	case engine.JobStarted:
		job := event.Plan.Job()
		e.stage, e.isSortedAgain, e.decisions = job.First(), len(job.Stages) > 1, event.Plan.Decisions()
		e.order = e.stage.Order
		e.order.Partitions = e.stage.Reducers
	case engine.TaskStarted:
		e.startTask(event.Task)
	case engine.TaskEnded:
		e.endTask(event)
	case engine.RecordsTraced:
		if t := e.running[event.Task.Worker]; t != nil && t.Number < keptTasks {
			e.addRecords(t, event.Point, event.Block)
		}
	case engine.BytesTraced:
		t := e.running[event.Task.Worker]
		if event.Point == engine.AtReduceInput {
			t.read.add(event.Bytes)
		} else {
			t.written.add(event.Bytes)
		}
	case engine.RunWritten:
		e.addRun(event)
	}
}

func (e *Explainer) startTask(started engine.Task) {
	t := &task{Task: started}
	if started.Stage > 0 && started.Number < len(e.reduces) { // a later stage's task is shown as part of that reduce task
		t = e.reduces[started.Number]
	}
	w := cmp.Or(e.workers[t.Worker], new(worker))
	w.latest = t
	w.tasks++
	e.running[t.Worker], e.workers[t.Worker] = t, w
}

func (e *Explainer) addRecords(t *task, point engine.Point, block *sortx.Block) {
	if point == engine.AtMapInput {
		for i := range min(len(block.Spans), Samples-len(t.input)) {
			t.input = append(t.input, show.Record(block.Record(i)))
		}
		return
	}
	list := &t.mapped
	if point == engine.AtCombineOutput {
		list = &t.combined
	}
	for i := range min(len(block.Spans), Samples-len(*list)) {
		r := block.Record(i)
		*list = append(*list, keyed{show.Record(e.lens.Record.Of(r)), show.Record(e.lens.Key.Of(r)), e.partitionOf(e.lens.Record.Of(r), r)})
	}
}

// partitionOf asks the job's own order about a record, as it is shown and as the engine has it.
func (e *Explainer) partitionOf(shown, traced []byte) int {
	if e.decisions.Partitioning != engine.ByHash {
		return unknownPartition
	}
	if e.lens.IsFused {
		traced = shown
	}
	partition, err := e.order.PartitionOf(traced)
	if err != nil { // the job fails on this record, and says why
		return unknownPartition
	}
	return partition
}

func (e *Explainer) endTask(ended engine.TaskEnded) {
	t := e.running[ended.Task.Worker]
	delete(e.running, t.Worker)
	if ended.Task.Stage > 0 {
		t.counts.Output, t.err = t.counts.Output+ended.Counts.Output, ended.Err
		return
	}
	t.counts, t.err = ended.Counts, ended.Err
	if t.err == nil {
		e.merge = mergeStarts(e.merge, t.merge)
	}
	t.merge = nil
	switch {
	case ended.Retried: // the next attempt takes its place
	case t.Phase == engine.Mapping && t.Number < keptTasks:
		e.maps = append(e.maps, t)
	case t.Phase == engine.Reducing && (t.Number < keptTasks || t.counts.ReduceInput > 0 && len(e.reduces) < Samples):
		e.reduces = append(e.reduces, t)
	}
}
