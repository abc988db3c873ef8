package engine

import (
	"linemill/engine/input"
	"linemill/engine/table"
	"linemill/spill"
)

// A MapOutput is all that a map task leaves, or all tasks together: sorted runs, and
// what was counted and noticed on the way. It never changes, and a merge only reads it.
type MapOutput struct {
	runs    []*spill.Run // none if the task's records went to a pool, or to a part
	skipped []input.BadRecord
	logged  []spill.Extent // the skipped records before those, which are in the job's log

	header []byte // of the job's output, once all tasks are together

	// The exported fields are saved as they are: see saved.go.
	Counts Counts
	Start  table.Start // of what the map command wrote
	// Projected and Columns say which fields were found, of those that the mapper's
	// projection and the shuffle read.
	Projected, Columns table.Coverage
	Sample             keySample
	// UnreadBy is the map command, if it wrote output without reading its split.
	UnreadBy string
}
