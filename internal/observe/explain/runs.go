package explain

// This file keeps the start of each sorted run, and works out from those how the
// merge began.

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"

	"linemill/engine"
	"linemill/spill"
)

// A run is a sorted batch, with its first items.
type run struct {
	engine.RunWritten
	name  runName
	tasks int // how many tasks' records it may hold
}

// A runName is a run's task, and its place among that task's runs, from 1.
type runName struct{ task, place int }

func (n runName) String() string { return fmt.Sprintf("run %d.%d", n.task, n.place) }

// An item stands for one or more equal records of a run.
type item struct {
	spill.Sample
	from runName
}

func (r run) items() []item {
	items := make([]item, len(r.Head))
	for i, sample := range r.Head {
		items[i] = item{sample, r.name}
	}
	return items
}

// A worker may pool its tasks, so that one run holds the records of several.
type worker struct {
	latest *task
	tasks  int // since its last run
}

func (e *Explainer) addRun(written engine.RunWritten) {
	w := e.workers[written.Task.Worker]
	t := w.latest // a pool's last run comes after its last task's end
	t.runCount++
	r := run{written, runName{t.Number, t.runCount}, 1}
	if r.Pooled {
		r.tasks, w.tasks = max(w.tasks, 1), 0
		if e.running[t.Worker] != nil { // it goes on into the next run
			w.tasks = 1
		}
		// The kept tasks' records may be in a run that is named after a later one.
		if t.runCount == 1 && t.Number >= keptTasks && len(e.maps) < 2*keptTasks {
			e.maps = append(e.maps, &task{Task: t.Task, runs: []run{r}})
		}
	}
	if _, hasFinal := t.firstFinalRun(); len(t.runs) < keptRuns || r.Final && !hasFinal {
		t.runs = append(t.runs, r)
	}
	switch {
	case r.Final && r.Pooled:
		e.merge = mergeStarts(e.merge, r.items())
	case r.Final:
		t.merge = mergeStarts(t.merge, r.items())
	}
}

// firstFinalRun returns the first run that the task left for the reducers.
func (t *task) firstFinalRun() (_ run, ok bool) {
	if i := slices.IndexFunc(t.runs, func(r run) bool { return r.Final }); i >= 0 {
		return t.runs[i], true
	}
	return run{}, false
}

// isFirstSort reports whether a run holds what the mapper wrote, and not what a
// combiner left for a partitioner.
func (r run) isFirstSort(t *task) bool {
	var before int64
	for _, earlier := range t.runs[:min(r.name.place-1, len(t.runs))] {
		before += earlier.Records
	}
	return before < t.counts.MapOutput
}

// mergeStarts returns the start of a merge, given the starts of what it merges.
// As in the real one, equal keys come in the order of their runs.
func mergeStarts(a, b []item) []item {
	all := append(a, b...)
	slices.SortStableFunc(all, func(x, y item) int {
		return cmp.Or(bytes.Compare(x.Key, y.Key), x.from.task-y.from.task, x.from.place-y.from.place)
	})
	return all[:min(len(all), Samples)]
}

// unfold repeats the items that stand for several equal records, up to a limit.
func unfold(items []item, limit int) (records []item) {
	for _, it := range items {
		for range min(it.Count, uint64(limit-len(records))) {
			records = append(records, it)
		}
	}
	return records
}
