package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"linemill/engine/input"
	"linemill/engine/proc"
	"linemill/engine/record"
	"linemill/sortx"
	"linemill/spill"
)

// A Plan is a checked job, with every decision about how to run it. It never changes,
// so all tasks share it.
type Plan struct {
	job       Job // with its defaults filled in
	decisions Decisions
	budget    Budget

	// Each map task's records take these sorts in turn. The last feeds the reducers.
	sorts []sortPlan
}

// Decisions are what a plan has chosen.
type Decisions struct {
	Partitioning Partitioning
	// CutsShares says that map tasks start commands, and so get few, large splits.
	CutsShares bool
	// MapSide is how records are made fewer before the shuffle's sort.
	MapSide MapSide
	// FusesProjection says that the aggregator picks the mapper's columns itself.
	FusesProjection bool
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
	// SortAll sorts every record, since their order of arrival matters.
	SortAll MapSide = iota
	// TallyRepeats counts equal records, for as long as enough of them repeat.
	TallyRepeats
	// AggregateKeys keeps a partial result for each key.
	AggregateKeys
)

// A sortPlan is one sort of a map task's records, and the step that reads the result.
type sortPlan struct {
	reader    Role
	aggregate Aggregate // or nil
	order     *sortx.Order
	fold      spill.Fold // writes the sorted items for the reader
	copies    bool       // whether fold takes each item by itself, so that a merge may cut groups
}

// NewPlan checks a job, and decides how to run it. It reads no file.
func NewPlan(job Job) (*Plan, error) {
	if err := job.check(); err != nil {
		return nil, err
	}
	job.Inputs = slices.Clone(job.Inputs)
	job.Format = cmp.Or[record.Format](job.Format, record.Lines)
	job.Disk = cmp.Or[spill.Disk](job.Disk, spill.Dir(""))
	job.Reporter = cmp.Or(job.Reporter, "reporter:")

	p := &Plan{job: job}
	p.decidePartitioning()
	p.decisions.CutsShares = job.hasMapCommand() || p.decisions.Partitioning == ByCommand || job.Combine != nil && job.Combine.Command != nil
	p.decideMapSide()
	p.planSorts()
	p.decidePooling()
	p.decisions.OnePart = p.decisions.Partitioning == BySampledRanges || job.Reducers == 0 && job.mapsHeaders()
	var err error
	if p.budget, err = newBudget(&p.job, p.decisions, RoomLeft()); err != nil {
		return nil, err
	}
	return p, nil
}

// Job returns the job as it will run.
func (p *Plan) Job() Job { return p.job }

// Decisions returns what the plan has chosen.
func (p *Plan) Decisions() Decisions { return p.decisions }

// Budget returns the plan's shares of memory.
func (p *Plan) Budget() Budget { return p.budget }

func (job *Job) check() error {
	sorts := job.Combine != nil || job.Partitioner != nil || job.IsSorted ||
		job.Reduce.Command != nil || job.Reduce.Fold != nil || job.Reduce.Aggregate != nil
	_, resorts := job.Reduce.Aggregate.(Resorter)
	switch {
	case len(job.Inputs) == 0 || job.Output == nil || slices.ContainsFunc(job.Inputs, func(in Input) bool { return in.Source == nil }):
		return errors.New("a job needs an input and an output")
	case job.Reducers < 0 || job.Reducers > MaxReducers:
		return fmt.Errorf("a job may have up to %d reducers, not %d", MaxReducers, job.Reducers)
	case job.Reducers == 0 && sorts:
		return errors.New("a job with no reducers has no combiner, partitioner or reduce step")
	case job.Reducers > 1 && job.Order.NewKeyer == nil && job.Reduce.Aggregate == nil && (job.Partitioner == nil || job.Partitioner.Command != nil):
		return errors.New("an order needs a keyer to have partitions")
	case job.SharesReducer && (job.Reducers != 1 || job.Partitioner != nil):
		return errors.New("only a lone reducer with no partitioner can be shared")
	case job.Reduce.Aggregate != nil && (job.Reduce.Fold != nil || job.First > 0):
		return errors.New("an aggregate has its own fold, and needs all records")
	case resorts && (job.Reducers != 1 || job.Combine != nil || job.Partitioner != nil || job.Reduce.Command != nil):
		return errors.New("results are sorted again only by a lone built-in reducer, with no combiner or partitioner")
	case job.IsSorted && !job.onlyMerges():
		return errors.New("sorted files are merged as they are: with one input, one reducer, and no step before it")
	}
	return nil
}

