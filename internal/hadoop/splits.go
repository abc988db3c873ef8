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

func (f *inputFormat) list(fs *dfs.FS, patterns []string) (inputs, error) {
	found, err := fs.Inputs(patterns, f.nested)
	in := inputs{uris: map[string]string{}}
	if err != nil {
		return in, err
	}
	for _, path := range found {
		file, err := input.Stat(path.Local())
		if err != nil {
			return in, err
		}
		if file.Info.Size() == 0 && f.class == nLineInput { // no lines, no task
			continue
		}
		in.files = append(in.files, file)
		in.uris[file.Path] = path.URI()
		in.bytes += file.Info.Size()
	}
	return in, nil
}

// splitSize follows Hadoop's rule if the job sets a block size, a number of maps or a least size.
// Otherwise it follows linemill run's. Only CombineTextInputFormat reads split.maxsize.
func (f *inputFormat) splitSize(size, usual, allBytes int64) int64 {
	split := cmp.Or(f.block, usual)
	if f.block == 0 && size != input.UnknownSize && size < wholeBelow {
		split = wholeBelow
	}
	if f.maps > 0 {
		split = min(split, allBytes/f.maps+min(allBytes%f.maps, 1)) // rounded up
	}
	return max(split, f.minSplit, 1)
}

// syntax lets a file be cut if Hadoop could, and it is larger than splitSize.
func (f *inputFormat) syntax(file input.File, splitSize int64) input.Syntax {
	s := input.Syntax{Format: f.format}
	packing := codec.BySuffix(file.Path)
	canCut := packing == codec.None || packing == codec.Bzip2 // the one codec that Hadoop can cut
	byLines := packing == codec.None && f.class == nLineInput
	if byLines || canCut && file.Info.Size() > splitSize {
		s.NewCutter = f.newCutter
	}
	return s
}

func (f *inputFormat) syntaxIn(in inputs, file input.File) input.Syntax {
	return f.syntax(file, f.splitSize(file.Info.Size(), input.WholeSize, in.bytes))
}

func (f *inputFormat) source(in inputs) *input.Source {
	source := &input.Source{
		Files: in.files, Decoding: input.Decoding{CodecBySuffix: true}, EmptySplits: true,
		SplitSize: func(size, usual int64) int64 { return f.splitSize(size, usual, in.bytes) },
		Syntax:    func(file input.File, _ input.Text) (input.Syntax, error) { return f.syntaxIn(in, file), nil },
	}
	if f.class == combineInput {
		size := cmp.Or(f.maxSplit, math.MaxInt64)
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
func (f *inputFormat) speedups() (speedups progress.Speedups) {
	if f.class == textInput && f.maps == 0 && f.block == 0 && f.minSplit == 0 {
		speedups.Splits = func(n int, _ input.Kind) string {
			return fmt.Sprintf("-D mapreduce.job.maps=%d before the other options", n)
		}
	}
	return speedups
}
