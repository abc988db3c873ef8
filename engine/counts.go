package engine

import (
	"fmt"
)

const (
	// maxCounters is the most distinct counters that a job may have.
	maxCounters = 10_000
	// maxCounterName is for group and name together.
	maxCounterName = 1 << 10
)

// Counts are everything that a task or a job has counted.
type Counts struct {
	Flow
	// User holds the commands' own counters.
	User map[Counter]int64
}

// A Flow is the records, and some bytes, that passed each point on their way.
type Flow struct {
	MapInput, MapInputBytes     int64
	MapOutput                   int64
	CombineInput, CombineOutput int64
	ReduceInput                 int64
	ReduceGroups                int64 // if the reducer's fold counts them
	Output, OutputBytes         int64 // before any compression
	Skipped                     int64
	Filtered                    int64 // of MapInput, by an input's Filter
}

// Plus returns the sum of two flows.
func (f Flow) Plus(more Flow) Flow {
	f.MapInput += more.MapInput
	f.MapInputBytes += more.MapInputBytes
	f.MapOutput += more.MapOutput
	f.CombineInput += more.CombineInput
	f.CombineOutput += more.CombineOutput
	f.ReduceInput += more.ReduceInput
	f.ReduceGroups += more.ReduceGroups
	f.Output += more.Output
	f.OutputBytes += more.OutputBytes
	f.Skipped += more.Skipped
	f.Filtered += more.Filtered
	return f
}

// A Counter is the name of a user's counter.
type Counter struct{ Group, Name string }

var errTooManyCounters = fmt.Errorf("more than the limit of %d distinct counters; count keys in the job's output instead", maxCounters)

func (c *Counts) add(more *Counts) error {
	c.Flow = c.Plus(more.Flow)
	for counter, n := range more.User {
		if err := c.AddTo(counter, n); err != nil {
			return err
		}
	}
	return nil
}

// AddTo adds to a user's counter.
func (c *Counts) AddTo(counter Counter, n int64) error {
	if c.User == nil {
		c.User = map[Counter]int64{}
	}
	before, known := c.User[counter]
	switch after := before + n; {
	case !known && len(c.User) == maxCounters:
		return errTooManyCounters
	case len(counter.Group)+len(counter.Name) > maxCounterName:
		return fmt.Errorf("the name of the counter %.60q is longer than the limit of %d bytes", counter.Name, maxCounterName)
	case (after < before) != (n < 0):
		return fmt.Errorf("the counter %q overflows 64 bits", counter.Name)
	default:
		c.User[counter] = after
		return nil
	}
}
