package hadoop

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"linemill/engine"
	"linemill/engine/command"
	"linemill/engine/ops"
	"linemill/engine/proc"
	"linemill/engine/record"
	"linemill/internal/hadoop/lib"
	"linemill/internal/hadoop/wire"
	"linemill/sortx"
	"linemill/spill"
)

// A step is a mapper, combiner or reducer while it is being built. Its records pass through:
//
//	before (a mapper) or fold (any other) → command → after
type step struct {
	before       record.Transform
	fold         func(*sortx.Order) spill.Fold
	command      *proc.Command
	feed, format record.Format // of what goes into a mapper's command, and of what comes out of any step
	after        record.Transform
	makes        wire.Layout // of the records that come out of after
}

func (s step) mapper() engine.Mapper {
	if s.command == nil {
		return ops.Map(s.before.Then(s.after))
	}
	return command.Mapper{Command: s.command, Before: s.before, Feed: s.feed, Format: s.format, After: s.after}
}

func (s step) reducer() engine.Reducer {
	if s.command == nil {
		return ops.Fold{New: s.fold, Format: s.format, After: s.after}
	}
	return command.Reducer{Command: s.command, Fold: s.fold, Format: s.format, After: s.after, RunsOnNothing: true}
}

// then adds an encoder to the end of the step.
func (s *step) then(e wire.Encoder) { s.after = s.after.Then(wire.Convert(e)) }

// store converts the step's output to the layout [wire.Stored], which can hold any pair.
func (s *step) store() {
	if stored := wire.Stored(s.makes.Key, s.makes.Value); s.makes != stored {
		s.then(wire.ToStored(s.makes))
		s.makes = stored
	}
}

// addSteps chains mapper, combiner and reducer, each reading the layout that the
// one before it makes. The last also writes the lines of the part files.
func (s *submission) addSteps() (err error) {
	stage := &s.stage
	stage.Reducers = int(s.conf.Props.Int("mapreduce.job.reduces", 1, 0, engine.MaxReducers))
	mapper, err := s.mapper()
	if err != nil {
		return err
	}
	if stage.Reducers == 0 {
		return s.addMapOnly(mapper)
	}
	if mapper.makes == wire.AtOffset() { // only a line's block knows its offset, and the sort breaks blocks up
		mapper.store()
	}
	if stage.Combiners, err = s.combiner(&mapper); err != nil {
		return err
	}
	if stage.Reducer, err = s.reducer(mapper); err != nil {
		return err
	}
	s.mapping, s.sorted = mapper, mapper.makes
	return s.addOrder()
}

func (s *submission) addMapOnly(mapper step) error {
	mapper.then(wire.ToText(mapper.makes, s.outFormat.separator))
	s.mapping = mapper
	if partitionerRole.looksLikeClass(s.conf.Partitioner) { // unused, but Hadoop too would refuse it
		return partitionerRole.check(s.conf.Partitioner)
	}
	return nil
}

// pipe reads the properties of one end of a command, such as "map.output".
func (s *submission) pipe(end string) (pipe wire.Pipe, err error) {
	p := s.conf.Props
	if pipe.Encoding, err = wire.ParseEncoding(p.String("stream."+end, "text")); err != nil {
		return pipe, fmt.Errorf("property stream.%s: %w", end, err)
	}
	pipe.Separator = p.String("stream."+end+".field.separator", "\t")
	pipe.KeyFields = s.keyFields(end, 1)
	return pipe, nil
}

func (s *submission) keyFields(end string, fallback int) int {
	return max(int(s.conf.Props.Int("stream.num."+end+".key.fields", int64(fallback), math.MinInt32, math.MaxInt32)), 1)
}

func (s *submission) pipes(side string) (in, out wire.Pipe, err error) {
	in, inErr := s.pipe(side + ".input")
	out, outErr := s.pipe(side + ".output")
	return in, out, cmp.Or(inErr, outErr)
}

func (s *submission) mapper() (step, error) {
	m := step{before: s.inFormat.clean, makes: s.inFormat.layout}
	switch s.conf.Mapper {
	case "", identityMapper:
		return m, nil
	case fieldSelection:
		selection, _, err := s.selection("map")
		if err == nil {
			m.after, m.makes = selection.Transform, wire.Stored(wire.Text, wire.Text)
		}
		return m, err
	}
	in, out, err := s.pipes("map")
	switch ignoresKey := s.conf.Props.Bool("stream.map.input.ignoreKey", s.inFormat.class == textInput); {
	case !ignoresKey || in.Encoding != wire.TextLines:
		m.before = m.before.Then(wire.Convert(in.Encoder(m.makes)))
	case m.makes != wire.AtOffset(): // else the record is the value already
		m.before = m.before.Then(wire.Convert(wire.ToValues(m.makes)))
	}
	m.command = s.command(mapperRole, s.conf.Mapper)
	m.feed, m.format, m.makes = in.Format(), out.Format(), out.Layout()
	return m, err
}

