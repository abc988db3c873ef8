package joincmd

// This file is --semi and --anti.

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"

	"linemill/engine"
	"linemill/engine/input"
	"linemill/engine/ops/join"
	"linemill/engine/output"
	"linemill/engine/table"
	"linemill/internal/command/cmdline"
	"linemill/internal/message"
	"linemill/internal/observe"
	"linemill/internal/observe/show"
	"linemill/spill"
)

func (o *options) filters() bool { return o.semi || o.anti }

func (o *options) comparesRows() bool {
	return o.filters() && (o.keys[join.Left].text == "0" && o.keys[join.Right].text == "0" || o.joinsWholeLines())
}

func (o *options) semiJob(ctx context.Context, sides [2]*side, stdout, stderr io.Writer) (observe.Job, error) {
	left, right := sides[join.Left].table, sides[join.Right].table
	if o.comparesRows() && left.Names != nil && right.Names != nil && !slices.Equal(left.Names, right.Names) {
		return observe.Job{}, message.WithHint(fmt.Errorf("whole rows cannot be compared, since input 1 has the columns %.200q, and input 2 has %.200q", left.Names, right.Names),
			"name the columns to compare, as in -j id,price")
	}
	if name := right.Names; len(name) == 1 && !sides[join.Right].hasNames() && !o.comparesRows() && table.FindColumn(left.Names, name[0]) == nil {
		return observe.Job{}, message.WithHint(fmt.Errorf("%s: --header takes %.100q for its header, which may as well be the first of a list", right.First.Name(), name[0]),
			"if it is a header, give the column by that name with -2; if not, put a header line on top of the list")
	}
	semi := &join.Semi{IgnoreCase: o.ignoreCase, IsAnti: o.anti, Terminator: left.Format().Terminator()}
	for i, s := range sides {
		semi.Inputs[i], semi.Keys[i] = cmdline.Rows(s.table, new(table.Where)), &table.Columns{Keys: s.keys, Dialect: s.Dialect}
		semi.Inputs[i].Columns = semi.Keys[i]
		semi.Keys[i].Dialect.IsTable = s.Dialect.IsTable || len(s.keys) > 0 && !o.zero // the CR of a CRLF is no part of a key
	}
	job := engine.Job{Format: left.Format(), Header: left.Top, Tuning: o.tuning, Output: &output.Stream{To: stdout, Codec: o.codec}}
	job.Observe = func(event engine.Event) { // a wrong key or separator would else let a whole list through unnoticed
		if e, ok := event.(engine.PhaseStarted); ok && e.Phase == engine.Publishing && !semi.HasMatched() && !o.watching.Quiet {
			message.Say(stderr, "note", "no key of input 1 is among those of input 2")
		}
	}
	job.Memory = min(cmp.Or(job.Memory, engine.DefaultMemory()), engine.RoomLeft().Memory())
	stages, held, err := semi.Stages(ctx, job.Memory/4)
	job.Stages, job.Memory = stages, job.Memory-held
	lens := show.Lens{Note: "The keys of input 2 are held in memory, and each row of input 1 is looked up there."}
	if len(stages) > 1 {
		lens = show.Lens{
			Record: join.DescribePair, Key: join.DescribePair, Sorted: func(s spill.Sample) []byte { return join.DescribePair(s.Record) },
			Note: "Each row's key is tagged with its input, (1) or (2). A key's tags of (2) sort first.",
		}
	}
	return observe.Job{Job: job, Lens: lens}, err
}

// copyStreams saves those of the files that can be read only once. Whether their keys fit in
// memory shows only on reading them.
func (o *options) copyStreams(files []input.File) (input.Remote, error) {
	paths := map[string]string{}
	for i, f := range files {
		if f.Info.Mode().IsRegular() && f.Path != input.Stdin {
			continue
		}
		saved, size, err := cmdline.SaveStream(f.Path, o.tuning.Disk)
		if err != nil {
			return input.Remote{}, err
		}
		o.copies, files[i], paths[f.Name()] = append(o.copies, saved), input.RemoteFile(f.Name(), size), fmt.Sprint("/dev/fd/", saved.Fd())
	}
	if len(paths) == 0 {
		return input.Remote{}, nil
	}
	return input.Remote{Copy: func(f input.File) (string, error) { return cmp.Or(paths[f.Path], f.Path), nil }}, nil
}

func (o *options) closeCopies() {
	for _, saved := range o.copies {
		_ = saved.Close() // nothing in it is wanted any more
	}
}
