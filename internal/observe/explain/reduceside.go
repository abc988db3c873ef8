package explain

// This file is the second half of the story, from the runs to the output.

import (
	"linemill/engine"
	"linemill/internal/observe/show"
)

func (s *story) spill() {
	shuffle, memory := &s.profile.Shuffle, show.Bytes(s.profile.Memory)
	if shuffle.SpilledRuns == 0 {
		s.step("spill", "Nothing spilled: all runs fit in memory (%s of %s).", show.Bytes(shuffle.Bytes), memory)
		return
	}
	s.step("spill", "%s, %s in all, did not fit in %s of memory and went to disk.",
		show.Count(shuffle.SpilledRuns, "run"), show.Bytes(shuffle.SpilledBytes), memory)
}

func (s *story) merging() {
	shuffle := &s.profile.Shuffle
	s.step("merge", "The merge takes the least of the runs' next records, again and again.")
	s.note("So equal keys meet, whichever mapper wrote them.")
	runs := shuffle.Runs
	for i, pass := range shuffle.Passes {
		s.note("Too many runs for one merge: pass %d made %d of %d, and wrote %s.", i+1, pass.RunsAfter, pass.RunsBefore, show.Bytes(pass.Bytes))
		runs = pass.RunsAfter
	}
	if s.decisions.Partitioning == engine.ByCountedRanges && s.stage.Reducers > 1 {
		s.note("The merged records are then cut between keys, into %d partitions of about one size.", s.stage.Reducers)
	}
	s.part("%s from %s", show.Count(shuffle.Records, "record"), show.Count(runs, "run"))
	s.sortedTable(s.merge, shuffle.Records, sortedColumns{partition: true, from: true})
}

func (s *story) reduce() {
	s.step("reduce", "%s", named("reducer", s.profile.Reducer, "There is no reducer, so the merged records are the output."))
	if s.decisions.Partitioning == engine.BySampledRanges {
		s.note("It runs once for each of %s of keys, and the outputs are joined in order.", show.Count(s.profile.Reducers, "range"))
	} else if s.stage.Reducers > 1 {
		s.note("Each of %d reduce tasks reads one partition.", s.stage.Reducers)
	}
	if s.isSortedAgain {
		s.note("It keeps some records, and a second sort puts those in the order of their numbers.")
	}
	// What a reducer does not read as lines is shown from the merge, in which the
	// partitions follow each other.
	merged, told := unfold(s.merge, Samples), 0
	for _, t := range s.reduces[:min(len(s.reduces), s.mostTasks)] {
		read := t.read.all()
		if s.stage.ReduceCommand() == nil || s.lens.BinaryPipe {
			own := merged[:min(int64(len(merged)), t.counts.ReduceInput)]
			read, merged = nil, merged[len(own):]
			for _, it := range own {
				read = append(read, s.sortedText(it))
			}
		}
		s.part("reduce task %d read %s", t.Number, show.Count(t.counts.ReduceInput, "record"))
		s.list(read, t.counts.ReduceInput)
		s.note("and wrote %s%s", show.Count(t.counts.Output, "record"), t.fate())
		s.list(t.written.all(), t.counts.Output)
		told++
	}
	if more := s.profile.Reducers - told; more > 0 {
		s.part("... and %s", show.Count(more, "more reduce task"))
	}
}
