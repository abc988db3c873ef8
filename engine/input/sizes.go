package input

import (
	"math"
	"slices"
)

// This file decides how large splits are. Sizes follow from the input, the flags and the
// machine, and never from the clock, so a rerun is cut in the same places.

const (
	// UnknownSize is the size of a pipe.
	UnknownSize = -1
	// WholeSize is the size up to which a file is not worth several processes.
	WholeSize = 8 << 20
	// MaxShare is the greatest split that a command gets unasked, on any machine.
	MaxShare = 256 << 20

	// A built-in starts for free, so its splits are small. Each is this fraction of what
	// lies before it, between the two sizes. So the last split of any file is short beside
	// what each of 64 workers has done.
	smallFraction      = 512
	minSmall, maxSmall = 4 << 20, 64 << 20

	// A pipe's splits grow by this factor after each round of workers.
	pipeGrowth = 4
	// rememberedRounds is how many splits each worker gets in a job that can be resumed.
	rememberedRounds = 2
	// fingerprintSize is how much of its text a file is remembered by.
	fingerprintSize = 64 << 10
)

// Shares ask for few, large splits. Starting a command costs far more than exec does:
// imports, side tables, and a JIT that must warm up again. So the input is cut into equal
// shares, one for each worker, or a multiple of that if a share would pass the cap.
type Shares struct {
	Workers int
	// Cap keeps a command that holds all its input within the machine's memory.
	Cap int64
	// Memory, if not nil, keeps an earlier job's cuts in place though the input has grown.
	Memory CutMemory
}

// A CutMemory stores some numbers under each name, from one job to the next. It may forget.
type CutMemory interface {
	RecallCuts(name string) []int64
	RememberCuts(name string, cuts []int64)
}

// SmallSplitSize is the size of a built-in's split. It goes by the offset, and not by the
// file's size, so appending to a file moves none of its cuts.
func SmallSplitSize(offset int64) int64 {
	if offset < WholeSize {
		return WholeSize
	}
	return min(max(offset/smallFraction, minSmall), maxSmall)
}

func divideUp(a, b int64) int64 { return (a + b - 1) / b }

// cutsShares reports whether splits are shares of the input, and not small.
func (c *splitter) cutsShares() bool { return c.source.Splits > 0 || c.options.Shares.Workers > 0 }

// maxSplit returns the cap, which a number of splits that the user has given overrules.
func (c *splitter) maxSplit() int64 {
	if c.source.Splits > 0 {
		return math.MaxInt64 / 2
	}
	return c.options.Shares.Cap
}

// share returns the size of one share of so many bytes.
func (c *splitter) share(total int64) int64 {
	total = max(total, 1)
	if c.source.Splits > 0 {
		return divideUp(total, int64(c.source.Splits))
	}
	workers := int64(c.options.Shares.Workers)
	rounds := divideUp(total, workers*c.maxSplit())
	if c.options.Shares.Memory != nil {
		rounds = max(rounds, min(rememberedRounds, total/(workers*WholeSize)))
	}
	return divideUp(total, workers*rounds)
}

func (c *splitter) isWorthCutting(size int64) bool { return size > WholeSize || c.source.Splits > 0 }

// pieces returns into how many splits so many bytes of one file are cut.
func (c *splitter) pieces(size int64) int64 {
	if !c.isWorthCutting(size) {
		return 1
	}
	share := c.share(max(c.source.knownTextSize(), size))
	return max((size+share/2)/share, divideUp(size, c.maxSplit()), 1)
}

// planEnds returns about where the splits of a file's text end. It returns nil for small
// splits, and for a pipe.
func (c *splitter) planEnds(o *opened) (ends []int64) {
	if !c.cutsShares() {
		return nil
	}
	size := c.source.textSizeOf(o)
	if size == UnknownSize {
		return nil
	}
	from, memory, name := max(o.skipped, c.source.Remote.From), c.options.Shares.Memory, ""
	if memory != nil && size > WholeSize {
		start, _ := o.body.Peek(fingerprintSize) // a task meets any error again
		name = "file " + string(start[:min(len(start), fingerprintSize)])
		if ends = keptEnds(memory.RecallCuts(name), size); len(ends) > 0 {
			from = ends[len(ends)-1]
		}
	}
	if from < size || len(ends) == 0 {
		pieces := c.pieces(size - from + o.skipped) // the shares are of sizes that include headers
		for i := range pieces {
			ends = append(ends, from+(size-from)/pieces*(i+1)+min((size-from)%pieces, i+1))
		}
	}
	if name != "" && !c.counts {
		memory.RememberCuts(name, ends)
	}
	return ends
}

// keptEnds returns those of a file's earlier ends that still serve, now that it has the
// given size. What was appended gets splits of its own; but it joins a short last split,
// or a log would gain a task with every run.
func keptEnds(ends []int64, size int64) []int64 {
	ends = slices.DeleteFunc(ends, func(end int64) bool { return end > size })
	if last := len(ends) - 1; last > 0 && ends[last] < size && ends[last]-ends[last-1] < WholeSize {
		return ends[:last]
	}
	return ends
}

// splitSize returns the size of the split that starts at an offset in a file's text, given
// the file's planned ends.
func (c *splitter) splitSize(o *opened, ends []int64, offset int64) int64 {
	next, _ := slices.BinarySearch(ends, offset+1)
	var usual int64
	switch {
	case !c.cutsShares():
		usual = SmallSplitSize(offset)
	case ends == nil: // a pipe
		usual = WholeSize
		for round := c.pipeSplits / c.options.Shares.Workers; round > 0 && usual < c.maxSplit(); round-- {
			usual = min(usual*pipeGrowth, c.maxSplit())
		}
		c.pipeSplits++
	case o.isMappable():
		usual = ends[min(next, len(ends)-1)] - offset
	case next >= len(ends)-1: // the size is an estimate, so the last split takes what is left
		usual = c.maxSplit()
	case offset == o.skipped && c.source.Splits == 0: // and the text may yet prove to be short
		usual = max(ends[next]-offset, WholeSize)
	default:
		usual = ends[next] - offset
	}
	if c.source.SplitSize == nil {
		return max(usual, 1)
	}
	if o.isMappable() {
		return c.source.SplitSize(o.snapshot.size(), usual)
	}
	return c.source.SplitSize(UnknownSize, usual)
}
