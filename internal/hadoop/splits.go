package hadoop

// This file finds a job's input files, and cuts them into map tasks.

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"linemill/codec"
	"linemill/engine"
	"linemill/engine/input"
	"linemill/internal/hadoop/dfs"
	"linemill/internal/observe/progress"
)

// wholeBelow is the block size of Hadoop's local mode, under which it cuts no file.
const wholeBelow = 32 << 20

// inputs are the files of a job.
type inputs struct {
	files []input.File
	uris  map[string]string // by local path
	bytes int64
}

func (r *reader) list(fs *dfs.FS, patterns []string) (inputs, error) {
	found, err := fs.Inputs(patterns, r.nested)
	in := inputs{uris: map[string]string{}}
	if err != nil {
		return in, err
	}
	for _, f := range found {
		file, err := input.Stat(f.Local())
		if err != nil {
			return in, err
		}
		if file.Info.Size() == 0 && r.class == nLineInput { // no lines, no task
			continue
		}
		in.files = append(in.files, file)
		in.uris[file.Path] = f.URI()
		in.bytes += file.Info.Size()
	}
	return in, nil
}

// splitSize follows Hadoop's rule where the job has set its terms, and else run's.
// split.maxsize is no such term: only CombineTextInputFormat reads it.
func (r *reader) splitSize(size, usual, allBytes int64) int64 {
	split := cmp.Or(r.block, usual)
	if r.block == 0 && size != input.UnknownSize && size < wholeBelow {
		split = wholeBelow
	}
	if r.maps > 0 {
		split = min(split, allBytes/r.maps+min(allBytes%r.maps, 1)) // rounded up
	}
	return max(split, r.minSplit, 1)
}

// syntax lets a file be cut if Hadoop could, and it is larger than splitSize.
func (r *reader) syntax(f input.File, splitSize int64) input.Syntax {
	s := input.Syntax{Format: r.format}
	packing := codec.BySuffix(f.Path)
	canCut := packing == codec.None || packing == codec.Bzip2 // the one codec that Hadoop can cut
	byLines := packing == codec.None && r.class == nLineInput
	if byLines || canCut && f.Info.Size() > splitSize {
		s.NewCutter = r.newCutter
	}
	return s
}

func (r *reader) syntaxIn(in inputs, f input.File) input.Syntax {
	return r.syntax(f, r.splitSize(f.Info.Size(), input.WholeSize, in.bytes))
}

func (r *reader) source(in inputs) *input.Source {
	source := &input.Source{
		Files: in.files, Decoding: input.Decoding{CodecBySuffix: true}, EmptySplits: true,
		SplitSize: func(size, usual int64) int64 { return r.splitSize(size, usual, in.bytes) },
		Syntax:    func(f input.File, _ input.Text) (input.Syntax, error) { return r.syntaxIn(in, f), nil },
	}
	if r.class == combineInput {
		size := cmp.Or(r.maxSplit, math.MaxInt64)
		source.Batch = input.Batch{MaxFile: size, Weight: size}
	}
	return source
}

// countTasks cuts the input ahead of time. It would take a whole pass to count the
// splits of a large bzip2 file, so that counts as one.
func (s *submission) countTasks(ctx context.Context) (tasks int) {
	if plan, err := engine.NewPlan(s.job(nil)); err == nil { // the job itself will meet any error, and report it
		tasks, _, _ = plan.MapTasks(ctx)
	}
	return tasks
}

// speedups are the options that a slow mapper may want, unless the job has set its splits.
func (r *reader) speedups() (speedups progress.Speedups) {
	if r.class == textInput && r.maps == 0 && r.block == 0 && r.minSplit == 0 {
		speedups.Splits = func(n int, _ input.Kind) string {
			return fmt.Sprintf("-D mapreduce.job.maps=%d before the other options", n)
		}
	}
	return speedups
}
