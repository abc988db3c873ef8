package engine

import (
	"fmt"
	"sync"
	"time"

	"linemill/spill"
)

// A Phase is a stretch of a job.
type Phase uint8

const (
	Mapping Phase = iota
	Shuffling
	Reducing
	Publishing
)

func (p Phase) String() string { return [...]string{"map", "shuffle", "reduce", "publish"}[p] }

func (t Task) String() string {
	if t.Stage > 0 {
		return fmt.Sprintf("%v task %d of stage %d", t.Phase, t.Number, t.Stage+1)
	}
	return fmt.Sprintf("%v task %d", t.Phase, t.Number)
}

// An Event is one of the types below. The engine prints nothing: progress, logs
// and reports are all readers of these. Bytes in an event are valid only during
// the call.
type Event interface{ event() }

// JobStarted is the first event, once the output has been claimed.
type JobStarted struct{ Plan *Plan }

// InputCut says that all splits are known. Their tasks may have yet to start.
type InputCut struct{ MapTasks int }

// PhaseStarted also ends the phase before.
type PhaseStarted struct{ Phase Phase }

// TaskStarted opens an attempt.
type TaskStarted struct{ Task Task }

// TaskEnded closes an attempt. Only the counts of one without Err are the job's.
type TaskEnded struct {
	Task   Task
	Counts Counts
	Err    error
	// Reused says that the task did not run, since the job's cache had its output.
	Reused bool
	// Retried says that Err is not the end of the job.
	Retried bool
}

// Message is a line of a command's stderr, without its newline.
type Message struct {
	Task Task
	Line []byte
}

// Status is what a command reports about its progress.
type Status struct {
	Task Task
	Text string
}

// Warning is something that the user should know, and that did not fail the job.
type Warning struct {
	Task Task
	Text string
}

// RunWritten says that a worker has sorted a batch.
type RunWritten struct {
	Task                  Task // the worker's latest
	Records, Items, Bytes int64
	Spilled               bool
	// Final is unset for a run that a combiner, a partitioner or a later stage is to read.
	Final bool
	// Pooled says that the run may hold records of the worker's earlier tasks too.
	Pooled bool
	// Head is its first items, if the job traces.
	Head []spill.Sample
}

// PassMerged says that memory forced a round of merging before the last.
type PassMerged struct {
	RunsBefore, RunsAfter int
	Bytes                 int64
}

// ShuffleReady says what the reducers will merge.
type ShuffleReady struct {
	Runs    int
	Records int64
}

// Progress comes every ProgressInterval.
type Progress struct {
	// The mappers have read InputBytes of about InputSize, which is not positive if it is unknown.
	InputBytes, InputSize int64
	MergedRecords         int64 // for reducers so far, of ShuffleReady.Records
}

// ProgressInterval is the time between two Progress events.
const ProgressInterval = 100 * time.Millisecond

func (JobStarted) event()   {}
func (InputCut) event()     {}
func (PhaseStarted) event() {}
func (TaskStarted) event()  {}
func (TaskEnded) event()    {}
func (Message) event()      {}
func (Status) event()       {}
func (Warning) event()      {}
func (RunWritten) event()   {}
func (PassMerged) event()   {}
func (ShuffleReady) event() {}
func (Progress) event()     {}

// An emitter hands events to the job's observer, one at a time. A nil one drops them.
type emitter struct {
	mu      sync.Mutex
	observe func(Event)
}

func newEmitter(observe func(Event)) *emitter {
	if observe == nil {
		return nil
	}
	return &emitter{observe: observe}
}

func (e *emitter) emit(event Event) {
	if e != nil {
		e.mu.Lock()
		defer e.mu.Unlock()
		e.observe(event)
	}
}

// emitProgress emits what measure returns, until the function that it returns is called.
func (e *emitter) emitProgress(measure func() Progress) (stop func()) {
	ticker, stopped := time.NewTicker(ProgressInterval), make(chan struct{})
	go func() {
		for {
			select {
			case <-ticker.C:
				e.emit(measure())
			case <-stopped:
				return
			}
		}
	}()
	return func() {
		ticker.Stop()
		stopped <- struct{}{}
	}
}
