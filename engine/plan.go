package engine

import (
	"cmp"
	"slices"

	"linemill/engine/record"
	"linemill/sortx"
	"linemill/spill"
)

// A Plan is a checked job, with every decision about how to run it. It never changes,
// so all tasks share it.
type Plan struct {
	job       Job // with its defaults filled in
	stages    []stagePlan
	decisions Decisions
	budget    Budget
}

type stagePlan struct {
	*Stage
	partitioning Partitioning
	// The stage's records take these sorts in turn. The last feeds its reducer.
	sorts []sortPlan
}

// A sortPlan is one sort, and the reducer that reads the result.
type sortPlan struct {
	order     *sortx.Order
	economies spill.Economies
	role      Role
	reader    Reducer
	traits    ReducerTraits
}

func (s *stagePlan) finalSort() *sortPlan { return &s.sorts[len(s.sorts)-1] }

// Decisions are what a plan has chosen for the first stage, and for the output.
type Decisions struct {
	Partitioning Partitioning
	// CutsShares says that map tasks start commands, and so get few, large splits.
	CutsShares bool
	// MapSide is how records are made fewer before the shuffle's sort.
	MapSide MapSide
	// SortsTwice says that a combiner or a partitioner reads each map task's sorted records.
	SortsTwice bool
	// Pools says that a worker's tasks may share one sorter's batches, which makes
	// fewer runs and finds more repeats.
	Pools bool
	// BatchesFiles says that small files share tasks, though the job did not ask.
	BatchesFiles bool
	// OnePart says that the tasks' outputs are joined into one part.
	OnePart bool
}

// A Partitioning is a way to share records out among reduce tasks.
type Partitioning uint8

const (
	// Unshuffled jobs have no reduce tasks.
	Unshuffled Partitioning = iota
	ByHash
	ByCommand
	// ByCountedRanges merges all keys once to find equal ranges, one for each reducer.
	ByCountedRanges
	// BySampledRanges cuts a lone reducer's keys by a sample that the map tasks take.
	BySampledRanges
)

// A MapSide is a way to make records fewer before they are sorted. Both use one
// hash table, [sortx.Tally].
type MapSide uint8

const (
	// SortAll sorts every record, since their order of arrival matters, or few are wanted.
	SortAll MapSide = iota
	// TallyRepeats counts equal records, for as long as enough of them repeat.
	TallyRepeats
	// AggregateKeys keeps a partial result for each key.
	AggregateKeys
)

// NewPlan checks a job, and decides how to run it. It reads no file.
func NewPlan(job Job) (_ *Plan, err error) {
	if err := job.check(); err != nil {
		return nil, err
	}
	job.Format = cmp.Or[record.Format](job.Format, record.Lines)
	job.Disk = cmp.Or[spill.Disk](job.Disk, spill.Dir(""))
	job.Stages = slices.Clone(job.Stages)
	p := &Plan{job: job}
	for i := range job.Stages {
		p.stages = append(p.stages, planStage(&job.Stages[i]))
	}
	p.decide()
	p.budget, err = newBudget(p, RoomLeft())
	return p, err
}

// Job returns the job as it will run, with a mapper and a reducer in every place. It must not be changed.
func (p *Plan) Job() *Job { return &p.job }

// Decisions returns what the plan has chosen.
func (p *Plan) Decisions() Decisions { return p.decisions }

// Budget returns the plan's shares of memory.
func (p *Plan) Budget() Budget { return p.budget }

