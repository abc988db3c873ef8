package join

import (
	"cmp"

	"linemill/engine"
	"linemill/engine/record"
	"linemill/engine/table"
	"linemill/sortx"
)

// A projection is the map step of one side.
type projection struct {
	layout *layout
	side   int
}

// Columns implements [engine.Projection].
func (p projection) Columns() *table.Columns {
	return cmp.Or(p.layout.Sides[p.side].Required, &table.Columns{})
}

// Stage implements [engine.Projection].
func (p projection) Stage(next record.Sink) record.Sink {
	return &mapSink{tagger: p.layout.newTagger(p.side), next: record.WithoutIndexes(next)}
}

// A mapSink tags the rows of one task.
type mapSink struct {
	tagger *tagger
	next   record.Sink
	task   engine.Task
	out    sortx.Block
}

// blockSize is where a block of tagged rows is handed on. Filled-up rows may be far
// longer than those of the input.
const blockSize = 64 << 10

// BeginTask implements [engine.TaskSink].
func (s *mapSink) BeginTask(task engine.Task) error {
	s.task = task
	return nil
}

// Put implements [record.Sink].
func (s *mapSink) Put(in *sortx.Block) error {
	for i := range in.Spans {
		if bad := s.tagger.add(&s.out, in.Record(i)); bad != nil {
			return cmp.Or[error](s.flush(), &record.Error{Index: i, Err: bad})
		}
		if len(s.out.Data) < blockSize {
			continue
		}
		if err := s.flush(); err != nil {
			return err
		}
	}
	return s.flush()
}

func (s *mapSink) flush() error {
	defer s.out.Reset()
	if survey := s.tagger.survey; survey != nil {
		survey.add(s.task, &s.out)
	}
	return s.next.Put(&s.out)
}
