package cluster

// This file is what a reduce task tells the client. The task speaks for the map tasks too,
// since their reports have reached it exactly once, however often they have run.

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"linemill/engine"
	"linemill/internal/observe/show"
)

// A receipt is for the work of one or more tasks.
type receipt struct {
	Parts         []string // the locations to which they were delivered
	Input, Output int64    // records
	// Counters are the commands' own, by group and name.
	Counters map[string]map[string]int64
}

func newReceipt(counts engine.Counts) receipt {
	r := receipt{Input: counts.MapInput, Output: counts.Output}
	for counter, n := range counts.User {
		r.count(counter.Group, counter.Name, n)
	}
	return r
}

func (r *receipt) count(group, name string, n int64) {
	if r.Counters == nil {
		r.Counters = map[string]map[string]int64{}
	}
	if r.Counters[group] == nil {
		r.Counters[group] = map[string]int64{}
	}
	r.Counters[group][name] += n
}

func (r *receipt) add(other receipt) {
	r.Parts, r.Input, r.Output = append(r.Parts, other.Parts...), r.Input+other.Input, r.Output+other.Output
	for group, counters := range other.Counters {
		for name, n := range counters {
			r.count(group, name, n)
		}
	}
}

// recordCounters are linemill's own, in the group of that name. A cluster's own counters
// see only tickets and pairs.
func (r *receipt) recordCounters() map[string]int64 {
	return map[string]int64{"input records": r.Input, "output records": r.Output}
}

// printCounters has the layout of Hadoop's report, for the scripts that read that.
func (r *receipt) printCounters(w io.Writer) {
	var text strings.Builder
	for _, group := range slices.Sorted(maps.Keys(r.Counters)) {
		fmt.Fprintf(&text, "\t%s\n", show.Text(group))
		for _, name := range slices.Sorted(maps.Keys(r.Counters[group])) {
			fmt.Fprintf(&text, "\t\t%s=%d\n", show.Text(name), r.Counters[group][name])
		}
	}
	if text.Len() > 0 {
		_, _ = io.WriteString(w, "linemill: counters:\n"+text.String()) // there is nowhere to report this
	}
}