func (s *submission) selection(side string) (_ *lib.Selection, separator string, err error) {
	if separator, err = readSeparator(s.conf.Props, "mapreduce.fieldsel.data.field.separator"); err != nil {
		return nil, "", err
	}
	name := "mapreduce.fieldsel." + side + ".output.key.value.fields.spec"
	selection, err := lib.ParseSelection(s.conf.Props.String(name, "0-:"), separator)
	if err != nil {
		return nil, "", fmt.Errorf("property %s: %w", name, err)
	}
	return selection, separator, nil
}

// reducing returns a combiner or reducer that reads records of the given layout.
func (s *submission) reducing(as *role, text string, from wire.Layout) (step, error) {
	r := step{fold: wire.FoldPrefixed(), format: record.Prefixed{}, makes: from}
	switch text {
	case "", identityReducer:
		return r, nil
	case fieldSelection:
		selection, separator, err := s.selection("reduce")
		if err != nil {
			return r, err
		}
		r.then(wire.ToText(from, separator))
		r.after, r.makes = r.after.Then(selection.Transform), wire.Stored(wire.Text, wire.Text)
		if !selection.HasValue() {
			r.makes.Value = wire.Null
		}
		return r, nil
	}
	in, out, err := s.pipes("reduce")
	if mapOut, _ := s.pipe("map.output"); as == combinerRole && mapOut.Separator == out.Separator {
		// Hadoop would split a combiner's output at one field, and so change the keys.
		out.KeyFields = s.keyFields("reduce.output", mapOut.KeyFields)
	}
	return step{fold: wire.Fold(in.Encoder(from)), command: s.command(as, text), format: out.Format(), makes: out.Layout()}, err
}

func (s *submission) reducesByAggregate() bool {
	return s.conf.Reducer == "aggregate" || s.conf.Reducer == aggregateReducer
}

// combiner may return no combiner, since Hadoop never promises to run one. A combiner's
// output is sorted as the mapper's is, so both must have one layout.
func (s *submission) combiner(mapper *step) ([]engine.Reducer, error) {
	text := s.conf.Combiner
	if text == "" || text == identityReducer || text == aggregateCombiner {
		return nil, nil
	}
	if s.reducesByAggregate() {
		s.log.warn("-combiner has no effect with -reducer aggregate")
		return nil, nil
	}
	c, err := s.reducing(combinerRole, text, mapper.makes)
	if err != nil || c.makes == mapper.makes {
		return []engine.Reducer{c.reducer()}, err
	}
	if c.makes.Key != mapper.makes.Key || c.makes.Value != mapper.makes.Value {
		s.log.warn("the combiner is not run, since it writes keys or values of another type than the mapper does")
		s.forget(combinerRole)
		return nil, nil
	}
	// The same types in two layouts: both steps convert to [wire.Stored].
	mapper.store()
	c, err = s.reducing(combinerRole, text, mapper.makes)
	c.store()
	return []engine.Reducer{c.reducer()}, err
}

func (s *submission) reducer(mapper step) (engine.Reducer, error) {
	from, text := mapper.makes, s.conf.Reducer
	if s.reducesByAggregate() {
		if from.Key != wire.Text {
			return nil, errors.New("-reducer aggregate needs keys of text, such as LongValueSum:NAME: add a -mapper that prints them")
		}
		most := s.conf.Props.Int("aggregate.max.num.unique.values", math.MaxInt64, 1, math.MaxInt64)
		return ops.Fold{New: lib.Aggregate{Layout: from, Separator: s.outFormat.separator, MaxUnique: most}.Fold}, nil
	}
	// Lines can go straight from the merge to the part, and be counted there.
	if madeLines := mapper.format == (wire.Lines{}); madeLines && (text == "" || text == identityReducer) {
		return ops.Fold{New: wire.Fold(wire.ToText(from, s.outFormat.separator))}, nil
	}
	r, err := s.reducing(reducerRole, text, from)
	r.then(wire.ToText(r.makes, s.outFormat.separator))
	return r.reducer(), err
}
