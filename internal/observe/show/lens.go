package show

import (
	"sync"

	"linemill/engine/table"
	"linemill/spill"
)

// A Lens shows the records inside a job as its user thinks of them. The engine
// may carry them in another form: framed, cut down to their keys, or as totals.
//
// A nil function changes nothing. A result is valid until the next call.
type Lens struct {
	// Record and Key are given what a mapper or combiner handed to the engine.
	Record, Key View
	// Sorted is given an item of a run.
	Sorted func(spill.Sample) []byte
	// IsFused says that the job has no mapper of its own, since the aggregator picks the
	// fields. Record then shows what the mapper would have written.
	IsFused bool
	// BinaryPipe says that a reducer command reads something other than lines.
	BinaryPipe bool
	// Note says, in a sentence, where the job departs from the textbook.
	Note string
}

// A View is one way to look at a record.
type View func(record []byte) []byte

// Of applies the view, which may be nil.
func (v View) Of(record []byte) []byte {
	if v == nil {
		return record
	}
	return v(record)
}

// GroupKey returns a view of the keys that group a record.
func GroupKey(set *table.Columns) View {
	reader := sync.OnceValue(set.NewReader) // a mapper's header may have yet to place the keys
	var text []byte
	return func(record []byte) []byte {
		text = reader().AppendGroup(text[:0], record)
		return text
	}
}
