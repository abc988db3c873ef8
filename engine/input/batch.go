package input

import "math"

// This file puts files that follow each other in one split.

// A Batch says which files share a split. With the zero value, none do.
type Batch struct {
	// Files of up to MaxFile bytes are gathered until they weigh Weight. Each weighs
	// its size, and Overhead for being opened.
	MaxFile, Weight, Overhead int64
	// IsSplitSized replaces MaxFile and Weight by the size of a share, where splits are
	// shares, or by the size that the source gives its splits.
	IsSplitSized bool
}

const maxBatched = 1 << 20

var (
	// SmallFiles batches files of up to a megabyte, 256 at the most.
	SmallFiles = Batch{MaxFile: maxBatched, Weight: minSmall, Overhead: minSmall / 256}
	// AllFiles makes batches as large as the splits of a single file would be.
	AllFiles = Batch{MaxFile: SmallFiles.MaxFile, Weight: SmallFiles.Weight, Overhead: SmallFiles.Overhead, IsSplitSized: true}
)

// sizeBatches settles the sizes of a batch that [Batch.IsSplitSized].
func (c *splitter) sizeBatches() {
	batch := &c.options.Batch
	if batch.IsSplitSized = batch.IsSplitSized && (c.cutsShares() || c.source.SplitSize != nil); !batch.IsSplitSized {
		return
	}
	if c.cutsShares() {
		batch.Weight = max(c.source.knownTextSize()+int64(len(c.source.Files))*batch.Overhead, 1)
		if c.isWorthCutting(batch.Weight) {
			batch.Weight = c.share(batch.Weight)
		}
	}
	batch.MaxFile = max(batch.Weight, WholeSize)
	if c.source.SplitSize != nil {
		batch.Weight = c.source.SplitSize(UnknownSize, batch.Weight)
	}
	if c.source.SplitSize != nil || c.source.Splits > 0 {
		batch.MaxFile = batch.Weight
	}
}

func (c *splitter) batchedSize(f File) int64 {
	if c.options.Batch.IsSplitSized {
		c.source.knownTextSize()
		return c.source.estimate(f)
	}
	return f.Info.Size()
}

func (c *splitter) isBatched(f File) bool {
	batch := c.options.Batch
	return batch.Weight > 0 && f.Path != Stdin && f.Info.Mode().IsRegular() && c.batchedSize(f) <= batch.MaxFile
}

// batchLength returns how many of the files, of which the first is batched, share its split.
func (c *splitter) batchLength(files []File) int {
	limit, most := c.options.Batch.Weight, int64(math.MaxInt64)
	if c.options.Batch.IsSplitSized && c.source.SplitSize == nil {
		limit, most = c.evenWeight(files), c.maxSplit()
	}
	if length := c.recallBatch(files[0]); length > 0 {
		files, limit = files[:min(length, len(files))], most
	}
	weight := c.weight(files[0])
	for i := 1; i < len(files); i++ {
		if weight >= limit || !c.isBatched(files[i]) || c.weight(files[i]) > most-weight || c.recallBatch(files[i]) > 0 {
			return i
		}
		weight += c.weight(files[i])
	}
	return len(files)
}

func (c *splitter) weight(f File) int64 { return c.batchedSize(f) + c.options.Batch.Overhead }

// evenWeight returns the weight at which the leading batched files make equal batches.
func (c *splitter) evenWeight(files []File) (weight int64) {
	count := 0
	for ; count < len(files) && c.isBatched(files[count]); count++ {
		weight += c.weight(files[count])
	}
	share := c.options.Batch.Weight
	if batches := (weight + share/2) / share; batches > 1 {
		return weight/batches - weight/int64(count)/2 // a batch ends with the file that passes this
	}
	return weight
}

// recallBatch returns the length of the batch that a file started in an earlier job, or 0.
// So a new file, wherever it sorts, changes only the batch that it falls in.
func (c *splitter) recallBatch(first File) int {
	if memory := c.options.Shares.Memory; memory != nil {
		if length := memory.RecallCuts("batch " + first.Path); len(length) == 1 {
			return int(length[0])
		}
	}
	return 0
}

// cutBatch sends the batch that starts with the i'th file, and returns its length.
func (c *splitter) cutBatch(i int) (length int, err error) {
	files := c.source.Files[i:]
	files = files[:c.batchLength(files)]
	if memory := c.options.Shares.Memory; memory != nil && !c.counts {
		memory.RememberCuts("batch "+files[0].Path, []int64{int64(len(files))})
	}
	content := &wholeFiles{source: c.source, files: files}
	split := &Split{File: files[0], Batch: files, content: content}
	for _, f := range files {
		split.Length += f.Info.Size()
	}
	// The first file that has a header gives it to all, which the task holds to it.
	for j := 0; c.source.FeedsHeaders && j < len(files) && content.head == nil; j++ {
		o, err := c.source.open(i+j, Decoders{})
		if err != nil {
			return 0, err
		}
		if !o.isEmpty() {
			split.Header, content.head = o.syntax.Header, &Head{File: o.File, Syntax: o.syntax}
		}
		o.release()
	}
	return len(files), c.send(split)
}
