package join

import (
	"cmp"
	"context"

	"linemill/engine"
	"linemill/engine/ops"
	"linemill/engine/record"
	"linemill/sortx"
)

// A mapper tags the rows of either side.
type mapper struct{ *layout }

func (mapper) Traits() engine.MapperTraits { return engine.MapperTraits{} }

func (m mapper) Map(ctx context.Context, a *engine.MapAttempt) error {
	tagger, next := m.newTagger(a.Task.Input), record.WithoutIndexes(a.Out)
	tagger.path = []byte(a.Task.Split.File.Path)
	var pairs sortx.Block
	flush := func() error {
		defer pairs.Reset()
		if m.survey != nil {
			m.survey.add(a.Task, &pairs)
		}
		return next.Put(&pairs)
	}
	return a.Read(ctx, record.SinkFunc(func(rows *sortx.Block) error {
		for i := range rows.Spans {
			if bad := tagger.add(&pairs, rows.Record(i)); bad != nil {
				return cmp.Or[error](flush(), &record.Error{Index: i, Err: bad})
			}
			if len(pairs.Data) < ops.BlockSize { // filled-up rows may be far longer than those of the input
				continue
			}
			if err := flush(); err != nil {
				return err
			}
		}
		return flush()
	}))
}
