package dedup

// This file is the map side. It numbers the records and finds their keys. For as long
// as enough keys repeat, a tally keeps each key's best record, and the others never
// reach the sorter. Otherwise every record is a candidate.

import (
	"linemill/engine"
	"linemill/engine/ops"
	"linemill/engine/record"
	"linemill/engine/table"
	"linemill/sortx"
	"linemill/sortx/offheap"
)

const (
	// maxTable is where a table is so far out of the cache that more is no gain.
	maxTable = 256 << 20
	// keyMemory is about what a table takes for a key.
	keyMemory = 256
)

// A key's state in the tally has these words.
const (
	rankWord = iota // inverted, so that any record beats the zeros of a new state
	restWord        // the rest's offset in aggregator.rests, and its length
	stateWords
)

type aggregator struct {
	Reducer
	memory int
	reader *table.Reader // nil if records are their own keys
	next   record.Sink

	task       engine.Task
	position   ops.Position // of the next record
	keys       sortx.Block
	candidates sortx.Block

	tally      sortx.Tally
	rests      []byte
	restMemory offheap.Region
}

func (r Reducer) newAggregator(next record.Sink, memory int) engine.Aggregator {
	t := &aggregator{Reducer: r, memory: min(memory, maxTable), next: record.WithoutIndexes(next)}
	t.tally = sortx.Tally{
		Limit: max(t.memory-t.restLimit(), sortx.TallySize(stateWords)), StateWords: stateWords, Drain: t.drain,
		Trial: sortx.Trial{Reach: t.memory / keyMemory, LongReach: t.memory / keyMemory},
	}
	return t
}

func (t *aggregator) Begin(task engine.Task) {
	if t.task, t.position = task, ops.FirstPosition(task); t.Keys != nil {
		t.reader = t.Keys.In(task.Split.File.Path).NewReader()
	}
}

func (t *aggregator) Put(block *sortx.Block) error {
	if err := t.position.CheckRoom(t.task, len(block.Spans)); err != nil {
		return err
	}
	for done := 0; done < len(block.Spans); {
		keys, bad := t.findKeys(block, done)
		records := block.Slice(done, done+len(keys.Spans))
		if err := t.add(&records, keys); err != nil {
			return err
		}
		done, t.position = done+len(keys.Spans), t.position+ops.Position(len(keys.Spans))
		if bad != nil {
			return &record.Error{Index: done, Err: bad}
		}
	}
	return nil
}

// findKeys returns the keys of some records from the given one on, up to any that is bad.
func (t *aggregator) findKeys(block *sortx.Block, from int) (_ *sortx.Block, bad error) {
	if t.reader == nil && !t.IgnoresCR {
		return block, nil
	}
	t.keys.Reset()
	for i := from; i < len(block.Spans) && len(t.keys.Data) < ops.BlockSize; i++ {
		text, start := t.compared(block.Record(i)), len(t.keys.Data)
		if t.reader == nil {
			t.keys.Append(text)
			continue
		}
		if t.keys.Data, _, bad = t.reader.AppendKey(t.keys.Data, text); bad != nil {
			break
		}
		t.keys.End(start)
	}
	return &t.keys, bad
}

// rest returns what the i'th key does not give back of its record.
func (t *aggregator) rest(records, keys *sortx.Block, i int) []byte {
	if t.reader == nil {
		return records.Record(i)[len(keys.Record(i)):]
	}
	return records.Record(i)
}

func (t *aggregator) add(records, keys *sortx.Block) error {
	isShort := t.reader == nil || len(keys.Data) <= longKey*len(keys.Spans) // or the tally would hold it all twice
	if isShort && !t.tally.Rests(len(records.Spans)) && max(len(records.Data), len(keys.Data)) <= sortx.MaxTallied {
		return t.addToTally(records, keys)
	}
	for i := range keys.Spans {
		if err := t.send(keys.Record(i), t.rank(uint64(t.position)+uint64(i)), t.rest(records, keys, i)); err != nil {
			return err
		}
	}
	return nil
}

func (t *aggregator) send(key []byte, rank uint64, rest []byte) error {
	t.addCandidate(&t.candidates, key, rank, rest)
	if len(t.candidates.Data) < ops.BlockSize {
		return nil
	}
	return t.sendBlock()
}

func (t *aggregator) sendBlock() error {
	defer t.candidates.Reset()
	return t.next.Put(&t.candidates)
}

func (t *aggregator) Flush() error {
	if err := t.drain(); err != nil {
		return err
	}
	return t.sendBlock()
}
