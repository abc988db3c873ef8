package engine

// This file takes the records of one split through its input's map step.

import (
	"cmp"
	"context"
	"io"
	"sync"

	"linemill/engine/input"
	"linemill/engine/output"
	"linemill/engine/proc"
	"linemill/engine/record"
	"linemill/engine/table"
	"linemill/sortx"
)

// A mapper is the map step in one attempt.
type mapper struct {
	*attempt
	in          *Input
	scan        func(context.Context, record.Sink, input.SkipFunc) error // the split
	only        record.Stage                                             // or nil: keeps just some of the split's records
	maySkip     int
	skipLog     *skipLog
	heldSkipped int  // bytes of output.skipped
	resumes     bool // whether the next block is the rest of one with a skipped record
	output      MapOutput
}

func newMapper(a *attempt, known badRecords, maySkip int) *mapper {
	m := &mapper{attempt: a, in: &a.plan.job.Inputs[a.task.Input], scan: a.task.Split.Scan, only: known.drop(), maySkip: maySkip}
	for _, bad := range known {
		m.output.skipped = append(m.output.skipped, bad.BadRecord)
	}
	a.counts.Skipped = int64(len(known))
	return m
}

// toRecords hands the mapper's records to sink.
func (m *mapper) toRecords(ctx context.Context, sink record.Sink) error {
	sink = record.Count(&m.counts.MapOutput, m.traceRecords(AtMapOutput, sink))
	sink = cover(m.plan.job.Columns, &m.output.Columns, sink)
	if m.in.Map.Command == nil {
		return m.runBuiltin(ctx, sink)
	}
	return m.runCommand(ctx, nil, func(rows table.Rows) error {
		step := m.in.Map
		step.Format, step.After = cmp.Or(step.Format, rows.Format), rows.Stage.Then(step.After)
		return m.attempt.toRecords(&step, sink).drain(rows)
	})
}

// toPart writes the mapper's records to a part of the output.
func (m *mapper) toPart(ctx context.Context, part output.Part) error {
	defer func() { m.counts.MapOutput = m.counts.Output }()
	if header := m.plan.job.Header; header != nil {
		if err := output.WriteHeader(part, header); err != nil {
			return err
		}
	}
	traced := m.traceBytes(AtJobOutput, m.alsoKeep(part))
	if m.in.Map.Command == nil {
		return m.runBuiltin(ctx, m.partSink(&m.in.Map, traced))
	}
	return m.runCommand(ctx, part, func(rows table.Rows) error { return m.attempt.toPart(&m.in.Map, traced).drain(rows) })
}

func (m *mapper) runBuiltin(ctx context.Context, sink record.Sink) error {
	if after := m.in.Map.After; after != nil {
		sink = after(record.WithoutIndexes(sink))
	}
	return m.readSplit(ctx, sink)
}

// runCommand runs the map command. A header that it writes goes to the part, if there is one.
func (m *mapper) runCommand(ctx context.Context, part output.Part, out func(table.Rows) error) error {
	outcome, err := m.attempt.runCommand(ctx, MapperRole, m.in.Map.Command, m.feedCommand, func(r io.Reader) (err error) {
		rows := table.Rows{Reader: r}
		if m.in.Table != nil {
			m.output.Start, rows, err = m.in.Table.Read(r, m.task.Split)
		}
		if header := m.output.Start.Header(); err == nil && header != nil && part != nil && !m.in.DropsHeader {
			err = output.WriteHeader(part, header)
		}
		if err != nil {
			return err
		}
		return out(rows)
	})
	return m.checkCommand(ctx, outcome, err)
}

// feedCommand writes the input of a map command: any header, then the records.
func (m *mapper) feedCommand(ctx context.Context, w io.Writer) error {
	if _, err := w.Write(m.task.Split.Header.Text); err != nil {
		return err
	}
	if step := &m.in.Map; !step.Verbatim || m.only != nil || len(m.task.Split.Batch) > 1 {
		return m.readSplit(ctx, &record.Writer{To: w, Terminator: cmp.Or(step.Feed, m.plan.job.Format).Terminator()})
	}
	return m.readSplit(ctx, record.SinkFunc(func(b *sortx.Block) error { return record.WriteData(w, b) }))
}

// readSplit hands the task's records to sink. The stages are wrapped last first:
//
//	split → only → the input's Filter → the step's Project → its Before → sink
func (m *mapper) readSplit(ctx context.Context, sink record.Sink) error {
	step := &m.in.Map
	if step.Before != nil {
		sink = step.Before(record.WithoutIndexes(sink))
	}
	if step.Project != nil {
		if !m.plan.decisions.FusesProjection {
			sink = step.Project.Stage(sink)
		}
		if s, ok := sink.(TaskSink); ok {
			if err := s.BeginTask(m.task); err != nil {
				return err
			}
		}
		sink = cover(step.Project.Columns(), &m.output.Projected, sink)
	}
	if m.in.Filter != nil {
		var shown, kept int64
		sink = record.Count(&shown, m.in.Filter(record.Count(&kept, sink)))
		defer func() { m.counts.Filtered = shown - kept }()
	}
	sink = record.Count(&m.counts.MapInput, m.traceRecords(AtMapInput, m.only.Into(sink)))
	return m.scan(ctx, record.SinkFunc(func(b *sortx.Block) error {
		if !m.resumes {
			m.counts.MapInputBytes += int64(len(b.Data))
		}
		m.resumes = false
		return sink.Put(b)
	}), m.skip)
}

// skip drops a record that a built-in cannot read, if the job allows that.
func (m *mapper) skip(bad *input.BadRecord) error {
	if m.counts.Skipped >= int64(m.maySkip) {
		return tooManyBadRecords(bad, m.plan.job.SkipBadRecords)
	}
	if m.heldSkipped > maxHeldSkipped {
		if err := m.skipLog.take(&m.output); err != nil {
			return err
		}
		m.heldSkipped = 0
	}
	m.output.skipped, m.heldSkipped = append(m.output.skipped, *bad), m.heldSkipped+len(bad.Text)+skippedOverhead
	m.counts.Skipped++
	m.counts.MapInput++
	m.resumes = true
	return nil
}

// cover notes which of some columns, if there are any, the records that pass have.
func cover(columns *table.Columns, coverage *table.Coverage, next record.Sink) record.Sink {
	if columns == nil {
		return next
	}
	reader := sync.OnceValue(columns.NewReader) // a mapper's header may have yet to place them
	return record.SinkFunc(func(b *sortx.Block) error {
		reader().Cover(coverage, b)
		return next.Put(b)
	})
}

// checkCommand looks for what is wrong with a map command's work, even if it exited with 0.
func (m *mapper) checkCommand(ctx context.Context, outcome proc.Outcome, err error) error {
	split := m.task.Split
	badInput := split.Verify()
	// Damage would explain a failure too, but that must not wait for gigabytes to be read.
	if badInput == nil && (err == nil || m.failedStep != "" && split.Length <= input.WholeSize) {
		badInput = split.CheckUnread(ctx)
	}
	if badInput != nil {
		m.failedStep = ""
		return badInput
	}
	mustRead := m.plan.job.MustRead
	if outcome.Read == 0 && outcome.Written > 0 && split.Length != 0 && mustRead != nil && mustRead(split) {
		m.output.UnreadBy = m.in.Map.Command.Text
	}
	return err
}
