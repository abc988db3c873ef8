package explain

// This file is the first half of the story: what the map tasks did.

import (
	"cmp"
	"fmt"

	"linemill/engine"
	"linemill/engine/input"
	"linemill/internal/observe/show"
)

// eachMap calls tell for the first map tasks, and says how many are left out.
func (s *story) eachMap(noun string, tell func(*task)) {
	told := 0
	for _, t := range s.maps {
		if told < s.mostTasks && t.Number < keptTasks {
			tell(t)
			told++
		}
	}
	if more := s.profile.MapTasks - told; more > 0 {
		s.part("... and %s", show.Count(more, "more "+noun))
	}
}

func (s *story) split() {
	s.step("split", "The input, %s, is cut into %s: one for each map task.", show.Count(s.profile.InputFiles, "file"), show.Count(s.profile.MapTasks, "split"))
	s.eachMap("split", func(t *task) {
		place := show.Line(t.Split.File.Name())
		if more := len(t.Split.Batch) - 1; more > 0 {
			place += " and " + show.Count(more, "more file")
		} else if !t.Split.Whole && t.Split.Length != input.UnknownSize && t.Split.Length > 0 {
			place += fmt.Sprintf(", bytes %d-%d", t.Split.Offset, t.Split.Offset+t.Split.Length-1)
		}
		s.part("split %d: %s, %s", t.Number, place, show.Count(t.counts.MapInput, "record"))
		if header := t.Split.Header.Text; len(header) > 0 {
			s.note("    (header: %s)", show.Record(header[:len(header)-1]))
		}
		s.list(t.input, t.counts.MapInput)
	})
}

func (s *story) mapping() {
	s.step("map", "%s", named("mapper", s.profile.Mapper, "There is no mapper, so records pass as they are."))
	switch reducers := s.stage.Reducers; {
	case reducers == 0:
		s.note("With no reducers nothing is sorted: what the mappers write is the output.")
	case reducers == 1:
		s.note("Each record that comes out has a key. With one reducer, all are in partition 0.")
	case s.decisions.Partitioning == engine.ByHash:
		s.note("The hash of each record's key picks one of %d partitions, one for each reducer.", reducers)
	default:
		s.note("Each record that comes out has a key. Its partition, of %d, is picked later.", reducers)
	}
	if s.lens.Note != "" {
		s.note("%s", s.lens.Note)
	}
	s.eachMap("map task", func(t *task) {
		s.part("map task %d read %s and wrote %s%s", t.Number, show.Count(t.counts.MapInput, "record"), show.Count(t.counts.MapOutput, "record"), t.fate())
		if dropped := t.counts.Filtered; dropped > 0 {
			s.note("    (%s did not pass the filter)", show.Count(dropped, "record"))
		}
		if s.stage.Reducers == 0 {
			s.list(t.written.all(), t.counts.Output)
		}
		s.keyedTable(t.mapped, t.counts.MapOutput)
	})
}

func (s *story) sort() {
	sortsAgain, by := s.decisions.SortsTwice, "key"
	if !sortsAgain && s.decisions.Partitioning == engine.ByHash && s.stage.Reducers > 1 {
		by = "partition, then by key"
	}
	s.step("sort", "Records are sorted by %s, as many at a time as fit in memory.", by)
	s.note("Each sorted batch is a run: run 0.1 is the first of map task 0.")
	var runs []run
	for _, t := range s.maps {
		for _, r := range t.runs {
			if sortsAgain && !r.Final && r.isFirstSort(t) || !sortsAgain && r.Final {
				runs = append(runs, r)
			}
		}
	}
	runs = runs[:min(len(runs), s.mostTasks)]
	for _, r := range runs {
		s.runTable(r)
	}
	if more := s.profile.Shuffle.Runs - len(runs); more > 0 && !sortsAgain {
		s.part("... and %s", show.Count(more, "more run"))
	}
}

func (s *story) combine() {
	if len(s.stage.Combiners) == 0 {
		return
	}
	c := &s.profile.Counts
	s.step("combine", "%s", named("combiner", s.profile.Combiner, "There is a combiner."))
	s.note("It reads one map task's sorted records, and what it writes takes their place.")
	if saved := c.CombineInput - c.CombineOutput; saved > 0 {
		s.note("It saved %d of %s (%s) from the shuffle.", saved, show.Count(c.CombineInput, "record"), show.Percent(saved, c.CombineInput))
	} else {
		s.note("It saved nothing: %s went in, and %d came out.", show.Count(c.CombineInput, "record"), c.CombineOutput)
	}
	s.eachMap("map task", func(t *task) {
		again := ""
		if r, ok := t.firstFinalRun(); ok && s.decisions.Partitioning != engine.ByCommand {
			again = ", sorted again as " + r.name.String()
		}
		s.part("map task %d: %s became %d%s", t.Number, show.Count(t.counts.CombineInput, "record"), t.counts.CombineOutput, cmp.Or(t.fate(), again))
		s.keyedTable(t.combined, t.counts.CombineOutput)
	})
}

func (s *story) partition() {
	if s.decisions.Partitioning != engine.ByCommand {
		return
	}
	s.step("partition", "%s", named("partitioner", s.stage.Partitioner.Traits().Command.Text, ""))
	s.note("It names each record's partition. They are then sorted by that, and by key.")
	s.eachMap("map task", func(t *task) {
		if r, ok := t.firstFinalRun(); ok {
			s.runTable(r)
		}
	})
}
