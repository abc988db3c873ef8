package explain

// This file puts a plan into words, before anything has run.

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"linemill/engine"
	"linemill/engine/input"
	"linemill/internal/observe/profile"
	"linemill/internal/observe/show"
)

// Plan returns a line for each step of a job, and for its workers and memory. mapTasks is
// 0 if their number is not known.
func Plan(plan *engine.Plan, mapTasks int, about profile.About, lens show.Lens) string {
	job, stage, decisions, budget := plan.Job(), plan.Job().First(), plan.Decisions(), plan.Budget()
	var text strings.Builder
	line := func(step string, parts ...string) {
		fmt.Fprintf(&text, "%-8s %s\n", step, strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "; "))
	}
	when := func(holds bool, words string) string {
		if holds {
			return words
		}
		return ""
	}

	source := stage.Inputs[0].Source
	size := source.Size()
	line("input", show.Count(len(source.Files), "file")+when(size != input.UnknownSize, ", "+show.Bytes(size)),
		when(mapTasks > 0, show.Count(mapTasks, "map task")), when(decisions.BatchesFiles || source.Batch.Weight > 0, "files share tasks"))
	line("map", command(about.Mapper), when(lens.IsFused, "the aggregator picks these fields itself"))
	if decisions.Partitioning != engine.Unshuffled {
		if len(stage.Combiners) > 0 {
			line("combine", command(about.Combiner))
		}
		line("sort", mapSides[decisions.MapSide], when(decisions.Pools, "a worker's tasks share their runs"))
		line("shuffle", partitioning(stage, decisions))
		line("reduce", command(about.Reducer), when(stage.ReduceCommand() == nil, "in the merge, on all workers"))
	}
	line("output", cmp.Or(show.Line(about.Output), "standard output"), when(decisions.OnePart && about.Output != "", "as one part"))
	line("memory", fmt.Sprintf("%s for %s", show.Bytes(int64(budget.Memory)), show.Count(budget.Workers, "worker")),
		when(budget.Sorter > 0, fmt.Sprintf("each sorts in up to %s", show.Bytes(int64(budget.Sorter)))),
		when(budget.Sorter > 0, fmt.Sprintf("runs past %s spill to %s", show.Bytes(int64(budget.Keep)), show.Line(job.Disk.String()))))
	return text.String()
}

var mapSides = map[engine.MapSide]string{
	engine.SortAll:       "every record is sorted",
	engine.TallyRepeats:  "equal records are counted first, while enough of them repeat",
	engine.AggregateKeys: "only a partial result for each key is sorted",
}

func command(text string) string {
	if text == "" {
		return "none"
	}
	return "`" + show.Line(text) + "`"
}

func partitioning(stage *engine.Stage, decisions engine.Decisions) string {
	partitions := show.Count(stage.Reducers, "partition")
	switch {
	case decisions.Partitioning == engine.BySampledRanges:
		return "ranges of keys, by a sample, with a reducer process for each"
	case decisions.Partitioning == engine.ByCommand:
		return partitions + ", by " + command(stage.Partitioner.Traits().Command.Text)
	case stage.Reducers == 1:
		return partitions
	case decisions.Partitioning == engine.ByCountedRanges:
		return partitions + ", as ranges of keys that one more merge counts out"
	}
	return partitions + ", by the hash of the key"
}
