package engine

// This file says what a mapper and a reducer are. Package command has those that start a
// process, and package ops those that run inside linemill.

import (
	"context"
	"io"

	"linemill/engine/proc"
	"linemill/engine/record"
	"linemill/engine/table"
	"linemill/sortx"
)

// A Mapper turns the records of a split into other records. One value serves all tasks at once.
type Mapper interface {
	// Map reads its records with [MapAttempt.Read], and writes to the attempt's Out.
	Map(context.Context, *MapAttempt) error
	Traits() MapperTraits
}

// MapperTraits are what a plan must know of a mapper. The zero value suits one that is Go code.
type MapperTraits struct {
	// Command is what the mapper starts for each task, or nil.
	Command *proc.Command
	// Table, if not nil, is what the mapper writes. The header of that table is no record:
	// it goes around the shuffle, to the top of the output.
	Table *table.Output
	// Rereads says that the mapper reads its split more than once.
	Rereads bool
	// FindBadRecords, if not nil, looks for up to so many records that made an attempt fail.
	// If it finds none, it says why.
	FindBadRecords func(ctx context.Context, failed *MapAttempt, most int) (found []BadRecord, whyNot string)
}

// A Reducer turns sorted records into other records. A combiner and a partitioner are
// reducers too, of one map task's records. One value serves all tasks at once.
type Reducer interface {
	// Reduce reads its records with [ReduceAttempt.Merge], and writes to the attempt's Out.
	Reduce(context.Context, *ReduceAttempt) error
	Traits() ReducerTraits
}

// ReducerTraits are what a plan must know of a reducer. The zero value suits one that is Go
// code, and reads whole groups in its stage's order.
type ReducerTraits struct {
	// Command is what the reducer starts for each task, or nil.
	Command *proc.Command

	// NewAggregator, if not nil, makes the half of the reducer that works before the sort.
	NewAggregator func(next record.Sink, memory int) Aggregator
	// Order, if not nil, replaces the stage's, since the aggregator writes pairs.
	Order *sortx.Order
	// DropsCounts says that the sorted items no longer tell how many records a group had.
	DropsCounts bool

	// Least and LeastOfGroup are as in [spill.Economies].
	Least, LeastOfGroup int
	// IsUngrouped says that its fold takes each item by itself, so that a merge may cut groups.
	IsUngrouped bool
	// IsOneToOne says that it writes one record for each that it reads, so the merge can count them.
	IsOneToOne bool
}

// An Aggregator takes the records of one worker's map tasks, and gives the sorter fewer.
type Aggregator interface {
	// Begin comes before each task's records.
	Begin(Task)
	record.Sink
	// Flush passes on all that the aggregator holds.
	Flush() error
	Free()
}

// These are the mapper and the reducer of a stage that names none.
type (
	identityMapper  struct{}
	identityReducer struct{}
)

func (identityMapper) Traits() MapperTraits { return MapperTraits{} }

func (identityMapper) Map(ctx context.Context, a *MapAttempt) error { return a.Read(ctx, a.Out) }

func (identityReducer) Traits() ReducerTraits {
	return ReducerTraits{IsUngrouped: true, IsOneToOne: true}
}

func (identityReducer) Reduce(ctx context.Context, a *ReduceAttempt) error {
	return a.Out.Take(nil, func(w io.Writer) error { return a.Merge(ctx, nil, w) })
}
