package progress

import (
	"cmp"
	"fmt"
	"time"

	"linemill/engine"
	"linemill/engine/input"
	"linemill/internal/observe/show"
)

// This file gives a hint while a job runs, if a flag would make its mappers much faster. Such
// flags change what each mapper sees, so only the user can say that they are safe.

// hintAfter spares short jobs the hint.
const hintAfter = 2 * time.Second

// Speedups are the flags that the job's command offers, spelled for pasting.
type Speedups struct {
	// Splits, if not nil, returns the flag that shares input of some kind among n mappers.
	Splits func(n int, kind input.Kind) string
	// Batches, if not empty, is the flag that gives one mapper many files.
	Batches string
}

// A hinter knows how a job's input is shared out.
type hinter struct {
	Speedups
	workers, files int
	mapTasks       int        // 0 until all are known
	kind           input.Kind // of a file that stays whole
	isMapping      bool
}

func (h *hinter) observe(event engine.Event) {
	switch e := event.(type) {
	case engine.JobStarted:
		job := e.Plan.Job()
		h.workers, h.files = e.Plan.Budget().Workers, len(job.Files())
	case engine.PhaseStarted:
		h.isMapping = e.Phase == engine.Mapping
	case engine.InputCut:
		h.mapTasks = e.MapTasks
	case engine.TaskStarted:
		if e.Task.Split != nil {
			h.kind = cmp.Or(h.kind, e.Task.Split.Kind)
		}
	}
}

// hint returns "" if there is nothing to say about an input of the given size. It says nothing twice.
func (h *hinter) hint(size int64) (text string) {
	// Batches would start at most a quarter as many mappers.
	hasManyFiles := size > 0 && h.files >= 4*h.workers && size/int64(h.files) < input.MaxShare/8
	switch {
	case !h.isMapping:
		return ""
	case h.Splits != nil && h.mapTasks > 0 && h.mapTasks < h.workers:
		text = fmt.Sprintf("the job has %s for %d workers; if the mapper treats each record by itself, add %s",
			show.Count(h.mapTasks, "map task"), h.workers, h.Splits(h.workers, h.kind))
	case h.Batches != "" && hasManyFiles:
		text = fmt.Sprintf("the mapper starts anew for each of %s; if one mapper may read several, add %s", show.Count(h.files, "file"), h.Batches)
	default:
		return ""
	}
	h.Speedups = Speedups{}
	return text
}
