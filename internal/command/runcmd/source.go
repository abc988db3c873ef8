package runcmd

// This file says how a job's files are read.

import (
	"io"
	"slices"

	"linemill/engine"
	"linemill/engine/input"
	"linemill/engine/syntax"
	"linemill/internal/command/launch"
	"linemill/internal/observe/show"
	"linemill/sortx/keys"
)

// settleCSV lets the files' names imply --csv, where linemill itself reads fields.
func (o *options) settleCSV(files []input.File, c *columns) error {
	if o.flags.Changed("csv") || !o.readsFields() || !o.table.Header && keys.Names(slices.Concat(c.ofInput()...)) != nil {
		return nil
	}
	if o.splitBy.Place == syntax.BetweenCSVRecords {
		o.table.CSV = true
		return nil
	}
	return o.table.InferCSV(files)
}

// syntaxOptions says what the flags say about all files.
func (o *options) syntaxOptions(c *columns) (options syntax.Options, err error) {
	options = syntax.Options{Reader: syntax.ByLines, HasHeader: o.table.Header, HeaderPrefix: o.table.HeaderPrefix}
	switch {
	case o.hasMapCommand(): // -t describes the mapper's output, not its input
		options.Reader, options.NeedsWholeRecords = syntax.ByCommand, o.faults.SeeksBadRecords()
	case o.readsFields():
		if options, err = o.table.Options(o.separatedFields(), c.ofInput()...); err != nil {
			return options, err
		}
		options.UsesPositions = o.reducers > 0 || c.picked != nil
		options.ChecksJSON = c.picked != nil || c.results != nil && o.combiner == "" && !o.hasPartitionerCommand()
	case o.table.CSV:
		if options, err = o.table.Options(o.separatedFields()); err != nil {
			return options, err
		}
		options.Reader = syntax.ByLines
	}
	options.SplitBy = o.splitBy
	if !o.raw {
		options.CR = syntax.CRIsDropped
	}
	return options, nil
}

func (o *options) separatedFields() keys.Fields {
	return keys.Fields{Syntax: keys.Separated, Separator: o.separator, DecimalComma: o.table.DecimalComma}
}

func (o *options) newSource(files []input.File, options syntax.Options) *input.Source {
	decoding := input.Decoding{RefuseBinary: true, AllowTables: o.raw, Unicode: !o.raw, MacLines: !o.raw}
	source := launch.NewSource(files, decoding, options)
	// A name means one column only if all files have it in the same place, and a batch has one header.
	source.SameHeader = options.Names != nil || o.batchFiles && o.table.Header
	source.Splits = o.splits
	if o.batchFiles {
		source.Batch = input.AllFiles
	}
	if o.splitSize > 0 {
		source.SplitSize = func(_, _ int64) int64 { return o.splitSize }
	}
	return source
}

// hintAtCuts returns an observer that names the flag which would put all cores to work,
// once for each kind, if a large file goes whole to a mapper.
func (o *options) hintAtCuts(stderr io.Writer) func(engine.Task) {
	hinted := map[syntax.Kind]bool{}
	return func(task engine.Task) {
		split, large := task.Split, int64(input.WholeSize)
		if split == nil || split.Kind == syntax.Plain || hinted[split.Kind] {
			return
		}
		if o.splitSize > 0 {
			large = o.splitSize
		} else if o.splits > 1 {
			large = 0
		}
		if syntax.IsNamedCompressed(split.File.Path) {
			large /= 4
		}
		if size := split.File.Info.Size(); size > large {
			hinted[split.Kind] = true
			launch.Say(stderr, "hint", "%s (%s) goes whole to one mapper, since a cut could break its records; to use all cores, add %s",
				split.File.Name(), show.Bytes(size), launch.CutFlag(split.Kind))
		}
	}
}
