package runcmd

// This file says how a job's files are read.

import (
	"cmp"
	"io"

	"linemill/engine"
	"linemill/engine/input"
	"linemill/engine/table"
	"linemill/internal/command/cmdline"
	"linemill/internal/message"
	"linemill/internal/observe/show"
	"linemill/sortx/keys"
)

// open looks at the input, and places the job's columns: in the input, or among those that
// @fields picks. A mapper command's own header places them, as the returned reader meets it.
func (o *options) open(files []input.File, remote input.Remote, c *columns) (t *table.Table, mapped *table.Output, err error) {
	plain := table.Dialect{Syntax: table.Separated, Separator: o.separator, ReadsExponents: true}
	ofOutput := o.table.Options(plain, c.all, c.keys)
	ofOutput.MatchesNames = c.results != nil && !c.readsRest() && o.combiner == "" && !o.hasPartitionerCommand()
	ofOutput.ParsesJSON = c.results != nil && o.combiner == "" && !o.hasPartitionerCommand()
	if o.named || c.results != nil { // these read rows, even with no key
		ofOutput.Use = table.ByFields
	}
	tested := &c.where.Columns
	ofInput := o.table.Options(plain, c.all, c.keys, tested)
	ofInput.MatchesNames, ofInput.ParsesJSON = ofOutput.MatchesNames, ofOutput.ParsesJSON
	switch {
	case c.picked != nil:
		ofInput = o.table.Options(plain, c.picked, tested)
		ofInput.MatchesNames, ofInput.ParsesJSON = true, true
	case o.hasMapCommand() && o.table.HasWhere(): // only a header keeps -t from describing the input too
		ofInput = o.table.Options(plain, tested)
		if ofInput.FeedsHeader, ofInput.ParsesJSON = true, true; o.table.Header || keys.IsPath(tested.Keys[0].Column) {
			ofInput.Plain.Separator, ofInput.SeparatorIsGiven = '\t', false
		}
	case o.hasMapCommand(): // -t describes the mapper's output, not its input
		ofInput = o.table.Options(table.Dialect{Syntax: table.Separated, Separator: '\t', ReadsExponents: true})
		ofInput.Use, ofInput.SeparatorIsGiven, ofInput.NeedsWholeRecords = table.ByCommand, false, o.faults.SeeksBadRecords()
	case o.mapper != "":
		ofInput = o.table.Options(plain, tested)
	}
	ofInput.TrustsNames, ofInput.Returns, ofInput.Raw, ofInput.SplitBy, ofInput.Remote = o.readsFields() || o.table.HasWhere(), table.DropReturns, o.raw, o.splitBy, remote
	if o.hasMapCommand() {
		ofInput.LikelyNames = table.Names(c.all.Keys)
	}
	if ofInput.CSV == table.Unsaid && o.readsFields() && o.splitBy.Place == table.BetweenCSVRecords {
		ofInput.CSV = table.Yes
	}
	if t, err = cmdline.OpenTable(files, ofInput); err != nil {
		return nil, nil, err
	}
	o.setSplits(t.Source)
	switch {
	case c.picked != nil:
		err = c.resolvePicked(t)
	case o.mapper == "":
		c.names = t.Names
	default:
		if mapped, err = table.NewOutput(t, ofOutput, cmdline.Choice(o.flags, "map-writes-header")); err != nil {
			return nil, nil, message.Usagef("%w", err)
		}
	}
	if !o.hasMapCommand() {
		mapped = nil
	}
	return t, mapped, cmp.Or(err, c.checkKeysEnd())
}

func (o *options) setSplits(source *input.Source) {
	source.Splits = o.splits
	if o.batchFiles {
		source.Batch = input.AllFiles
	}
	if o.splitSize > 0 {
		source.SplitSize = func(_, _ int64) int64 { return o.splitSize }
	}
}

// hintAtCuts returns an observer that names the flag which would put all cores to work,
// once for each kind, if a large file goes whole to a mapper.
func (o *options) hintAtCuts(stderr io.Writer) func(engine.Task) {
	hinted := map[input.Kind]bool{}
	return func(task engine.Task) {
		split, large := task.Split, int64(input.WholeSize)
		if split == nil || split.Kind == input.Plain || hinted[split.Kind] {
			return
		}
		if o.splitSize > 0 {
			large = o.splitSize
		} else if o.splits > 1 {
			large = 0
		}
		if input.IsNamedCompressed(split.File.Path) {
			large /= 4
		}
		if size := split.File.Info.Size(); size > large {
			hinted[split.Kind] = true
			message.Say(stderr, "hint", "%s (%s) goes whole to one mapper, since a cut could break its records; to use all cores, add %s",
				split.File.Name(), show.Bytes(size), cmdline.CutFlag(split.Kind))
		}
	}
}