func (job *Job) onlyMerges() bool {
	in := job.Inputs[0]
	maps := in.Filter != nil || in.Map.Project != nil || in.Map.Before != nil || in.Map.Command != nil || in.Map.After != nil
	return len(job.Inputs) == 1 && job.Reducers == 1 && !maps && job.Combine == nil && job.Partitioner == nil && job.Reduce.Aggregate == nil
}

// mapsHeaders reports whether a map command may start its output with a header.
func (job *Job) mapsHeaders() bool {
	return slices.ContainsFunc(job.Inputs, func(in Input) bool {
		return in.Table != nil && !in.DropsHeader && in.Table.MayHaveHeader()
	})
}

// rereads reports whether a task may read a split of the input more than once.
func (job *Job) rereads(in Input) bool {
	return in.Map.Attempts > 1 || in.Map.Command != nil && job.SeeksBadRecords() || job.Keeper != nil
}

func (job *Job) hasMapCommand() bool {
	return slices.ContainsFunc(job.Inputs, func(in Input) bool { return in.Map.Command != nil })
}

func (p *Plan) decidePartitioning() {
	switch job, d := &p.job, &p.decisions; {
	case job.Reducers == 0:
		d.Partitioning = Unshuffled
	case job.SharesReducer && job.Reduce.Command != nil: // any other reducer runs in the merge, on all cores
		d.Partitioning = BySampledRanges
	case job.Partitioner == nil:
		d.Partitioning = ByHash
	case job.Partitioner.Command != nil:
		d.Partitioning = ByCommand
	default:
		d.Partitioning = ByCountedRanges
	}
	p.decisions.SortsTwice = p.job.Combine != nil || p.decisions.Partitioning == ByCommand
}

func (p *Plan) decideMapSide() {
	job, d := &p.job, &p.decisions
	switch {
	case job.Reduce.Aggregate != nil:
		d.MapSide = AggregateKeys
	case job.Reducers > 0 && job.Order.Ties != sortx.ByArrival && job.First == 0:
		d.MapSide = TallyRepeats
	}
	// Fusing saves writing each projected record, only to cut it into fields again.
	step := job.Inputs[0].Map
	onlyProjects := len(job.Inputs) == 1 && step.Project != nil && step.Before == nil && step.Command == nil && step.After == nil
	if d.MapSide != AggregateKeys || d.SortsTwice || !onlyProjects {
		return
	}
	if fused := job.Reduce.Aggregate.Fused(step.Project); fused != nil {
		job.Reduce.Aggregate, job.Columns, d.FusesProjection = fused, nil, true
	}
}

func (p *Plan) planSorts() {
	job := &p.job
	add := func(reader Role, aggregate Aggregate, fold func(*sortx.Order) spill.Fold, partitions int) {
		order := job.Order
		if aggregate != nil {
			order, fold = aggregate.Order(), aggregate.Fold
		}
		order.Partitions = partitions
		sort := sortPlan{reader: reader, aggregate: aggregate, order: &order, fold: spill.CopyRecords(&order, job.Format.Terminator()), copies: fold == nil}
		if fold != nil {
			sort.fold = fold(&order)
		}
		p.sorts = append(p.sorts, sort)
	}
	if job.Combine != nil {
		for range 1 + job.Recombine {
			add(CombinerRole, job.Combine.Aggregate, job.Combine.Fold, 1)
		}
	}
	partitions := job.Reducers
	switch p.decisions.Partitioning {
	case ByCommand:
		job.Partitioner = &Partitioner{Command: job.Partitioner.Command.WithArgument(strconv.Itoa(job.Reducers)), Fold: job.Partitioner.Fold}
		add(PartitionerRole, nil, job.Partitioner.Fold, 1)
	case ByCountedRanges:
		partitions = 1 // the ranges are cut after the sort
	}
	add(ReducerRole, job.Reduce.Aggregate, job.Reduce.Fold, partitions)
}

// finalSort is the shuffle's own.
func (p *Plan) finalSort() *sortPlan { return &p.sorts[len(p.sorts)-1] }

// manyFiles is where a task for each file begins to cost more than the files' records.
const manyFiles = 100

