package spill

import (
	"context"
	"math"
	"slices"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"linemill/sortx"
)

// A Shuffle is runs that are few enough to be merged at once. Several
// goroutines may merge from it, for as long as its store is open.
type Shuffle struct {
	// Passes are the merges that memory forced before the last.
	Passes []Pass

	store  *Store
	runs   []*Run
	made   map[*Run]bool // by a pass, and so known to nobody else
	merged atomic.Int64
}

// A Pass is one round of merging runs into longer ones.
type Pass struct {
	RunsBefore, RunsAfter int
	Bytes                 int64 // written
}

// cursorSize is about what a merge holds for a run besides its block.
const cursorSize = 256

// mergeCost returns the memory that reading runs side by side takes.
func mergeCost(runs ...*Run) (cost int) {
	longestKey := 0
	for _, run := range runs {
		cost += readBuffer(run) + cursorSize
		longestKey = max(longestKey, run.LongestKey)
	}
	return cost + longestKey
}

// Gather makes a shuffle of runs, in whose order equal keys will come. All workers
// can merge it at once in the given memory, unless its records are too long for
// that. The runs stay as they are, and may be gathered again.
func (s *Store) Gather(ctx context.Context, runs []*Run, workers, memory int) (*Shuffle, error) {
	shuffle := &Shuffle{store: s, runs: runs, made: map[*Run]bool{}}
	for len(shuffle.runs) > 2 && mergeCost(shuffle.runs...) > costLimit(shuffle.runs, workers, memory) {
		if err := shuffle.shorten(ctx, workers, memory); err != nil {
			return nil, err
		}
	}
	return shuffle, nil
}

// fewRuns is a number of runs below which no pass is made just to employ more workers.
const fewRuns = 8

// costLimit returns the greatest mergeCost that leaves room for all workers.
func costLimit(runs []*Run, workers, memory int) int {
	costliest := 0
	for _, run := range runs {
		costliest = max(costliest, mergeCost(run))
	}
	workers = min(workers, memory/(rangeCost*fewRuns*costliest))
	if workers < 2 {
		return memory / 2
	}
	return memory / (rangeCost * workers)
}

// shorten merges groups of neighbouring runs, side by side. Neighbours, because
// that keeps equal keys in order.
func (sh *Shuffle) shorten(ctx context.Context, workers, memory int) error {
	sh.store.startNewFiles()
	groups := planPass(sh.runs, workers, memory)
	merged := make([]*Run, len(groups))
	budget := semaphore.NewWeighted(int64(memory))
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(workers)
	for i, runs := range groups {
		merged[i] = runs[0]
		if len(runs) == 1 {
			continue
		}
		group.Go(func() (err error) {
			cost := int64(min(mergeCost(runs...), memory))
			if err := budget.Acquire(groupCtx, cost); err != nil {
				return err
			}
			defer budget.Release(cost)
			if merged[i], err = sh.store.mergeToRun(groupCtx, runs); err != nil {
				return err
			}
			sh.store.Drop(slices.DeleteFunc(slices.Clone(runs), func(run *Run) bool { return !sh.made[run] }))
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	pass := Pass{RunsBefore: len(sh.runs), RunsAfter: len(merged)}
	for i, run := range merged {
		if len(groups[i]) > 1 {
			pass.Bytes += run.Bytes
			sh.made[run] = true
		}
	}
	sh.runs, sh.Passes = merged, append(sh.Passes, pass)
	return nil
}

// groupsPerWorker is enough for the workers of a pass to finish together.
const groupsPerWorker = 8

// planPass cuts runs into groups. It leaves the last ones single as soon as the
// final merge has room for all workers, since merging them would be waste.
func planPass(runs []*Run, workers, memory int) (groups [][]*Run) {
	total, limit := mergeCost(runs...), max(costLimit(runs, workers, memory), 1)
	excess := total - limit
	tooMany := len(runs) * excess / total
	// Larger groups rewrite fewer runs, and twice the least size is sure to do in one pass.
	mostRuns := max(tooMany/(groupsPerWorker*workers), 2*total/limit) + 1
	for len(runs) > 0 {
		n, cost := 1, readBuffer(runs[0])+cursorSize
		for ; n < min(len(runs), mostRuns) && (excess > 0 || groups == nil); n++ {
			more := readBuffer(runs[n]) + cursorSize
			if cost += more; cost > memory/(2*workers) && n >= 2 {
				break
			}
			excess -= more
		}
		groups, runs = append(groups, runs[:n]), runs[n:]
	}
	return groups
}

func (s *Store) mergeToRun(ctx context.Context, runs []*Run) (*Run, error) {
	reader, err := s.newRangeReader(ctx, runs)
	if err != nil {
		return nil, err
	}
	defer reader.close()
	return s.writeMerged(reader.open(span{}), math.MaxInt)
}

// Runs returns the number of runs in the final merge.
func (sh *Shuffle) Runs() int { return len(sh.runs) }

// Records returns the number of records in the shuffle.
func (sh *Shuffle) Records() (n int64) {
	for _, run := range sh.runs {
		n += run.Records
	}
	return n
}

// Merged returns about how many records all merges have read so far.
func (sh *Shuffle) Merged() int64 { return sh.merged.Load() }

// Share returns about what part of the shuffle's bytes lies in r, from 0 to 1.
func (sh *Shuffle) Share(r sortx.Range) float64 {
	var within, total int64
	for _, run := range sh.runs {
		x, end := run.index.Load(), run.Weight
		if r.To != nil {
			end = x.weightBelow(r.To)
		}
		within, total = within+max(end-x.weightBelow(r.From), 0), total+run.Weight
	}
	return float64(within) / float64(max(total, 1))
}

// IsEmpty reports whether no key lies in r.
func (sh *Shuffle) IsEmpty(ctx context.Context, r sortx.Range) (bool, error) {
	reader, err := sh.store.newRangeReader(ctx, sh.runs)
	if err != nil {
		return false, err
	}
	defer reader.close()
	items := reader.open(spanOf(r))
	return items.Next() == nil, items.Err()
}
