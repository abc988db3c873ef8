package cluster

// This file is what a reduce task tells the client. The map tasks' receipts take the same way:
// the shuffle brings each to partition 0 exactly once, however often its task has run.

import (
	"fmt"
	"io"
	"slices"

	"linemill/engine"
	"linemill/internal/observe/profile"
	"linemill/internal/observe/show"
)

// A receipt says what one or more tasks have done.
type receipt struct {
	Parts         []string // the locations to which they were delivered
	Input, Output int64    // records
	// Counters are the commands' own.
	Counters []profile.Counter
}

func newReceipt(counts engine.Counts) receipt {
	return receipt{Input: counts.MapInput, Output: counts.Output, Counters: profile.SortedCounters(counts.User)}
}

func (r *receipt) add(other receipt) {
	r.Parts, r.Input, r.Output = append(r.Parts, other.Parts...), r.Input+other.Input, r.Output+other.Output
	r.addCounters(other.Counters)
}

func (r *receipt) addCounters(more []profile.Counter) {
	totals := map[engine.Counter]int64{}
	for _, c := range slices.Concat(r.Counters, more) {
		totals[engine.Counter{Group: c.Group, Name: c.Name}] += c.Value
	}
	r.Counters = profile.SortedCounters(totals)
}

// recordCounters counts the job's records. The cluster's own counters cannot, since
// they see only tickets and pairs.
func (r *receipt) recordCounters() []profile.Counter {
	return []profile.Counter{
		{Group: "linemill", Name: "input records", Value: r.Input},
		{Group: "linemill", Name: "output records", Value: r.Output},
	}
}

func (r *receipt) printCounters(w io.Writer) {
	if len(r.Counters) > 0 {
		_, _ = fmt.Fprintf(w, "linemill: counters:%s\n", show.Text(profile.ListCounters(r.Counters))) // there is nowhere to report this
	}
}
