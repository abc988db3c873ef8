package check

import (
	"math"
	"slices"

	"github.com/dustin/go-humanize/english"

	"linemill/engine"
	"linemill/engine/input"
	"linemill/sortx"
)

// A variation is another way to run a job that MapReduce permits.
type variation struct {
	name  string // completes "with ..."
	cause string // the usual reason why it changes a result
	topic string // what it varies, for the verdict
	cuts  bool   // whether it moves the splits
	// isOrdered says that the order of the output must stay, too.
	isOrdered bool
	change    func(*engine.Stage)
}

const (
	ofSplits     = "the splits"
	ofCombiner   = "the combiner"
	ofReducers   = "the reducers"
	ofValueOrder = "the order of values"
)

const (
	combinerCause = "a cluster may run the combiner any number of times, on any part of a key's values. " +
		"So it must write what it reads, and do only what can be done in pieces: an average of averages is not the average, " +
		"so pass on a sum and a count, and divide in the reducer"
	splitsCause = "each split has a mapper of its own, so a mapper must not count on seeing a whole file: " +
		"skipping the first line as a header, numbering lines or remembering earlier ones all go wrong. "
	reducersCause = "each reducer sees only the keys of its own partition, " +
		"so a total, a rank or a top ten over all keys needs a single reducer, or a second job"
	sharedCause = "-n auto runs a reducer for each range of keys, so the reducer must treat each key by itself, in the order given; " +
		"a total, a rank, a heading or a top ten needs -n 1"
	batchesCause    = "files that share a mapper reach it as one stream, so it must not count on where one starts or on which others it sees"
	valueOrderCause = "Hadoop sorts by key alone, and a key's values come in any order; if the reducer needs an order, " +
		"put that field in the key (stream.num.map.output.key.fields) and partition by the first with KeyFieldBasedPartitioner"
)

var repetition = variation{
	name:   "nothing changed",
	cause:  "the job does not give the same output twice; look for random numbers, the time, or a set or hash table that is printed in its own order",
	change: func(*engine.Stage) {},
}

// variations returns those that apply. In their order, each changes only one thing more than
// those that have passed, so a difference has one likely cause.
func (c *checker) variations() []variation {
	noCombiner, combinerOnSplits := c.varyCombiner()
	return slices.Concat(c.varySharing(), noCombiner, c.varyBatches(), c.varySplits(), combinerOnSplits, c.varyReducers(), c.varyValueOrder())
}

// varyCombiner returns the variations that go before those of the splits, and those that go after.
func (c *checker) varyCombiner() (before, after []variation) {
	if c.stage.Combiners == nil || c.stage.Reducers == 0 {
		return nil, nil
	}
	before = []variation{{
		name: "the combiner not run", topic: ofCombiner, cause: combinerCause,
		change: func(stage *engine.Stage) { stage.Combiners = nil },
	}}
	for _, cutting := range cuttings {
		after = append(after, variation{
			name: "the combiner run once on " + cutting.name, topic: ofCombiner, cause: combinerCause, cuts: true,
			change: func(stage *engine.Stage) { c.cut(stage, cutting.shares) },
		})
	}
	return before, append(after, variation{
		name: "the combiner run twice", topic: ofCombiner, cause: combinerCause,
		change: func(stage *engine.Stage) { stage.Combiners = slices.Repeat(stage.Combiners, 2) },
	})
}

// varySharing varies -n auto. It comes first, since the ranges of keys move with the splits.
func (c *checker) varySharing() []variation {
	if !c.stage.SharesReducer {
		return nil
	}
	all := []variation{{
		name: "one reducer for all keys", topic: ofReducers, cause: sharedCause, isOrdered: true,
		change: func(stage *engine.Stage) { stage.SharesReducer = false },
	}}
	if !c.stage.FixedRanges {
		all = append(all, variation{
			name: "the ranges of keys of a larger machine", topic: ofReducers, cause: sharedCause, isOrdered: true,
			change: func(stage *engine.Stage) { stage.FixedRanges = true },
		})
	}
	return all
}

func (c *checker) batchesFiles() bool {
	return slices.ContainsFunc(c.stage.Inputs, func(in engine.Input) bool { return in.Source.Batch != input.Batch{} })
}

