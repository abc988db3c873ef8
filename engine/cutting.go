package engine

// This file is the plan's word on how the input is cut into splits.

import (
	"context"

	"linemill/engine/input"
)

// ignoresCuts reports whether the input may be cut wherever that is quickest. The output
// must not depend on the cuts, and no later job must look for the same splits.
func (p *Plan) ignoresCuts() bool {
	first := p.job.First()
	return first.Reducers > 0 && first.MapCommand() == nil && !p.decisions.SortsTwice && p.job.Cuts == nil
}

// cutOptions says how the i'th input is cut.
func (p *Plan) cutOptions(i int) input.CutOptions {
	in, b := &p.job.First().Inputs[i], p.budget
	options := input.CutOptions{
		Memory: b.Streams, MaxMapped: int64(b.Mapped), Decoders: input.Decoders{Count: b.Workers / (b.FilesAhead + 1), Memory: b.Decoding / (b.FilesAhead + 1)},
		ReadAhead: input.ReadAhead{Files: b.FilesAhead, Memory: b.ReadAhead}, Disk: p.job.Disk,
		Rereads: in.Mapper.Traits().Rereads || p.job.Cache != nil || p.decisions.CutsShares && (p.job.MapAttempts > 1 || p.job.SeeksBadRecords()),
	}
	if p.decisions.CutsShares {
		options.Shares = input.Shares{Workers: b.Workers, Cap: b.MaxShare, Memory: p.job.Cuts}
	}
	if p.decisions.BatchesFiles && in.Source.Batch == (input.Batch{}) {
		options.Batch = input.SmallFiles
	}
	// A compressed file that is about one worker's share, or less, need not be cut.
	if files, size := compressedFiles(in.Source.Files); p.ignoresCuts() && files > 1 && !options.Rereads {
		options.WholeUpTo = size / int64(b.Workers) * 5 / 4
	}
	return options
}

// MapTasks returns how many map tasks the job has. That is not exact if a pipe or a
// compressed file is to be cut, which counts as one task.
func (p *Plan) MapTasks(ctx context.Context) (tasks int, isExact bool, err error) {
	isExact = true
	for i, in := range p.job.First().Inputs {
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
