package engine

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
)

// This file refuses a job that makes no sense, before any work is done.

func (job *Job) check() error {
	if len(job.Stages) == 0 || len(job.First().Inputs) == 0 || slices.ContainsFunc(job.First().Inputs, func(in Input) bool { return in.Source == nil }) {
		return errors.New("a job needs a stage with an input")
	}
	for i := range job.Stages {
		stage := &job.Stages[i]
		err := stage.check()
		switch {
		case err != nil:
			return err
		case i > 0 && (len(stage.Inputs) > 0 || len(stage.Combiners) > 0 || stage.Partitioner != nil || stage.SharesReducer || stage.Reducers == 0):
			return errors.New("a later stage has no map tasks: it only sorts and reduces")
		case i+1 < len(job.Stages) && (stage.Reducers != 1 || stage.SharesReducer || stage.IsSorted || job.Cache != nil):
			return errors.New("a stage that feeds another has one reducer, and is neither merged from sorted files nor cached")
		}
	}
	if only := job.Only; only != nil && only.Phase == Reducing && job.First().Reducers == 0 {
		return &NoTaskError{*only}
	}
	return nil
}

func (s *Stage) check() error {
	var traits ReducerTraits
	if s.Reducer != nil {
		traits = s.Reducer.Traits()
	}
	order, sortsTwice := cmp.Or(traits.Order, &s.Order), len(s.Combiners) > 0 || s.Partitioner != nil
	maps := slices.ContainsFunc(s.Inputs, func(in Input) bool { return in.Mapper != nil })
	switch {
	case s.Reducers < 0 || s.Reducers > MaxReducers:
		return fmt.Errorf("a stage may have up to %d reducers, not %d", MaxReducers, s.Reducers)
	case s.Reducers == 0 && (sortsTwice || s.ByRanges || s.IsSorted || s.Reducer != nil):
		return errors.New("a stage with no reducers has no combiner, partitioner or reducer")
	case s.Reducers > 1 && order.NewKeyer == nil && !order.HasPairs && !s.ByRanges:
		return errors.New("an order needs a keyer to have partitions")
	case s.Reducers > 1 && traits.Least > 0:
		return errors.New("only a lone reducer can want just the least keys")
	case s.SharesReducer && (s.Reducers != 1 || s.Partitioner != nil || s.ByRanges):
		return errors.New("only a lone reducer with no partitioner can be shared")
	case s.IsSorted && (len(s.Inputs) != 1 || s.Reducers != 1 || maps || sortsTwice || traits.NewAggregator != nil || order.NewKeyerOf != nil):
		return errors.New("sorted files are merged as they are: with one input, one reducer, no step before it, and no key that is a path")
	}
	return nil
}

// checkCommands refuses a command that cannot start, unless it is a mapper: the first
// task finds that out at once, but would have to end before the others do.
func (p *Plan) checkCommands() error {
	for _, stage := range p.stages {
		for _, sort := range stage.sorts {
			if sort.traits.Command == nil {
				continue
			}
			if err := sort.traits.Command.Check(); err != nil {
				return fmt.Errorf("the %s %w", sort.role, err)
			}
		}
	}
	return nil
}