// varyBatches tries both extremes: a mapper for each whole file, and one for all files. Whole files
// catch a mapper that remembers lines, even if the repeats lie further apart than a split is long.
func (c *checker) varyBatches() (all []variation) {
	if c.given.cutFiles || c.given.sharedTasks {
		cause := splitsCause + c.SplitAdvice
		if c.given.sharedTasks {
			cause = batchesCause
		}
		all = append(all, variation{name: "one mapper for each whole file", topic: ofSplits, cause: cause, cuts: true, change: keepWhole})
	}
	if c.given.sharedTasks && c.given.MapTasks > 1 && c.batchesFiles() {
		all = append(all, variation{name: "one mapper for all small files", topic: ofSplits, cause: batchesCause, cuts: true, change: batchAll})
	}
	return all
}

func keepWhole(stage *engine.Stage) {
	stage.Combiners = nil
	for _, in := range stage.Inputs {
		in.Source.Batch, in.Source.SplitSize = input.Batch{}, func(_, _ int64) int64 { return math.MaxInt64 }
	}
}

func batchAll(stage *engine.Stage) {
	for _, in := range stage.Inputs {
		source := in.Source
		source.Batch = input.Batch{MaxFile: max(source.Batch.MaxFile, input.MaxShare), Weight: max(source.Batch.Weight, input.MaxShare)}
	}
}

func (c *checker) varySplits() (all []variation) {
	for _, cutting := range cuttings {
		all = append(all, variation{name: cutting.name, topic: ofSplits, cause: splitsCause + c.SplitAdvice, cuts: true, change: func(stage *engine.Stage) {
			c.cut(stage, cutting.shares)
			stage.Combiners = nil
		}})
	}
	return all
}

// varyReducers leaves a lone reducer alone: it may count on seeing everything.
func (c *checker) varyReducers() (all []variation) {
	if c.stage.Reducers <= 1 {
		return nil
	}
	for _, n := range []int{1, c.stage.Reducers + 1} {
		if n <= engine.MaxReducers {
			all = append(all, variation{
				name: english.Plural(n, "reducer", ""), topic: ofReducers, cause: reducersCause,
				change: func(stage *engine.Stage) { stage.Reducers = n },
			})
		}
	}
	return all
}

func (c *checker) varyValueOrder() (all []variation) {
	if !c.AnyValueOrder || c.stage.Reducers == 0 {
		return nil
	}
	for _, order := range []struct {
		name string
		ties sortx.Ties
	}{{"descending", sortx.ByRecordReversed}, {"ascending", sortx.ByRecord}, {"input", sortx.ByArrival}} {
		if order.ties != c.stage.Order.Ties {
			all = append(all, variation{
				name: "each key's values in " + order.name + " order", topic: ofValueOrder, cause: valueOrderCause,
				change: func(stage *engine.Stage) { stage.Order.Ties = order.ties },
			})
		}
	}
	return all
}

// cuttings give the sizes of splits in turn, as shares of a file or of its usual
// split. Even splits would hide an average of averages, and a share of 0 is a
// single record.
var cuttings = []struct {
	name   string
	shares []float64
}{
	{"uneven splits", []float64{0.55, 0.3}},
	{"lopsided splits", []float64{0, 0.8}},
	{"small splits", []float64{0.13}},
}

// cut changes where a job's files are cut. Their syntax still says where a cut may fall.
func (c *checker) cut(stage *engine.Stage, shares []float64) {
	for _, in := range stage.Inputs {
		c.cutSource(in.Source, shares)
	}
}

func (c *checker) cutSource(source *input.Source, shares []float64) {
	given := source.SplitSize
	if given == nil {
		given = func(_, usual int64) int64 { return usual }
	}
	if c.Syntax != nil {
		source.Syntax = c.Syntax
	}
	turn := 0
	source.Batch, source.SplitSize = input.Batch{}, func(size, usual int64) int64 {
		usual = max(usual, input.WholeSize) // and not the rest of a short file
		share, whole := shares[turn%len(shares)], min(size, given(size, usual))
		turn++
		if size == input.UnknownSize { // one answer goes for all of a compressed file
			share, whole = shares[len(shares)-1], min(c.given.MapInputBytes/int64(len(source.Files)), given(size, usual))
		}
		return max(int64(share*float64(whole)), 1)
	}
}
