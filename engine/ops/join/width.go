package join

import (
	"bytes"
	"cmp"
	"sync"

	"linemill/engine"
	"linemill/sortx"
)

// A widthSurvey finds the row of each side that sets its width. The map tasks must do
// that, since all ranges of keys are merged at once, and each needs the answer.
type widthSurvey struct {
	layout *layout

	mu   sync.Mutex
	best [2]candidate
}

// A candidate is a row that may set the width.
type candidate struct {
	sortKey     []byte // nil if there is no row
	task, width int
}

// add looks at a task's next tagged rows.
func (s *widthSurvey) add(task engine.Task, rows *sortx.Block) {
	var best candidate
	var cells [][]byte
	for i := range rows.Spans {
		pair, lengths := rows.Record(i), rows.Pairs[i]
		var r row
		r.set(pair[:lengths.Group], pair[lengths.Key:])
		cells = appendCells(cells[:0], r.body)
		c := candidate{pair[:lengths.Group], task.Number, len(cells)}
		if s.prefers(c, best) {
			best = c
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if best.sortKey != nil && s.prefers(best, s.best[task.Input]) {
		best.sortKey = bytes.Clone(best.sortKey)
		s.best[task.Input] = best
	}
}

// prefers reports whether c beats a row that was seen earlier.
func (s *widthSurvey) prefers(c, earlier candidate) bool {
	switch {
	case earlier.sortKey == nil:
		return true
	case s.layout.Width == OfWidestRow:
		return c.width > earlier.width
	}
	return cmp.Or(bytes.Compare(c.sortKey, earlier.sortKey), c.task-earlier.task) < 0
}

// width may be called once the map phase is over.
func (s *widthSurvey) width(side int) int { return s.best[side].width }
