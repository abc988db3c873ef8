package command

import (
	"cmp"
	"context"
	"errors"
	"io"

	"linemill/engine"
	"linemill/engine/input"
	"linemill/engine/proc"
	"linemill/engine/record"
	"linemill/engine/table"
	"linemill/sortx"
)

// A Mapper runs a command for each split.
type Mapper struct {
	Command *proc.Command

	// Before, if not nil, changes the records on their way to the command.
	Before record.Transform
	// Feed ends each of them; nil is the job's format.
	Feed record.Format
	// Verbatim feeds the command its split's very bytes, and adds no terminator.
	Verbatim bool
	// MustRead, if not nil, says whether the command has to read a split: see [engine.UnreadInputError].
	MustRead func(*input.Split) bool

	// Table, if not nil, reads what the command writes. Else Format does; nil is the job's.
	Table  *table.Output
	Format record.Format
	// After, if not nil, changes those records.
	After record.Transform
}

// Traits implements [engine.Mapper].
func (m Mapper) Traits() engine.MapperTraits {
	return engine.MapperTraits{Command: m.Command, Table: m.Table, FindBadRecords: findBadRecords}
}

// Map implements [engine.Mapper].
func (m Mapper) Map(ctx context.Context, a *engine.MapAttempt) error {
	feed := func(ctx context.Context, w io.Writer) error { return m.feed(ctx, a, w) }
	outcome, err := run(ctx, a.Attempt, m.Command, feed, func(r io.Reader) error { return m.drain(a, r) })

	// Even a command that exits with 0 may have been given bad input, or have ignored it.
	split := a.Task.Split
	badInput := split.Verify()
	// Damage would explain a failure too, but that must not wait for gigabytes to be read.
	if _, failed := errors.AsType[*proc.Failure](err); badInput == nil && (err == nil || failed && split.Length <= input.WholeSize) {
		badInput = split.CheckUnread(ctx)
	}
	hasInput := split.Length != 0 && (a.Counts.Filtered == 0 || a.Counts.MapInput > a.Counts.Filtered+a.Counts.Skipped)
	if outcome.Read == 0 && outcome.Written > 0 && hasInput && m.MustRead != nil && m.MustRead(split) {
		a.NoteUnread(m.Command.Text)
	}
	return cmp.Or(badInput, err)
}

// feed writes any header, and then the records.
func (m Mapper) feed(ctx context.Context, a *engine.MapAttempt, w io.Writer) error {
	if _, err := w.Write(a.Task.Split.Header.Text); err != nil {
		return err
	}
	var sink record.Sink = &record.Writer{To: w, Terminator: cmp.Or(m.Feed, a.Plan.Job().Format).Terminator()}
	if m.Verbatim && a.ReadsAllBytes() {
		sink = record.SinkFunc(func(b *sortx.Block) error { return record.WriteData(w, b) })
	}
	return a.Read(ctx, m.Before.Into(sink))
}

func (m Mapper) drain(a *engine.MapAttempt, written io.Reader) error {
	switch {
	case a.IsProbe(): // only the command's status counts
		return discard(written)
	case m.Table == nil:
		return pour(a.Out.Behind(m.After), m.Format, written)
	}
	start, rows, err := m.Table.Read(written, a.Task.Split)
	if err == nil {
		err = a.StartTable(start)
	}
	if err != nil {
		return err
	}
	return pour(a.Out.Behind(m.After).Behind(rows.Transform), rows.Format, rows.Reader)
}
