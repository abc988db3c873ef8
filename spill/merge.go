package spill

import (
	"context"
	"io"

	"linemill/sortx"
)

const (
	// rangeCost is the memory that a worker of a parallel merge should have, as a
	// multiple of its blocks. With less, its ranges would be so short that it
	// spent its time finding their starts.
	rangeCost = 4
	// A range is this many times as heavy as what is skipped to start it, if
	// memory allows; and no lighter than minRange.
	rangePerSeek = 8
	minRange     = 1 << 20
)

// A Fold turns a range of sorted items into bytes. It is called for many ranges,
// on several goroutines at once. It need not check for errors of in and out.
type Fold func(in *sortx.Merger, out *Output) error

// Counts are what a merge has read.
type Counts struct {
	Records int64
	Groups  int64 // as the fold has counted them
}

// Mergers returns how many merges can run side by side in the given memory.
func (sh *Shuffle) Mergers(memory int) int {
	return max(memory/(mergeCost(sh.runs...)+chunkSize(memory)), 1)
}

// Merge folds the items in a range of keys, and writes the result to w in order.
// Each group goes whole to one call of fold.
func (sh *Shuffle) Merge(ctx context.Context, keys sortx.Range, fold Fold, w io.Writer, workers, memory int) (Counts, error) {
	return sh.merge(ctx, keys, true, fold, w, workers, memory)
}

// MergeUngrouped is Merge for a fold that takes each item by itself, as one that
// copies records does. Its ranges may end anywhere, even between equal keys, so
// all workers are busy however few the keys are.
func (sh *Shuffle) MergeUngrouped(ctx context.Context, keys sortx.Range, fold Fold, w io.Writer, workers, memory int) (Counts, error) {
	return sh.merge(ctx, keys, false, fold, w, workers, memory)
}

func (sh *Shuffle) merge(ctx context.Context, keys sortx.Range, wholeGroups bool, fold Fold, w io.Writer, workers, memory int) (Counts, error) {
	blocks := mergeCost(sh.runs...)
	workers = min(workers, memory/max(rangeCost*blocks, 1))
	if workers < 2 {
		return sh.mergeSerially(ctx, keys, fold, w, chunkSize(memory))
	}
	share := memory / workers
	seek := max(blocks, len(sh.runs)*int(sh.store.stride.Load()))
	weight := min(max(rangePerSeek*seek, minRange), (share-blocks)/2)
	spans := sh.cut(keys, int64(weight), wholeGroups)
	if len(spans) == 1 {
		return sh.mergeSerially(ctx, keys, fold, w, chunkSize(memory))
	}
	chunk := chunkSize(2 * share)
	m := &parallelMerge{shuffle: sh, fold: fold, w: w, spans: spans, chunkSize: chunk, chunks: max(2*weight/(chunk+chunkSlack), 2)}
	return m.run(ctx, min(workers, len(spans)))
}

func (sh *Shuffle) mergeSerially(ctx context.Context, keys sortx.Range, fold Fold, w io.Writer, chunkSize int) (Counts, error) {
	reader, err := sh.store.newRangeReader(ctx, sh.runs)
	if err != nil {
		return Counts{}, err
	}
	defer reader.close()
	var weight int64
	for _, run := range sh.runs {
		weight += run.Weight
	}
	// A small job is quicker to write often than to touch the pages of a large chunk.
	out := newOutput(ctx, w, min(chunkSize, max(int(weight/64), 64<<10)), &sh.merged)
	err = out.fold(fold, reader.open(spanOf(keys)))
	return out.counts, err
}
