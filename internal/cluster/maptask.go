package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"linemill/codec"
	"linemill/engine"
	"linemill/engine/input"
	"linemill/engine/output"
	"linemill/sortx"
)

// mapShare runs the map side on the task's share of the input.
func (t *Task) mapShare(ctx context.Context, job engine.Job, a assignment, out pairWriter) error {
	source := job.First().Inputs[0].Source.Clone() // without what was opened to build the job
	job.First().Inputs[0].Source = source
	share, err := t.fetchShare(ctx, source, a)
	if err != nil || share.path == "" {
		return err
	}
	source.Files = []input.File{input.RemoteFile(a.file.Name, a.file.Size)}
	source.Remote.Copy, source.Remote.From = copyAt(share.path), share.from

	numbers, setup := t.Plan.reservation(a.file, a.offset), job.Setup
	job.Setup = func(task engine.Task) (engine.Environment, error) {
		task.Number = numbers.number(task.Number)
		return setup(task)
	}
	err = t.mapAndSend(ctx, job, a.file, numbers, out)
	placeError(err, numbers, share, a.offset)
	return err
}

func (t *Task) mapAndSend(ctx context.Context, job engine.Job, file *File, numbers reservation, out pairWriter) error {
	plan, err := engine.NewPlan(job)
	if err != nil {
		return err
	}
	dir, joinsAll := t.localOutput(), plan.Decisions().OnePart
	var target output.Target = dir
	if joinsAll {
		dir.Codec = codec.None
	} else if job.First().Reducers == 0 && file.IsShared { // else a large file would leave many thousands of parts
		target = output.InOnePart(dir, job.Format.Terminator())
	}
	s := &sender{out: out, task: numbers.first, keepsArrival: joinsAll || job.First().Order.Ties == sortx.ByArrival}
	result, findings, err := plan.MapShare(ctx, target, s.sendItem)
	if err != nil {
		return err
	}
	var parts []string
	switch {
	case joinsAll:
		err = sendPart(s, dir, findings.Header())
	case job.First().Reducers == 0 && file.IsShared:
		parts, err = t.nameParts(1, numbers.partName)
	case job.First().Reducers == 0:
		parts, err = t.nameParts(result.MapTasks, numbers.partName)
	}
	if err == nil {
		err = t.deliver(ctx, parts)
	}
	if err == nil {
		err = s.sendReport(findings, t.receiptFor(parts, result.Counts), max(job.First().Reducers, 1))
	}
	return errors.Join(err, out.flush())
}

// placeError makes an error name its task and its lines as in the whole job, and not in
// the task's copy. Past a file's first stretch, lines can be counted only from the stretch's start.
func placeError(err error, numbers reservation, share share, offset int64) {
	rename := func(f *input.File) {
		if offset > 0 {
			f.Path += fmt.Sprintf(" past byte %d", offset)
		}
	}
	bad, _ := errors.AsType[*input.BadRecord](err)
	if task, ok := errors.AsType[*engine.TaskError](err); ok && task.Task.Split != nil {
		task.Task.Number = numbers.number(task.Task.Number)
		task.Place.FirstLine -= share.topLines
		task.Place.LastLine -= share.topLines
		rename(&task.Task.Split.File)
		bad = cmp.Or(bad, task.BadRecord)
	}
	if bad != nil {
		bad.Line -= share.topLines
		rename(&bad.File)
	}
}
