package spill

import (
	"linemill/sortx"
)

// Economies are ways for a sorter to do less, which its reader must allow.
type Economies struct {
	// Tallies counts equal records in place of sorting each. They lose their order of arrival.
	Tallies bool
	// Least, if not 0, says that only so many of the least keys are wanted.
	Least int
	// LeastOfGroup, if not 0, says that only so many of each group's first records are wanted.
	LeastOfGroup int
}

// A Sorter turns the records of one worker into runs. It reuses its memory from
// one series of records to the next: see [Sorter.Begin].
type Sorter struct {
	Economies
	// OnRun, if not nil, is told of each run, with up to Samples of its first items.
	OnRun   func(*Store, *Run, []Sample)
	Samples int

	memory int
	batch  *sortx.Batch

	store   *Store
	keyer   sortx.Keyer
	path    string // for which the keyer was made
	runs    []*Run
	target  int    // the size at which the batch is full
	ceiling []byte // no greater key is among the Least
	// finishedCeiling is the ceiling without the present series, which may yet be aborted.
	finishedCeiling []byte

	tally sortx.Tally
}

// NewSorter returns a sorter that takes the given memory, plus one block.
func NewSorter(memory int) (*Sorter, error) {
	memory = min(memory, sortx.MaxBatchSize)
	batch, err := sortx.NewBatch(memory, pagesFor(memory/2))
	if err != nil {
		return nil, err
	}
	s := &Sorter{memory: memory, batch: batch}
	s.tally = s.newTally()
	return s, nil
}

// Close frees the sorter's memory. Its runs stay in their store.
func (s *Sorter) Close() {
	s.batch.Free()
	s.tally.Free()
}

// Begin starts a series of records whose runs go to store. It aborts a series that has not ended.
func (s *Sorter) Begin(store *Store) {
	s.Abort()
	s.batch.Reset(store.Order)
	if hasPairs := store.Order.HasPairs; hasPairs != (s.tally.StateWords > 0) {
		s.tally.Free()
		if s.tally = s.newTally(); hasPairs {
			s.tally.StateWords = 1
		}
	}
	s.store, s.keyer = store, nil
	s.target = s.store.batchSize()
}

// Finish returns the runs of all records since Begin, in order of arrival.
func (s *Sorter) Finish() ([]*Run, error) {
	if err := s.drainTally(); err != nil {
		return nil, err
	}
	if err := s.flush(); err != nil {
		return nil, err
	}
	runs := s.runs
	s.runs, s.finishedCeiling = nil, s.ceiling
	return runs, nil
}

// Abort forgets all records since Begin, and frees their runs. After Finish it does nothing.
func (s *Sorter) Abort() {
	if s.tally.Len() > 0 {
		s.tally.Free()
	}
	if s.batch.Len() > 0 || len(s.runs) > 0 {
		s.batch.Reset(s.store.Order)
		s.store.Drop(s.runs)
		s.runs, s.ceiling = nil, s.finishedCeiling
	}
}

// Put adds a block's records.
func (s *Sorter) Put(block *sortx.Block) error {
	if s.Tallies && !s.tally.Rests(len(block.Spans)) && suitsTally(block) {
		return s.putInTally(block)
	}
	return s.putInBatch(block)
}

func (s *Sorter) putInBatch(block *sortx.Block) error {
	if order := s.store.Order; order.NewKeyerOf != nil && (s.keyer == nil || s.path != block.Path) {
		s.keyer, s.path = order.NewKeyerOf(block.Path), block.Path
	} else if s.keyer == nil && order.NewKeyer != nil { // not before, since a header may have yet to place the keys
		s.keyer = order.NewKeyer()
	}
	// Under a ceiling nearly all records are dropped. A sieve does that in a third of the time.
	if sieve, ok := s.keyer.(sortx.Sieve); ok && len(s.ceiling) > 0 && block.Counts == nil && s.store.Order.Partitions <= 1 {
		block = sieve.Sift(block, s.ceiling)
	}
	for rest := *block; len(rest.Spans) > 0; {
		taken, err := s.batch.Add(&rest, s.keyer, s.ceiling)
		if err != nil {
			return err
		}
		if err := s.flushIfFull(); err != nil {
			return err
		}
		rest = rest.Slice(taken, len(rest.Spans))
	}
	return nil
}

func (s *Sorter) flushIfFull() error {
	room := s.memory - s.tally.Size()
	s.batch.Shrink(room + room/8)
	if s.batch.Size() >= min(room, s.target) || s.Least > 0 && s.batch.Len()/4 > max(s.Least, sortx.TrialLength) {
		return s.flush()
	}
	return nil
}

func (s *Sorter) flush() error {
	if s.batch.Len() == 0 {
		return nil
	}
	s.batch.Sort()
	items := s.batch.Items()
	if s.Least > 0 {
		items = &leastKeys{Items: items, left: s.Least, ceiling: &s.ceiling}
	}
	if s.LeastOfGroup > 0 {
		items = &leastOfGroups{Items: items, order: s.store.Order, wanted: uint64(s.LeastOfGroup)}
	}
	run, err := s.store.write(items, s.batch.EncodedSize())
	if err != nil {
		return err
	}
	s.runs = append(s.runs, run)
	if s.OnRun != nil {
		s.OnRun(s.store, run, s.samples())
	}
	s.batch.Reset(s.store.Order)
	s.batch.Shrink(s.memory + s.memory/8)
	s.target = s.store.batchSize()
	return nil
}