func (p *Plan) decidePooling() {
	job, d := &p.job, &p.decisions
	// A task needs runs of its own if a step reads them before the shuffle, if ties go
	// by arrival, or if they are to be kept.
	d.Pools = job.Reducers > 0 && !d.SortsTwice && p.finalSort().order.Ties != sortx.ByArrival && job.Keeper == nil
	d.BatchesFiles = p.ignoresCuts() && len(job.Files()) > manyFiles
}

// ignoresCuts reports whether the input may be cut wherever that is quickest. The output
// must not depend on the cuts, and no later job must look for the same splits.
func (p *Plan) ignoresCuts() bool {
	return p.job.Reducers > 0 && !p.job.hasMapCommand() && !p.decisions.SortsTwice && p.job.Keeper == nil
}

// pooledFrom is how far into its file a command's split must reach to be pooled.
// A smaller job gains nothing, and is easier to follow with runs for each task.
const pooledFrom = 1 << 20

// pools reports whether a task's records may join those of its worker's other tasks.
// Those of a task that may be tried again cannot, since they could not be taken back.
func (p *Plan) pools(task Task) bool {
	if !p.decisions.Pools || p.job.Inputs[task.Input].Map.Command == nil {
		return p.decisions.Pools
	}
	isSmall := task.Split.Offset+task.Split.Length < pooledFrom && task.Number < manyFiles
	return !p.mayRetry(task) && !isSmall
}

// mayRetry reports whether a map task could have a second attempt.
func (p *Plan) mayRetry(task Task) bool {
	step := &p.job.Inputs[task.Input].Map
	return step.Command != nil && (step.Attempts > 1 || p.job.Keeper != nil || p.job.SkipBadRecords > 0 || task.Split.MayGrow())
}

// cutOptions says how the i'th input is cut.
func (p *Plan) cutOptions(i int) input.CutOptions {
	in, b := &p.job.Inputs[i], p.budget
	options := input.CutOptions{
		Memory: b.Streams, MaxMapped: int64(b.Mapped), Decoders: input.Decoders{Count: b.Workers / (b.FilesAhead + 1), Memory: b.Decoding / (b.FilesAhead + 1)},
		ReadAhead: input.ReadAhead{Files: b.FilesAhead, Memory: b.ReadAhead}, Disk: p.job.Disk, Rereads: p.job.rereads(*in),
	}
	if p.decisions.CutsShares {
		options.Shares = input.Shares{Workers: b.Workers, Cap: b.MaxShare, Memory: p.job.Keeper}
	}
	if p.decisions.BatchesFiles && in.Source.Batch == (input.Batch{}) {
		options.Batch = input.SmallFiles
	}
	// A compressed file that is about one worker's share, or less, need not be cut.
	if files, size := compressedFiles(in.Source.Files); p.ignoresCuts() && files > 1 {
		options.WholeUpTo = size / int64(b.Workers) * 5 / 4
	}
	return options
}

// MapTasks returns how many map tasks the job has. That is not exact if a pipe or a
// compressed file is to be cut, which counts as one task.
func (p *Plan) MapTasks(ctx context.Context) (tasks int, isExact bool, err error) {
	isExact = true
	for i, in := range p.job.Inputs {
		splits, areExact, err := in.Source.Count(ctx, p.cutOptions(i))
		if err != nil {
			return 0, false, err
		}
		tasks, isExact = tasks+splits, isExact && areExact
	}
	return tasks, isExact, nil
}

func compressedFiles(all []input.File) (files int, size int64) {
	for _, f := range all {
		if input.IsNamedCompressed(f.Path) {
			files, size = files+1, size+f.Info.Size()
		}
	}
	return files, size
}

// checkCommands refuses a command that cannot start, unless it is a mapper: the first
// task finds that out at once, but would have to end before the others do.
func (p *Plan) checkCommands() error {
	for _, sort := range p.sorts {
		if command := p.command(sort.reader); command != nil {
			if err := command.Check(); err != nil {
				return fmt.Errorf("the %s %w", sort.reader, err)
			}
		}
	}
	return nil
}

// command returns that of a combiner, partitioner or reducer; or nil.
func (p *Plan) command(role Role) *proc.Command {
	switch role {
	case CombinerRole:
		return p.job.Combine.Command
	case PartitionerRole:
		return p.job.Partitioner.Command
	}
	return p.job.Reduce.Command
}