func planStage(stage *Stage) stagePlan {
	stage.Inputs = slices.Clone(stage.Inputs)
	for i := range stage.Inputs {
		stage.Inputs[i].Mapper = cmp.Or[Mapper](stage.Inputs[i].Mapper, identityMapper{})
	}
	stage.Reducer = cmp.Or[Reducer](stage.Reducer, identityReducer{})
	plan := stagePlan{Stage: stage, partitioning: ByHash}
	for _, combiner := range stage.Combiners {
		plan.addSort(CombinerRole, combiner, 1)
	}
	partitions := stage.Reducers
	switch {
	case stage.Reducers == 0:
		plan.partitioning = Unshuffled
	case stage.SharesReducer && stage.ReduceCommand() != nil: // any other reducer runs in the merge, on all cores
		plan.partitioning = BySampledRanges
	case stage.Partitioner != nil:
		plan.partitioning = ByCommand
		plan.addSort(PartitionerRole, stage.Partitioner, 1)
	case stage.ByRanges:
		plan.partitioning, partitions = ByCountedRanges, 1 // the ranges are cut after the sort
	}
	plan.addSort(ReducerRole, stage.Reducer, partitions)
	return plan
}

func (s *stagePlan) addSort(role Role, reader Reducer, partitions int) {
	traits := reader.Traits()
	order := *cmp.Or(traits.Order, &s.Order)
	order.Partitions = partitions
	economies := spill.Economies{Tallies: order.Ties != sortx.ByArrival && order.NewKeyerOf == nil && traits.Least == 0, Least: traits.Least, LeastOfGroup: traits.LeastOfGroup}
	s.sorts = append(s.sorts, sortPlan{&order, economies, role, reader, traits})
}

// manyFiles is where a task for each file begins to cost more than the files' records.
const manyFiles = 100

func (p *Plan) decide() {
	job, first, d := &p.job, &p.stages[0], &p.decisions
	final, early := first.finalSort(), first.sorts[:len(first.sorts)-1]
	d.Partitioning, d.SortsTwice = first.partitioning, len(early) > 0
	d.CutsShares = first.MapCommand() != nil || slices.ContainsFunc(early, func(s sortPlan) bool { return s.traits.Command != nil })
	switch {
	case final.traits.NewAggregator != nil:
		d.MapSide = AggregateKeys
	case first.Reducers > 0 && final.economies.Tallies:
		d.MapSide = TallyRepeats
	}
	// A task needs runs of its own if a step reads them before the shuffle, if ties go
	// by arrival, or if they are to be cached.
	d.Pools = first.Reducers > 0 && !d.SortsTwice && final.order.Ties != sortx.ByArrival && job.Cache == nil
	d.BatchesFiles = p.ignoresCuts() && !slices.ContainsFunc(first.Inputs, func(in Input) bool { return in.Source.PathsMatter }) && len(job.Files()) > manyFiles

	mapsHeaders := slices.ContainsFunc(first.Inputs, func(in Input) bool {
		written := in.Mapper.Traits().Table
		return written != nil && written.MayHaveHeader() && job.HeaderFor == nil
	})
	d.OnePart = p.stages[len(p.stages)-1].partitioning == BySampledRanges || first.Reducers == 0 && mapsHeaders
}

// pooledFrom is how far into its file a command's split must reach to be pooled.
// A smaller job gains nothing, and is easier to follow with runs for each task.
const pooledFrom = 1 << 20

// pools reports whether a task's records may join those of its worker's other tasks.
// Those of a task that may be tried again cannot, since they could not be taken back.
func (p *Plan) pools(task Task) bool {
	isSmall := task.Split.Offset+task.Split.Length < pooledFrom && task.Number < manyFiles
	return p.decisions.Pools && !p.mayRetry(task) && (!isSmall || p.job.First().MapCommand() == nil)
}

// mayRetry reports whether a map task could have a second attempt.
func (p *Plan) mayRetry(task Task) bool {
	job := &p.job
	return job.First().MapCommand() != nil && (job.MapAttempts > 1 || job.Cache != nil || job.SkipBadRecords > 0 || task.Split.MayGrow())
}

func (p *Plan) newStore(sort *sortPlan, workers, memory, keep int) *spill.Store {
	return spill.NewStore(spill.Config{Order: sort.order, Disk: p.job.Disk, Codec: p.job.SpillCodec, Memory: memory, Keep: keep, Workers: workers})
}
