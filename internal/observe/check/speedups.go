package check

// This file tries the flags that make a job faster, and that only some jobs allow. A
// job that does not allow one is still right as it is.

import (
	"context"
	"errors"

	"linemill/engine"
	"linemill/engine/input"
)

// A speedup is a variation that the job has not asked for. Its name is a flag.
type speedup struct {
	variation
	// hadEffect reports whether a run was any different from the job as given.
	hadEffect func(outcome) bool
	// needs says what the input lacks, if the speedup had no effect.
	needs string
}

func (c *checker) speedups() (all []speedup) {
	given := c.stage
	hasLoneReducer := given.ReduceCommand() != nil && given.Reducers == 1 && !given.SharesReducer
	if c.OffersSharedReducer && hasLoneReducer && given.Partitioner == nil && !given.ByRanges {
		all = append(all, speedup{
			variation: variation{
				name: "-n auto", cause: "the reducer needs to see all keys", isOrdered: true,
				change: func(stage *engine.Stage) { stage.SharesReducer, stage.FixedRanges = true, true },
			},
			hadEffect: func(o outcome) bool { return o.reduceTasks > 1 },
			needs:     "more keys",
		})
	}
	if c.OffersBatches && !c.batchesFiles() && len(c.job.Files()) > 1 {
		all = append(all, speedup{
			variation: variation{name: "--batch-files", cause: "the mapper needs each file by itself", change: batchAll},
			hadEffect: func(o outcome) bool { return o.sharedTasks },
			needs:     "files that fit one split",
		})
	}
	return all
}

// reportSpeedups writes a line for each, and fails only if nothing could be learnt.
func (c *checker) reportSpeedups(ctx context.Context) error {
	for _, s := range c.speedups() {
		tried, found, err := c.try(ctx, s.variation)
		switch _, isRefusedInput := errors.AsType[*input.Error](err); {
		case isRefusedInput: // files with different headers cannot share a mapper
			c.say("%s is not safe: %v", s.name, err)
		case err != nil:
			return err
		case found != nil:
			c.say("%s is not safe: %s", s.name, s.cause)
		case s.hadEffect(tried):
			c.say("%s is safe on this input", s.name)
		default:
			c.say("%s was not tested, since that takes %s", s.name, s.needs)
		}
	}
	return nil
}
