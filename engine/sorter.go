package engine

import (
	"linemill/engine/record"
	"linemill/spill"
)

// A sorter is one worker's way into a sort: the reducer's aggregator, if it has one, and
// then a [spill.Sorter]. It reuses its memory from one series of records to the next.
type sorter struct {
	execution                *execution
	memory, aggregatorMemory int

	sorter     *spill.Sorter // nil until it is needed
	aggregator Aggregator    // of the present series, or nil
	task       Task          // the latest
	isPool     bool          // whether the series goes on from task to task
}

func (e *execution) newSorter(memory, aggregatorMemory int) *sorter {
	return &sorter{execution: e, memory: memory, aggregatorMemory: aggregatorMemory}
}

// begin returns the sink for a task's records. It starts a series, unless a pool is open.
func (s *sorter) begin(task Task, sort *sortPlan, store *spill.Store, isPool bool) (_ record.Sink, err error) {
	if s.sorter == nil {
		if s.sorter, err = spill.NewSorter(s.memory); err != nil {
			return nil, err
		}
		s.sorter.OnRun, s.sorter.Samples = s.tellOfRun, s.execution.job.Trace
	}
	if !s.isPool {
		s.sorter.Economies = sort.economies
		s.sorter.Begin(store)
		if sort.traits.NewAggregator != nil {
			s.aggregator = sort.traits.NewAggregator(s.sorter, s.aggregatorMemory)
		}
	}
	if s.task, s.isPool = task, isPool; s.aggregator == nil {
		return s.sorter, nil
	}
	s.aggregator.Begin(task)
	return s.aggregator, nil
}

func (s *sorter) tellOfRun(store *spill.Store, run *spill.Run, head []spill.Sample) {
	s.execution.events.emit(RunWritten{s.task, run.Records, run.Items, run.Bytes, run.OnDisk(), store == s.execution.store, s.isPool, head})
}

// finish ends the series, and returns its runs.
func (s *sorter) finish() ([]*spill.Run, error) {
	defer s.abort()
	if s.aggregator != nil {
		if err := s.aggregator.Flush(); err != nil {
			return nil, err
		}
	}
	return s.sorter.Finish()
}

// abort forgets the series, and frees its runs.
func (s *sorter) abort() {
	if s.aggregator != nil {
		s.aggregator.Free()
	}
	if s.sorter != nil {
		s.sorter.Abort()
	}
	s.aggregator, s.isPool = nil, false
}

// free gives back all memory. The sorter may be used again.
func (s *sorter) free() {
	if s.abort(); s.sorter != nil {
		s.sorter.Close()
	}
	s.sorter = nil
}
